/* names.h - the names that a user typed, held against those that exist. A slip of the finger must
 * not give an empty answer, which a script would take for good news. */
#pragma once
#include "model/config.h"
#include "model/sample.h"
#include "store/store.h"

/* Expands a hostlist, which must name a node: an unset shell variable does not mean all of them. */
int names_parse_nodes(const char *list, struct arena *arena, struct strings *names,
                      struct pl_error *err);

/* Fails if there are names, and none is of a known node. */
int names_require_node(struct store *store, struct arena *arena, const struct strings *names,
                       struct pl_error *err);

/* Lists those that are not. */
int names_unknown_nodes(struct store *store, struct arena *arena, const struct strings *names,
                        struct strings *unknown, struct pl_error *err);

/* Fails if the filter leaves none of the measures, unless it names a
 * check or stack that is configured and has yet to be measured. */
int names_require_measure(const struct config *config, struct arena *arena,
                          const struct filter *filter, const struct measures *measures,
                          struct pl_error *err);
