/* node_reasons.h - many nodes, each with a reason, as a few lines: one hostlist for each reason. */
#pragma once
#include "model/stack.h"

struct node_reason {
    const char *node, *reason;
};

struct node_reasons {
    struct node_reason *items;
    size_t count;
};

void node_reasons_add(struct node_reasons *list, struct arena *arena, const char *node,
                      const char *reason);

/* A hostlist for each reason, in the order in which the reasons first came. */
struct settings node_reasons_group(const struct node_reasons *list, struct arena *arena);

/* All of the nodes. */
const char *node_reasons_hostlist(const struct node_reasons *list, struct arena *arena);
