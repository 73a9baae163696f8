/* node_report.h - what plumbline-facts says of a node. */
#pragma once
#include "model/stack.h"
#include <stdint.h>

/* Where an error counter stands. It counts from the node's boot, or from when it was cleared. */
struct counter_total {
    const char *name;
    int64_t total;
    bool saturated;
};

/* Far above what a node with 16 adapters and 16 GPUs has. */
enum { REPORT_MAX_BYTES = 128 << 10, REPORT_MAX_FACTS = 1024, REPORT_MAX_COUNTERS = 512 };

struct node_report {
    const char *node;    /* as it calls itself */
    const char *boot_id; /* or "" */
    struct settings facts;
    struct counter_total *counters;
    size_t counter_count;
};
