/* portrait.h - every node in one measure, or one node in every measure. */
#pragma once
#include "model/standing.h"
#include "query/survey.h"

/* A measure of 0 is the first headline. */
int node_map_at(struct survey *survey, int64_t measure, int64_t time_us, struct node_map *map,
                struct pl_error *err);

/* With its facts beside its group's, and its counters over RECENT_DAYS. */
int node_portrait_at(struct survey *survey, const char *name, int64_t time_us,
                     struct node_portrait *portrait, struct pl_error *err);
