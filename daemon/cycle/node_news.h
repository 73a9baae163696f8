/* node_news.h - what is new in a node's report. */
#pragma once
#include "cycle/steps.h"
#include "model/cluster.h"
#include "model/node_report.h"

/* Stores the facts that changed and the counters that rose, and has such a node measured soon. They
 * are dated by our clock, not the node's. Expects a transaction to be open. */
int node_news_store(const struct turn *turn, const struct node *node,
                    const struct node_report *report, int64_t now_us, struct pl_error *err);
