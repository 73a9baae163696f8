/* blocks.h - how far apart two nodes are where no topology is known.
 *
 * Clusters are mostly cabled in the order of their names, so many nodes to a leaf and so many
 * leaves to a pod. Those widths are found as the ones that best part the slow pairs from the fast.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A name's last number, and a hash of the rest: cn017-ib has seat 17 in the row of cn*-ib. */
struct seat {
    uint32_t row;
    int32_t number;
};
struct seat seat_of(const char *name);

/* A block begins at each number that leaves `phase` when divided by `width`, and with each row. */
struct cut {
    int32_t width, phase;
};
enum { MOST_CUTS = 3, WIDEST_BLOCK = 1024, WHOLE_ROW = 1 << 20 };

/* The number at which a seat's block begins. */
int32_t cut_start(struct cut cut, struct seat seat);

/* Fewer nodes cannot make two blocks. */
enum { FEWEST_IN_BLOCKS = 4 };

/* A smaller step between blocks may have been learned from noise. */
#define CLEAR_STEP 0.1

/* All zeros is a cluster with no blocks. */
struct blocks {
    struct cut cuts[MOST_CUTS]; /* narrowest first */
    uint32_t count;
    int32_t first_number;       /* 0 or 1: what the names count from */
    float steps[MOST_CUTS + 1]; /* beside the usual pair, by the widest cut that parts one */
};

float blocks_step(const struct blocks *blocks, struct seat a, struct seat b);
/* Whether they are in one of the narrowest blocks. */
bool blocks_join(const struct blocks *blocks, struct seat a, struct seat b);
/* Whether it has cuts, and all begin with the first name. Others are a rough fit to uneven leaves.
 */
bool blocks_are_even(const struct blocks *blocks);
bool blocks_have_same_cuts(const struct blocks *a, const struct blocks *b);

struct seated_pair {
    struct seat a, b;
    double slowness;
};

/* Goes on from the cuts that are known, if any. Overwrites the pairs. */
struct blocks blocks_learn(struct seated_pair *pairs, size_t count, struct blocks known);
