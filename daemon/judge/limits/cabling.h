/* cabling.h - finds defects in what the fabric's own tools show. Pure. */
#pragma once
#include "model/defect.h"
#include "model/subnet.h"

/* A link that has been well for a week starts with a clean record. */
#define CABLING_MEMORY_US (7 * DAY_US)

struct cabling {
    const struct snapshot *snapshot; /* with the dump in hand taken in */
    const struct cluster *cluster;
    struct defects known; /* those of the last CABLING_MEMORY_US */
    int64_t time_us;
    bool imported; /* so the nodes' states are not those of the time */
};

/* Each gives the defects that began, changed or ended with a dump of its kind. */
struct defects cabling_review_cables(const struct cabling *cabling, struct arena *arena);
/* `errors` are the rises since cabling_errors_since. */
struct defects cabling_review_errors(const struct cabling *cabling, struct link_errors errors,
                                     struct port_counts counts, struct arena *arena);
int64_t cabling_errors_since(int64_t time_us, int64_t dump_before_us);
