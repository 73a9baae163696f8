/* defect.h - what the fabric's own tools show to be wrong with a link or a switch. */
#pragma once
#include "model/fabric.h"
#include "model/incident.h"

enum defect_kind {
    DEFECT_TRAINED_DOWN,
    DEFECT_GONE,
    DEFECT_FLAPPING,
    DEFECT_ERRORS,
    DEFECT_SWITCH_LOST,
};
extern const char *const defect_kind_names[5]; /* stored */

struct defect_end {
    const char *device; /* a switch, or a rail: "n1/mlx5_0" */
    uint64_t guid;
    int port;
};

/* A component has one defect at a time. Its name and `since_us` identify it. */
struct defect {
    int64_t id;                    /* 0 until stored */
    enum component_kind component; /* a link or a switch */
    const char *name;
    struct defect_end ends[2]; /* the lower first; a switch has only the first, with no port */
    int64_t node;              /* by id, if this is a node's own cable; else 0 */
    int64_t cable;             /* a link's, by id */
    enum defect_kind kind;
    /* Trained down: "1xEDR" and "4xEDR". Gone or lost: "down" and what it was. Flapping: how often.
     * Errors: the counter and its rise. Never NULL. */
    const char *value, *former;
    int64_t last_good_us, since_us;
    int64_t until_us; /* 0 while it lasts */
    enum severity severity;
    bool imported; /* only an import has shown it */
};

struct defects {
    struct defect *items; /* in the order of `since_us` */
    size_t count;
};
