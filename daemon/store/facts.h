/* facts.h - facts and error counters. */
#pragma once
#include "model/fact.h"
#include "store/store.h"

/* Stores the fact unless it held already at that time. Returns 1 if it was stored, else 0, or -1.
 * Keeps the node's hardware (from `cpu.model` and the adapters' models) and switch up to date. */
int store_fact_add(struct store *store, const struct fact *fact, struct pl_error *err);

/* Likewise, on behalf of an import. */
int store_fact_import(struct store *store, const struct fact *fact, int64_t import,
                      struct pl_error *err);
/* Takes an import's facts out again, and adds their number to `*removed`. What later imports saw
 * too becomes theirs. Opens its own transactions. */
int store_facts_remove(struct store *store, int64_t import, int64_t *removed, struct pl_error *err);
/* For an import that leaves no record, and so can inherit nothing. Opens its own transactions. */
int store_fact_echoes_forget(struct store *store, int64_t import, struct pl_error *err);

int store_counter_add(struct store *store, int64_t run, const struct counter *counter,
                      struct pl_error *err);

/* Strings are valid during the call. Returns -1, with the error filled, to stop and fail. */
typedef int fact_visitor(void *context, const struct fact *fact, struct pl_error *err);
typedef int counter_visitor(void *context, const struct counter *counter, struct pl_error *err);

/* What was true at a time, of one node, ("") of none, or (NULL) of everything. */
int store_facts_at(struct store *store, const char *node, int64_t time_us, fact_visitor *visit,
                   void *context, struct pl_error *err);

/* Changes and first sightings between two times (both included; 0 for no limit), oldest first. */
int store_facts_between(struct store *store, int64_t since_us, int64_t until_us,
                        fact_visitor *visit, void *context, struct pl_error *err);
/* Every value of each fact that may tell a port's or PCIe link's speed or state, oldest first. */
int store_port_facts(struct store *store, fact_visitor *visit, void *context, struct pl_error *err);
/* The changes alone, at no cost for the first sightings. */
int store_fact_changes_between(struct store *store, int64_t since_us, int64_t until_us,
                               fact_visitor *visit, void *context, struct pl_error *err);
int store_counters_between(struct store *store, int64_t since_us, int64_t until_us,
                           counter_visitor *visit, void *context, struct pl_error *err);
