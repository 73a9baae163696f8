/* The two sides of a comparison, from its operands. */
#include "base/memory.h"
#include "base/units.h"
#include "query/compare_steps.h"
#include "query/names.h"
#include "store/marks.h"

#include <inttypes.h>
#include <string.h>

static const char *const kind_names[] = {
    [OPERAND_TIME] = "time",       [OPERAND_MARK] = "mark", [OPERAND_NODES] = "nodes",
    [OPERAND_GROUP] = "group",     [OPERAND_FACT] = "fact", [OPERAND_STACK] = "stack",
    [OPERAND_VARIANT] = "variant",
};

/* Returns the kind, and sets `rest` to what follows its colon. */
static int split_operand(const char *operand, struct arena *arena, const char **rest,
                         struct pl_error *err)
{
    size_t length = strcspn(operand, ":");
    int kind = word_index(kind_names, COUNT_OF(kind_names), arena_strndup(arena, operand, length));
    if (kind < 0 || !operand[length] || !operand[length + 1])
        return pl_refuse(err,
                         "cannot compare \"%s\"; write time:T1..T2, nodes:LIST, group:NAME, "
                         "fact:NAME=VALUE, stack:NAME, variant:NAME or mark:ID",
                         operand);
    *rest = operand + length + 1;
    return kind;
}

static void end_before(struct filter *filter, int64_t end_us)
{
    if (filter->until_us == 0 || filter->until_us >= end_us)
        filter->until_us = end_us - 1;
}

static int narrow_to_period(const struct survey *survey, const char *period, struct filter *filter,
                            struct pl_error *err)
{
    const char *dots = strstr(period, "..");
    if (!dots)
        return pl_refuse(err, "a period is two times with .. between them, such as time:14d..7d");
    const char *start = arena_strndup(survey->arena, period, (size_t)(dots - period)),
               *end = dots + 2;
    int64_t start_us = 0, end_us = 0;
    if ((*start && time_parse(start, survey->now_us, &start_us, err) < 0) ||
        (*end && time_parse(end, survey->now_us, &end_us, err) < 0))
        return -1;
    if (*end && end_us <= start_us)
        return pl_refuse(err, "the period must end after it starts");
    filter->since_us = MAX(filter->since_us, start_us);
    if (*end)
        end_before(filter, end_us);
    return 0;
}

static int narrow_to_fact(const struct survey *survey, const char *setting,
                          struct compared_side *side, struct pl_error *err)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return pl_refuse(err, "a fact is given with its value, such as fact:kernel=5.14.0");
    side->fact = arena_strndup(survey->arena, setting, (size_t)(equals - setting));
    side->value = equals + 1;
    side->history = fact_history_read(survey, side->fact, side->value, err);
    return side->history ? 0 : -1;
}

static int narrow(const struct sides *sides, const char *rest, struct compared_side *side,
                  struct pl_error *err)
{
    struct filter *filter = &side->filter;
    if (sides->kind == OPERAND_TIME)
        return narrow_to_period(sides->survey, rest, filter, err);
    if (sides->kind == OPERAND_FACT)
        return narrow_to_fact(sides->survey, rest, side, err);
    if (sides->kind == OPERAND_NODES && filter->nodes.count == 0)
        return names_parse_nodes(rest, sides->survey->arena, &filter->nodes, err);
    const char **name = sides->kind == OPERAND_GROUP   ? &filter->group
                        : sides->kind == OPERAND_STACK ? &filter->stack
                                                       : &filter->variant;
    if (sides->kind == OPERAND_NODES || *name)
        return pl_refuse(err, "--%s cannot be given as well", kind_names[sides->kind]);
    *name = rest;
    return 0;
}

static int parse_mark(const char *rest, struct sides *sides, struct pl_error *err)
{
    struct survey *survey = sides->survey;
    struct compared_side *a = &sides->side[SIDE_A], *b = &sides->side[SIDE_B];
    int64_t id;
    struct mark mark;
    if (b->label)
        return pl_refuse(err, "a mark stands alone: it is compared before and after");
    if (!parse_integer(rest, &id))
        return pl_refuse(err, "a mark is given by its number, which `plumbline changes` lists");
    if (store_mark_get(survey->store, id, survey->arena, &mark, err) < 0)
        return -1;
    a->label = arena_printf(survey->arena, "before mark %" PRId64, id);
    b->label = arena_printf(survey->arena, "after mark %" PRId64, id);
    end_before(&a->filter, mark.time_us);
    b->filter.since_us = MAX(b->filter.since_us, mark.time_us);
    if (a->filter.nodes.count == 0)
        a->filter.nodes = b->filter.nodes = mark.nodes;
    return 0;
}

static int parse_operands(struct sides *sides, struct pl_error *err)
{
    struct arena *arena = sides->survey->arena;
    const char *a = sides->side[SIDE_A].label, *b = sides->side[SIDE_B].label, *rests[SIDE_COUNT];
    int kind = split_operand(a, arena, &rests[SIDE_A], err);
    if (kind < 0)
        return -1;
    sides->kind = (enum operand_kind)kind;
    if (kind == OPERAND_MARK)
        return parse_mark(rests[SIDE_A], sides, err);
    if (!b)
        return pl_refuse(err, "%s needs a second operand to be compared with", a);

    int kind_b = split_operand(b, arena, &rests[SIDE_B], err);
    if (kind_b < 0)
        return -1;
    if (kind_b != kind)
        return pl_refuse(err,
                         "%s and %s are not of one kind; narrow both sides with options such as "
                         "--stack and --since",
                         a, b);
    for (int name = 0; name < SIDE_COUNT; name++)
        if (narrow(sides, rests[name], &sides->side[name], err) < 0)
            return pl_context(err, "%s", sides->side[name].label);
    return 0;
}

int sides_parse(struct survey *survey, const struct compare_question *question, struct sides *sides,
                struct pl_error *err)
{
    *sides = (struct sides){ .survey = survey, .places = places_create(survey) };
    for (int name = 0; name < SIDE_COUNT; name++)
        sides->side[name] =
            (struct compared_side){ question->operands[name], .filter = question->filter };
    if (parse_operands(sides, err) < 0 || survey_cluster(survey, err) < 0)
        return -1;
    for (struct compared_side *side = sides->side; side < sides->side + SIDE_COUNT; side++)
        if (survey_extent(survey, &side->filter, &side->extent, err) < 0)
            return -1;
    return 0;
}

void sides_free(struct sides *sides)
{
    for (int name = 0; name < SIDE_COUNT; name++)
        fact_history_destroy(sides->side[name].history);
    places_destroy(sides->places);
}

bool sides_are_nodes(const struct sides *sides)
{
    return sides->kind == OPERAND_NODES || sides->kind == OPERAND_FACT;
}

size_t side_count_nodes(const struct sides *sides, enum side_name name,
                        const struct measure *measure, const struct place *place, int64_t time_us)
{
    const struct compared_side *side = &sides->side[name];
    if (!side->history)
        return place_count_chosen(sides->survey, place, side->extent.nodes);
    size_t count = 0;
    for (size_t i = 0; i < MAX(place->count, 1); i++) {
        const char *node = place->count ? place->nodes[i]->name : "";
        const char *value = fact_history_value(side->history, node, measure, time_us);
        count += value && same(value, side->value);
    }
    return count;
}
