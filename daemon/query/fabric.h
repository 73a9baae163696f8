/* fabric.h - questions about the fabric at a time, which is 0 for the present. */
#pragma once
#include "model/fabric_view.h"
#include "query/survey.h"

int fabric_summarise(struct survey *survey, int64_t time_us, struct fabric_view *view,
                     struct pl_error *err);
/* A switch, link, rail or node, by name; also by a GUID, a description, or "SWITCH:PORT". */
int fabric_describe(struct survey *survey, int64_t time_us, const char *name,
                    struct fabric_view *view, struct pl_error *err);
/* One way. `rail` may be NULL. */
int fabric_trace(struct survey *survey, int64_t time_us, const char *from, const char *to,
                 const char *rail, struct fabric_view *view, struct pl_error *err);
/* Each node is under the leaf of its default rail. */
int fabric_topology(struct survey *survey, int64_t time_us, struct topology *topology,
                    struct pl_error *err);

/* The switch's own name, and the nodes under it. */
int fabric_switch_nodes(struct survey *survey, int64_t time_us, const char **name,
                        struct strings *nodes, struct pl_error *err);

/* For fabric.c. */
struct oddities fabric_find_oddities(const struct fabric_view *view, struct port_counts counts,
                                     struct arena *arena);
