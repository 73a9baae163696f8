/* compare_steps.h - the steps of a comparison: two sides, the measures that they share, their
 * samples from one period, and rows of like samples. For query/compare*.c alone. */
#pragma once
#include "model/incident_list.h"
#include "query/compare.h"
#include "query/fact_history.h"
#include "query/places.h"
#include "query/points.h"
#include "stats/comparison.h"

/* ---- compare_sides.c */

enum operand_kind {
    OPERAND_TIME,
    OPERAND_MARK,
    OPERAND_NODES,
    OPERAND_GROUP,
    OPERAND_FACT,
    OPERAND_STACK,
    OPERAND_VARIANT,
};

struct compared_side {
    const char *label;
    struct filter filter; /* the question's, narrowed by the operand */
    struct extent extent;
    const char *fact, *value;
    struct fact_history *history; /* of that fact */
};

struct sides {
    struct survey *survey;
    enum operand_kind kind;
    struct compared_side side[SIDE_COUNT];
    struct places *places;
};

/* Whatever the result, release them with sides_free. */
int sides_parse(struct survey *survey, const struct compare_question *question, struct sides *sides,
                struct pl_error *err);
void sides_free(struct sides *sides);

/* Whether the sides are sets of nodes, so that a pair may have an end on each. */
bool sides_are_nodes(const struct sides *sides);
/* How many of a sample's nodes are the side's at its time. */
size_t side_count_nodes(const struct sides *sides, enum side_name name,
                        const struct measure *measure, const struct place *place, int64_t time_us);

/* ---- compare_period.c */

/* What one side has of a measure. */
struct side_source {
    struct topic topic;
    const struct measure *crashes; /* the launches that died before they named a size; or NULL */
};

struct side_sample {
    struct point point;
    const char *group;
    bool is_shared; /* a node of the other side took part */
};

/* Launch by launch. Release `items` with free. */
struct side_samples {
    struct side_sample *items;
    size_t count;
};

struct both_samples {
    const struct measure *measures[SIDE_COUNT];
    struct side_samples sides[SIDE_COUNT];
    bool apart;
};

bool same_launch(const struct point *a, const struct point *b);

/* Reads at most about `limit` samples of each side. */
int samples_read_fairly(const struct sides *sides, const struct side_source sources[SIDE_COUNT],
                        size_t limit, struct both_samples *samples, struct pl_error *err);

/* ---- compare_rows.c */

enum { MAX_WITNESSES = 15 };

/* A row with its launches, before its verdict, whose bounds depend on the number of rows. */
struct row_draft {
    struct comparison_row row;
    struct launch_batch launches[SIDE_COUNT];
    struct point witnesses[SIDE_COUNT][MAX_WITNESSES]; /* stand for a side in its facts */
    size_t witness_counts[SIDE_COUNT];
};

struct row_drafts {
    struct row_draft *items;
    size_t count;
};

/* Adds a row for each cohort. `incidents` are those that a row may be held against. */
int rows_add(const struct sides *sides, const struct both_samples *samples,
             const struct incident_list *incidents, struct row_drafts *drafts,
             struct pl_error *err);

/* ---- compare_facts.c */

int facts_compare(const struct sides *sides, const struct row_drafts *drafts,
                  struct comparison_table *table, struct pl_error *err);
