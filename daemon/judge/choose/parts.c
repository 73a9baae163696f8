/* A few bad parts, as a rival to the whole that they are in. */
#include "base/memory.h"
#include "judge/choose/hearing.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <stdlib.h>

struct part_gain {
    struct candidate *part;
    double weight;
};

static int compare_gains(const void *left, const void *right)
{
    const struct part_gain *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : COMPARE(a->part->key.id, b->part->key.id);
}

/* The samples of a broad candidate, as its parts take them over. */
struct takeover {
    const struct view *view;
    int cell;
    bool adds_up;    /* a sample with two of the parts in it may be twice as bad */
    bool needs_more; /* a part counts only if it is bad in other samples too */
    int64_t since_us;
    enum __attribute__((packed)) { OTHER, OPEN, TAKEN } * states; /* by index among the kept */
};

/* How well a part that is always bad explains the open samples, which it then takes if `takes`. Its
 * other samples can only speak against that. */
static double gain_of(struct detector *detector, const struct candidate *part,
                      const struct takeover *takeover, bool takes)
{
    double gain = 0;
    bool has_more = !takeover->needs_more;
    for (size_t i = 0; i < part->entries.count; i++) {
        struct entry entry = part->entries.items[i];
        if (takeover->states[entry.index] == TAKEN ||
            seen_at(detector, part, i)->time_us < takeover->since_us)
            continue;
        double ratio = sample_ratio(detector, entry, takeover->view, takeover->cell);
        entry.twice = true;
        if (takeover->adds_up)
            ratio = fmax(ratio, sample_ratio(detector, entry, takeover->view, takeover->cell));
        gain += takeover->states[entry.index] == OPEN ? ratio : fmin(ratio, 0);
        has_more |= takeover->states[entry.index] == OTHER && ratio > 0;
        if (takes)
            takeover->states[entry.index] = TAKEN;
    }
    return has_more || takes ? gain : 0;
}

static bool has_open_entry(const struct candidate *part, const struct takeover *takeover)
{
    for (size_t i = 0; i < part->entries.count; i++)
        if (takeover->states[part->entries.items[i].index] == OPEN)
            return true;
    return false;
}

/* The account "just these of a kind are bad", less what it takes to say which they are. */
static struct parts few_of(struct detector *detector, const struct candidate *broad,
                           const struct fit *fit, const struct view *view, enum culprit_kind kind,
                           int cell, struct arena *arena)
{
    struct takeover takeover = {
        .view = view,
        .cell = cell_is_failing(cell) ? SHIFT_CELLS : cell - cell % SHIFT_SHARES,
        .adds_up = !cell_is_steady(fit->cell) || cell != fit->cell,
        /* One bad uplink spoils all that goes to a few nodes, but nothing within their switch. */
        .needs_more = kind == CULPRIT_NODE && broad->key.kind != CULPRIT_GROUP &&
                      broad->key.from_path != PATH_UNKNOWN && !cell_is_steady(fit->cell),
        .since_us = seen_at(detector, broad, fit->first)->time_us,
        .states = xcalloc(detector->kept_count, sizeof *takeover.states),
    };
    for (size_t i = fit->first; i < broad->entries.count; i++)
        if (kind != CULPRIT_NODE || !seen_at(detector, broad, i)->launch_lost)
            takeover.states[broad->entries.items[i].index] = OPEN;

    struct part_gain *gains = NULL;
    size_t count = 0;
    for (size_t i = 0; i < detector->listed_count; i++) {
        struct candidate *part = detector->listed[i];
        bool is_part = part->key.kind == kind && part->key.id != broad->key.id &&
                       has_open_entry(part, &takeover);
        double weight = is_part ? gain_of(detector, part, &takeover, false) : 0;
        if (weight > 0)
            *array_push(gains, count) = (struct part_gain){ part, weight };
    }
    array_sort(gains, count, sizeof *gains, compare_gains);
    double nodes = (double)detector->nodes_seen;
    struct parts few = { 0 };
    for (size_t i = 0; i < count; i++) {
        if (gain_of(detector, gains[i].part, &takeover, false) <= 1 + log(nodes / (double)count))
            continue;
        few.weight += gain_of(detector, gains[i].part, &takeover, true);
        *arena_push(arena, few.items, few.count) = gains[i].part;
    }
    free(gains);
    free(takeover.states);
    /* One alone is an ordinary rival. */
    double taken = (double)few.count;
    few.weight = taken < 2 ? -INFINITY : few.weight - taken * (1 + log(nodes / taken));
    return few;
}

static double weight_by_samples(struct detector *detector, const struct candidate *broad,
                                const struct fit *fit, const struct view *view)
{
    double weight = 0;
    for (size_t i = fit->first; i < broad->entries.count; i++)
        weight += sample_ratio(detector, broad->entries.items[i], view, SHIFT_CELLS);
    return weight;
}

static struct parts better(struct parts a, struct parts b)
{
    return b.weight > a.weight ? b : a;
}

struct parts parts_of(struct detector *detector, const struct candidate *broad,
                      const struct fit *fit, const struct view *view, struct arena *arena)
{
    struct parts best = { .weight = -INFINITY };
    int cell = fit->cell;
    if (broad->key.kind == CULPRIT_NODE || fit->first == broad->entries.count)
        return best;
    if (cell < SHIFT_CELLS + FAILURE_SHARES)
        best = few_of(detector, broad, fit, view, CULPRIT_NODE, cell, arena);
    /* Most of a run's nodes are that run. */
    if (broad->key.kind == CULPRIT_NEIGHBOURS &&
        4 * best.count >= 3 * (size_t)run_width(broad->key))
        best = (struct parts){ .weight = -INFINITY };
    if (broad->key.kind == CULPRIT_GROUP && broad->key.from_path == PATH_UNKNOWN &&
        !cell_is_failing(cell)) {
        /* Where most nodes are slow, most pairs may be so twice over. */
        if (is_large(detector, broad, cell, cell_size(cell) / 2))
            best = better(best, few_of(detector, broad, fit, view, CULPRIT_NODE,
                                       shift_cell(cell_size(cell) / 2), arena));
        best.are_many = best.count >= 4 && 4 * best.count >= detector->nodes_seen &&
                        (cell_is_steady(cell) ||
                         is_large(detector, broad, cell, (1 - SLACK) * cell_size(cell)));
    }
    if (cell_is_steady(cell) && !cell_is_failing(cell))
        return best;
    /* Parts count each failed sample, where the whole may have counted launches. */
    double head_start =
        cell_is_steady(cell) ? weight_by_samples(detector, broad, fit, view) - fit->weight : 0;
    for (uint32_t kind = CULPRIT_SWITCH;
         kind <= CULPRIT_NEIGHBOURS &&
         (kind <= broad->key.kind || broad->key.kind == CULPRIT_CHANGE);
         kind++) {
        struct parts few = few_of(detector, broad, fit, view, (enum culprit_kind)kind, cell, arena);
        few.weight -= fmax(head_start, 0);
        best = better(best, few);
    }
    return best;
}
