/* node_reports.h - what the inbox last said of each node. */
#pragma once
#include "model/node_report.h"
#include "store/store.h"

/* The counters and the boot of the node's last report, without its facts. `*time_us` is 0 if it has
 * never reported. */
int store_node_report(struct store *store, int64_t node, struct arena *arena,
                      struct node_report *report, int64_t *time_us, struct pl_error *err);

int store_node_report_set(struct store *store, int64_t node, const char *boot_id, int64_t time_us,
                          struct pl_error *err);
int store_counter_total_set(struct store *store, int64_t node, const struct counter_total *counter,
                            struct pl_error *err);
int store_counter_totals_forget(struct store *store, int64_t node, struct pl_error *err);

/* The nodes that have reported since a time. */
int store_reporting_nodes(struct store *store, int64_t since_us, struct arena *arena,
                          struct strings *names, struct pl_error *err);
