/* In a small or young series, a slow node may have given much of what is remembered before anything
 * could show that it was slow. It must set neither the level nor the noise. */
#include "judge/expect/yardstick.h"
#include "stats/robust.h"

#include <math.h>
#include <string.h>

/* A node with less of the samples moves no median. */
static const double LEAST_SHARE = 0.1;

static bool is_of(int32_t node, const struct remembered *past)
{
    return past->subject == node || past->peer == node;
}

/* The slowness beyond which most of a node's samples stand apart from most others, or INFINITY. */
static double odd_beyond(const struct remembered *past, size_t count, int32_t node,
                         double least_gap)
{
    double own[REMEMBERED], others[REMEMBERED];
    size_t own_count = 0, other_count = 0;
    for (size_t i = 0; i < count; i++)
        *(is_of(node, &past[i]) ? &own[own_count++] : &others[other_count++]) =
            past[i].slowness - past[i].gain;
    if (own_count < 2 || other_count < 2 || (double)own_count < LEAST_SHARE * (double)count)
        return INFINITY;
    double middle = robust_median(others, other_count), own_middle = robust_median(own, own_count);
    double gap = robust_select(own, own_count, own_count / 4) -
                 robust_select(others, other_count, (3 * other_count - 1) / 4);
    double error = fmax(DEFAULT_MIN_CHANGE, robust_spread(others, other_count, middle)) *
                   sqrt(1 / (double)own_count + 1 / (double)other_count);
    return gap > least_gap && own_middle - middle > 3 * error ? (middle + own_middle) / 2
                                                              : INFINITY;
}

size_t without_odd_nodes(const struct series *series, double least_size, struct remembered *usual)
{
    enum { TRIED = 32 }; /* a node with a tenth of the samples is hardly missed by so many */
    size_t count = series->count;
    /* With no topology, a node may have had only far partners. */
    double least_gap = series->key.path == PATH_UNKNOWN ? 2 * least_size : least_size;
    memcpy(usual, series->past, count * sizeof *usual);
    for (size_t at = 0; at < series->count; at += 1 + series->count / TRIED)
        for (int end = 0; end < 2; end++) {
            int32_t node = end ? series->past[at].peer : series->past[at].subject;
            double limit = node > 0 ? odd_beyond(usual, count, node, least_gap) : INFINITY;
            size_t kept = 0;
            for (size_t i = 0; i < count; i++)
                if (!is_of(node, &usual[i]) || usual[i].slowness - usual[i].gain <= limit)
                    usual[kept++] = usual[i];
            count = kept;
        }
    return count;
}
