/* places.h - the nodes that a sample was taken on. A set's are looked up once. */
#pragma once
#include "query/survey.h"

struct point;

struct place {
    const struct node **nodes; /* valid until the next call */
    size_t count;
    const char *group; /* see model/cohort.h */
};

struct places;

/* The survey must have its cluster before places_find. */
struct places *places_create(const struct survey *survey);
void places_destroy(struct places *places); /* accepts NULL */

int places_find(struct places *places, const struct point *point, struct place *place,
                struct pl_error *err);

/* How many of the place's nodes are among the chosen ones. */
size_t place_count_chosen(const struct survey *survey, const struct place *place,
                          const struct node_choice *choice);
