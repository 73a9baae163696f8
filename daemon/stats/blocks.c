#include "stats/blocks.h"

#include "base/hash.h"
#include "base/memory.h"
#include "stats/robust.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NARROWEST_BLOCK = 2, FEWEST_PAIRS = 4 };
/* Of the cuts that begin with the first name, the best reaches a t² of 10 by chance. Of the hundred
 * thousand others it reaches 25, and those are seldom how a cluster is cabled. */
static const double LEAST_T_SQUARED = 24, MORE_IF_OFFSET = 16, LEAST_STEP = 0.02;
/* More than one node of sixteen has, so that a slow node cannot pass for a block. */
static const double LEAST_SHARE = 0.15;

struct seat seat_of(const char *name)
{
    size_t end = strlen(name), first;
    while (end > 0 && !isdigit((unsigned char)name[end - 1]))
        end--;
    for (first = end; first > 0 && end - first < 6 && isdigit((unsigned char)name[first - 1]);)
        first--;
    uint64_t row = hash_add(hash_add(HASH_START, name, first), name + end, strlen(name + end));
    return (struct seat){ (uint32_t)row,
                          first < end ? (int32_t)strtol(name + first, NULL, 10) : 0 };
}

int32_t cut_start(struct cut cut, struct seat seat)
{
    return seat.number - (seat.number + cut.width - cut.phase) % cut.width;
}

static size_t distance(const struct blocks *blocks, struct seat a, struct seat b)
{
    size_t cuts = blocks->count;
    while (cuts > 0 && a.row == b.row &&
           cut_start(blocks->cuts[cuts - 1], a) == cut_start(blocks->cuts[cuts - 1], b))
        cuts--;
    return cuts;
}

float blocks_step(const struct blocks *blocks, struct seat a, struct seat b)
{
    return blocks->steps[distance(blocks, a, b)];
}

bool blocks_join(const struct blocks *blocks, struct seat a, struct seat b)
{
    return blocks->count > 0 && distance(blocks, a, b) == 0;
}

bool blocks_are_even(const struct blocks *blocks)
{
    for (const struct cut *cut = blocks->cuts; cut < blocks->cuts + blocks->count; cut++)
        if (cut->width != WHOLE_ROW && cut->phase != blocks->first_number)
            return false;
    return blocks->count > 0;
}

bool blocks_have_same_cuts(const struct blocks *a, const struct blocks *b)
{
    return a->count == b->count && !memcmp(a->cuts, b->cuts, a->count * sizeof *a->cuts);
}

struct moments {
    double count, sum;
};

static void add(struct moments *moments, double count, double sum)
{
    moments->count += count;
    moments->sum += sum;
}

/* The pairs that the cuts so far put equally far apart. */
struct tier {
    const struct seated_pair **pairs;
    size_t count;
    struct moments all;
    double squares; /* about their mean */
    int32_t first_number, last_number;
};

struct proposal {
    struct cut cut;
    size_t place;
    double gain; /* in the sum of squares */
};

/* What the cut takes off the sum of squares, less what it costs to say where it begins. */
static double gain_of(const struct tier *tier, struct cut cut, struct moments apart)
{
    double all = tier->all.count, together = all - apart.count;
    if (fmin(apart.count, together) < FEWEST_PAIRS || apart.count < LEAST_SHARE * all)
        return 0;
    double step = apart.sum / apart.count - (tier->all.sum - apart.sum) / together;
    double gain = step * step * apart.count * together / all;
    double variance = (tier->squares - gain) / all;
    if (cut.width != WHOLE_ROW && cut.phase != tier->first_number)
        gain -= MORE_IF_OFFSET * variance;
    return step >= LEAST_STEP && gain >= LEAST_T_SQUARED * variance ? gain : 0;
}

/* Tries all phases at once: a pair is parted by those between its ends. */
static void try_width(const struct tier *tier, int32_t width, struct cut inner, size_t place,
                      struct proposal *best)
{
    struct moments changes[WIDEST_BLOCK + 1], apart = { 0 };
    int32_t phases = width == WHOLE_ROW ? 1 : width;
    memset(changes, 0, (size_t)(phases + 1) * sizeof *changes);
    for (size_t i = 0; i < tier->count; i++) {
        const struct seated_pair *pair = tier->pairs[i];
        int32_t length = abs(pair->a.number - pair->b.number);
        if (pair->a.row != pair->b.row || length >= width) {
            add(&apart, 1, pair->slowness);
        } else if (width != WHOLE_ROW) {
            int32_t first = (MIN(pair->a.number, pair->b.number) + 1) % width, end = first + length;
            add(&changes[first], 1, pair->slowness);
            add(&changes[end > width ? end - width : end], -1, -pair->slowness);
            add(&apart, end > width, end > width ? pair->slowness : 0);
        }
    }
    for (int32_t phase = 0; phase < phases; phase++) {
        add(&apart, changes[phase].count, changes[phase].sum);
        bool is_nested = width == WHOLE_ROW || phase % inner.width == inner.phase;
        double gain = is_nested ? gain_of(tier, (struct cut){ width, phase }, apart) : 0;
        if (gain > best->gain)
            *best = (struct proposal){ { width, phase }, place, gain };
    }
}

static struct tier tier_of(const struct blocks *blocks, size_t place,
                           const struct seated_pair *pairs, size_t count)
{
    struct tier tier = { .pairs = xcalloc(count, sizeof(void *)),
                         .first_number = blocks->first_number };
    for (const struct seated_pair *pair = pairs; pair < pairs + count; pair++)
        if (distance(blocks, pair->a, pair->b) == place) {
            tier.pairs[tier.count++] = pair;
            tier.last_number = MAX(tier.last_number, MAX(pair->a.number, pair->b.number));
            add(&tier.all, 1, pair->slowness);
            tier.squares += pair->slowness * pair->slowness;
        }
    tier.squares -= tier.all.sum * tier.all.sum / fmax(tier.all.count, 1);
    return tier;
}

/* With `nests`, only blocks that are made of the narrowest ones. False if no cut is worth it. */
static bool add_cut(struct blocks *blocks, const struct seated_pair *pairs, size_t count,
                    bool nests)
{
    struct proposal best = { 0 };
    for (size_t place = nests; place <= blocks->count && blocks->count < MOST_CUTS; place++) {
        struct tier tier = tier_of(blocks, place, pairs, count);
        struct cut inner = nests ? blocks->cuts[0] : (struct cut){ 1, 0 };
        int32_t from = place ? blocks->cuts[place - 1].width + inner.width : NARROWEST_BLOCK;
        int32_t until = place < blocks->count ? blocks->cuts[place].width : WHOLE_ROW + 1;
        for (int32_t width = from; width < until && width <= MIN(WIDEST_BLOCK, tier.last_number);
             width += inner.width)
            try_width(&tier, width, inner, place, &best);
        if (from <= WHOLE_ROW && until > WHOLE_ROW)
            try_width(&tier, WHOLE_ROW, inner, place, &best);
        free(tier.pairs);
    }
    if (best.gain == 0)
        return false;
    for (size_t i = blocks->count++; i > best.place; i--)
        blocks->cuts[i] = blocks->cuts[i - 1];
    blocks->cuts[best.place] = best.cut;
    return true;
}

static bool has_seat(const struct seated_pair *pair, struct seat seat)
{
    return !memcmp(&pair->a, &seat, sizeof seat) || !memcmp(&pair->b, &seat, sizeof seat);
}

/* Among a few nodes, a slow one at the end of its row would pass for a block. If all the furthest
 * pairs have one node, takes its pairs out. Returns how many are left. */
static size_t drop_lone_node(const struct blocks *blocks, struct seated_pair *pairs, size_t count)
{
    const struct seated_pair *first = NULL;
    bool all_of_a = true, all_of_b = true;
    for (const struct seated_pair *pair = pairs; pair < pairs + count; pair++)
        if (distance(blocks, pair->a, pair->b) == blocks->count) {
            first = first ? first : pair;
            all_of_a &= has_seat(pair, first->a);
            all_of_b &= has_seat(pair, first->b);
        }
    if (!first || !(all_of_a || all_of_b))
        return count;
    struct seat lone = all_of_a ? first->a : first->b;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!has_seat(&pairs[i], lone))
            pairs[kept++] = pairs[i];
    return kept;
}

/* Adds all that are worth it, and starts over without any node that they set apart by itself. */
static void add_cuts(struct blocks *blocks, struct seated_pair *pairs, size_t *count, bool nests)
{
    const struct blocks known = *blocks;
    size_t tried;
    do {
        tried = *count;
        *blocks = known;
        while (add_cut(blocks, pairs, tried, nests))
            continue;
        if (blocks->count > known.count)
            *count = drop_lone_node(blocks, pairs, tried);
    } while (*count < tried);
}

struct blocks blocks_learn(struct seated_pair *pairs, size_t count, struct blocks known)
{
    double *values = xcalloc(count + 1, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = pairs[i].slowness;
    double low = robust_quantile(values, count, 0.02), high = robust_quantile(values, count, 0.95);
    /* Of pairs that are drawn at random, as few as one in a hundred share a leaf. */
    double lowest = robust_quantile(values, count, FEWEST_PAIRS / (double)(count + FEWEST_PAIRS));
    low = low - lowest >= CLEAR_STEP / 2 ? lowest : low;
    double usual = robust_median(values, count);
    for (size_t i = 0; i < count; i++)
        pairs[i].slowness = fmax(low, fmin(pairs[i].slowness, high)) - usual;

    /* Few pairs lie near a pod's edge, so it is found again among the edges of the leaves. */
    struct blocks blocks = known;
    if (known.count == 0) {
        add_cuts(&blocks, pairs, &count, false);
        blocks.count = MIN(blocks.count, 1U);
    }
    if (blocks.count > 0)
        add_cuts(&blocks, pairs, &count, true);

    for (size_t place = 0; place <= blocks.count && blocks.count > 0; place++) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++)
            if (distance(&blocks, pairs[i].a, pairs[i].b) == place)
                values[found++] = pairs[i].slowness;
        blocks.steps[place] = found >= FEWEST_PAIRS ? (float)robust_median(values, found) : 0;
    }
    free(values);
    return blocks;
}
