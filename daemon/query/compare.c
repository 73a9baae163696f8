#include "base/memory.h"
#include "query/compare_steps.h"
#include "query/incidents.h"
#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>

static const double CONFIDENCE = 0.95;

/* A row that looks this much worse on too few launches keeps the whole from being called fine. */
static const double WORRYING_RATIO = 1.2;
static const double HEAVIEST_CHANGE = 100; /* in logarithms; a fall to zero counts as this */

/* ---- The measures that both sides have */

/* A side's measures, with those that hold nothing but launches that died before naming a size. */
struct holdings {
    struct topics measured, crashes;
};

static bool counts_agree(int a, int b)
{
    return a == b || a == 0 || b == 0;
}

/* Whether both could come from the same kind of launch, going by what is known before its first
 * result. The stack or variant that is being compared may differ. */
static bool are_of_like_launches(enum operand_kind kind, const struct measure *a,
                                 const struct measure *b)
{
    return same(a->check, b->check) && same(a->rail, b->rail) && counts_agree(a->ranks, b->ranks) &&
           counts_agree(a->node_count, b->node_count) && counts_agree(a->threads, b->threads) &&
           (kind == OPERAND_STACK || same(a->stack, b->stack)) &&
           (kind == OPERAND_VARIANT || same(a->variant, b->variant));
}

static bool are_alike(enum operand_kind kind, const struct measure *a, const struct measure *b)
{
    struct measure twin = *b;
    twin.stack = kind == OPERAND_STACK ? a->stack : b->stack;
    twin.variant = kind == OPERAND_VARIANT ? a->variant : b->variant;
    return measures_match(a, &twin);
}

static int has_values(struct survey *survey, const struct measure *measure, struct pl_error *err)
{
    struct days days;
    if (survey_days(survey, measure, &(struct extent){ 0 }, &days, err) < 0)
        return -1;
    for (size_t i = 0; i < days.count; i++)
        if (days.items[i].count > 0)
            return 1;
    return 0;
}

static int find_holdings(const struct sides *sides, const struct compared_side *side,
                         struct holdings *holdings, struct pl_error *err)
{
    struct survey *survey = sides->survey;
    const struct filter *filter = &side->filter;
    struct filter launches = { .check = filter->check,
                               .stack = filter->stack,
                               .variant = filter->variant,
                               .rail = filter->rail,
                               .bytes = NO_BYTES };
    bool is_software = sides->kind == OPERAND_STACK || sides->kind == OPERAND_VARIANT;
    struct topics all;
    *holdings = (struct holdings){ 0 };
    if (survey_topics(survey, filter, &holdings->measured, err) < 0 ||
        survey_topics(survey, &launches, &all, err) < 0)
        return is_software ? pl_context(err, "%s", side->label) : -1;
    if (holdings->measured.count == 0 && is_software)
        return pl_missing(err, "no samples match %s", side->label);
    for (const struct topic *topic = all.items; topic < all.items + all.count; topic++) {
        int measured =
            topic->measure->bytes != NO_BYTES ? 1 : has_values(survey, topic->measure, err);
        if (measured < 0)
            return -1;
        if (!measured)
            *arena_push(survey->arena, holdings->crashes.items, holdings->crashes.count) = *topic;
    }
    return 0;
}

/* What a side has of a measure of either side. Its topic has no measure if it has nothing. */
static struct side_source source_for(const struct sides *sides, const struct holdings *holdings,
                                     const struct measure *measure)
{
    struct side_source source = { 0 };
    for (size_t i = 0; i < holdings->measured.count; i++)
        if (are_alike(sides->kind, measure, holdings->measured.items[i].measure))
            source.topic = holdings->measured.items[i];
    for (size_t i = 0; i < holdings->crashes.count && measure->bytes != NO_BYTES; i++) {
        const struct topic *crashes = &holdings->crashes.items[i];
        if (!are_of_like_launches(sides->kind, measure, crashes->measure))
            continue;
        if (source.topic.measure) {
            source.crashes = crashes->measure;
            source.topic.first_us = MIN(source.topic.first_us, crashes->first_us);
            source.topic.last_us = MAX(source.topic.last_us, crashes->last_us);
        } else { /* every launch died, so the crashes stand in for the measure */
            struct measure *unreached =
                arena_copy(sides->survey->arena, measure, 1, sizeof *measure);
            unreached->id = crashes->measure->id;
            unreached->stack = crashes->measure->stack;
            unreached->variant = crashes->measure->variant;
            source.topic = (struct topic){ unreached, crashes->first_us, crashes->last_us };
        }
        break;
    }
    return source;
}

struct source_pair {
    struct side_source sources[SIDE_COUNT];
};

struct source_pairs {
    struct source_pair *items;
    size_t count;
};

/* Crashes that count in other rows get none of their own. */
static bool is_counted(const struct source_pairs *pairs, const struct measure *measure)
{
    for (size_t i = 0; i < pairs->count; i++)
        for (const struct side_source *source = pairs->items[i].sources;
             source < pairs->items[i].sources + SIDE_COUNT; source++)
            if (source->topic.measure->id == measure->id ||
                (source->crashes && source->crashes->id == measure->id))
                return true;
    return false;
}

static void pair_up(const struct sides *sides, const struct holdings *holdings, enum side_name name,
                    bool sized, struct source_pairs *pairs)
{
    for (size_t i = 0; i < holdings[name].measured.count; i++) {
        const struct measure *measure = holdings[name].measured.items[i].measure;
        if ((measure->bytes != NO_BYTES) != sized || is_counted(pairs, measure))
            continue;
        struct source_pair pair = { { source_for(sides, &holdings[SIDE_A], measure),
                                      source_for(sides, &holdings[SIDE_B], measure) } };
        if (pair.sources[SIDE_A].topic.measure && pair.sources[SIDE_B].topic.measure)
            *arena_push(sides->survey->arena, pairs->items, pairs->count) = pair;
    }
}

static int read_rows(const struct sides *sides, struct row_drafts *drafts, struct pl_error *err)
{
    struct holdings holdings[SIDE_COUNT];
    struct incident_list incidents;
    if (find_holdings(sides, &sides->side[SIDE_A], &holdings[SIDE_A], err) < 0 ||
        find_holdings(sides, &sides->side[SIDE_B], &holdings[SIDE_B], err) < 0 ||
        incidents_find(sides->survey, &(struct incident_search){ .ended = true }, &incidents, err) <
            0)
        return -1;
    struct source_pairs pairs = { 0 };
    pair_up(sides, holdings, SIDE_A, true, &pairs);
    pair_up(sides, holdings, SIDE_B, true, &pairs);
    pair_up(sides, holdings, SIDE_A, false, &pairs);

    int status = 0;
    for (size_t i = 0; i < pairs.count && status == 0; i++) {
        size_t limit = points_allowance(sides->survey, SIDE_COUNT * (pairs.count - i));
        struct both_samples samples;
        status = samples_read_fairly(sides, pairs.items[i].sources, limit, &samples, err);
        if (status == 0)
            status = rows_add(sides, &samples, &incidents, drafts, err);
        for (int name = 0; name < SIDE_COUNT; name++)
            free(samples.sides[name].items);
    }
    return status;
}

/* ---- Verdicts */

static bool has_two_sides(const struct comparison_row *row)
{
    return row->sides[SIDE_A].span.last_us && row->sides[SIDE_B].span.last_us;
}

static void widen(struct time_span *span, struct time_span by)
{
    if (by.last_us)
        *span = (struct time_span){ span->first_us ? MIN(span->first_us, by.first_us) : by.first_us,
                                    MAX(span->last_us, by.last_us) };
}

static void judge_rows(const struct sides *sides, struct row_drafts *drafts, double min_change,
                       struct comparison_table *table)
{
    size_t two_sided = 0;
    for (size_t i = 0; i < drafts->count; i++)
        two_sided += has_two_sides(&drafts->items[i].row);
    struct comparison_rule rule = { .risk = (1 - CONFIDENCE) / (double)MAX(two_sided, 1),
                                    .min_change = min_change };
    bool are_periods = sides->kind == OPERAND_TIME || sides->kind == OPERAND_MARK;
    for (struct row_draft *draft = drafts->items; draft < drafts->items + drafts->count; draft++) {
        struct comparison_row *row =
            arena_push(sides->survey->arena, table->rows, table->row_count);
        *row = draft->row;
        rule.better = row->sides[SIDE_B].measure->better;
        rule.side_by_side = !are_periods && !row->apart;
        row->result = comparison_of(&draft->launches[SIDE_A], &draft->launches[SIDE_B], &rule);
        table->counts[row->result.verdict]++;
        /* A row with one side says nothing, however far back it looked for the other. */
        for (int name = 0; name < SIDE_COUNT && (has_two_sides(row) || two_sided == 0); name++)
            widen(&table->spans[name], row->sides[name].span);
    }
}

static bool is_worrying(const struct comparison_row *row)
{
    return worsening_of(row->sides[SIDE_B].measure, row->result.ratio) >= log(WORRYING_RATIO) ||
           fails_notably_more(row->sides[SIDE_A].samples, row->sides[SIDE_B].samples);
}

/* How much a row tells: any with two sides more than one without, and a worrying one most. */
static double weight_of(const struct comparison_row *row)
{
    double size = fmin(fmax(fabs(log(row->result.ratio)), 0), HEAVIEST_CHANGE);
    return size + HEAVIEST_CHANGE * (has_two_sides(row) + is_worrying(row));
}

static const struct comparison_row *largest_of(const struct comparison_table *table,
                                               enum comparison_verdict verdict)
{
    const struct comparison_row *largest = NULL;
    for (const struct comparison_row *row = table->rows; row < table->rows + table->row_count;
         row++)
        if (row->result.verdict == verdict && (!largest || weight_of(row) > weight_of(largest)))
            largest = row;
    return largest;
}

static enum comparison_verdict verdict_of_all(const struct comparison_table *table)
{
    const struct comparison_row *undecided = largest_of(table, COMPARISON_TOO_LITTLE_DATA);
    if (table->counts[COMPARISON_WORSE] > 0)
        return COMPARISON_WORSE;
    if (table->counts[COMPARISON_TOO_LITTLE_DATA] == table->row_count ||
        (undecided && is_worrying(undecided)))
        return COMPARISON_TOO_LITTLE_DATA;
    if (table->counts[COMPARISON_BETTER] > 0)
        return COMPARISON_BETTER;
    return table->counts[COMPARISON_CHANGED] > 0 ? COMPARISON_CHANGED : COMPARISON_NO_CHANGE;
}

/* How much worse B's worst node is than A's nodes, or than A's worst if that stands out too. */
static double lag_of_worst_node(const struct comparison_row *row)
{
    const struct side_figures *a = &row->sides[SIDE_A], *b = &row->sides[SIDE_B];
    if (!b->worst.stands_out || MIN(a->launches.count, b->launches.count) < SHIFT_MIN_VALUES)
        return NAN;
    return worsening_of(
        b->measure, b->worst.median / (a->worst.stands_out ? a->worst.median : a->launches.median));
}

/* A job runs at the pace of its slowest node, which the median of several nodes does not show. */
static void hold_to_worst_node(struct comparison_table *table)
{
    double most = log(WORRYING_RATIO);
    for (const struct comparison_row *row = table->rows; row < table->rows + table->row_count;
         row++) {
        double lag = lag_of_worst_node(row);
        if (lag >= most) {
            most = lag;
            table->verdict = COMPARISON_WORSE;
            table->largest = row;
            table->is_worse_by_one_node = true;
        }
    }
}

int compare_sides(struct survey *survey, const struct compare_question *question,
                  struct comparison_table *table, struct pl_error *err)
{
    struct sides sides;
    struct row_drafts drafts = { 0 };
    int status = -1;
    if (sides_parse(survey, question, &sides, err) < 0 || read_rows(&sides, &drafts, err) < 0)
        goto out;
    *table =
        (struct comparison_table){ .labels = { sides.side[SIDE_A].label, sides.side[SIDE_B].label },
                                   .confidence = CONFIDENCE,
                                   .share_read = survey->share_read };
    judge_rows(&sides, &drafts, question->min_change, table);
    table->verdict = verdict_of_all(table);
    table->largest = largest_of(table, table->verdict);
    if (sides.kind == OPERAND_NODES && table->verdict != COMPARISON_WORSE)
        hold_to_worst_node(table);
    status = facts_compare(&sides, &drafts, table, err);
out:
    sides_free(&sides);
    return status;
}
