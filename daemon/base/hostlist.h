/* hostlist.h - Slurm's notation for sets of nodes: cn[001-004,7],gpu1. */
#pragma once
#include "base/text.h"

enum { HOSTLIST_MAX_NODES = 1 << 18, HOSTLIST_MAX_NAME = 255 };

/* Expands in the order written, without repeats. Commas and white space separate. */
int hostlist_expand(const char *list, struct arena *arena, struct strings *names,
                    struct pl_error *err);

/* The shortest usual spelling of the names, in natural order. */
char *hostlist_compress(const struct strings *names, struct arena *arena);

/* Likewise, for a sentence: past about `max_length` characters, "... and 120 more". */
char *hostlist_fold(const struct strings *names, size_t max_length, struct arena *arena);

/* Natural order, in which n2 comes before n10. */
int hostname_compare(const char *a, const char *b);
void hostnames_sort(struct strings *names);
bool hostnames_contain(const struct strings *sorted, const char *name);

/* This host's name without its domain. */
const char *local_hostname(struct arena *arena);
