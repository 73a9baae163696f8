/* fabric_view.h - the answer to `fabric`. */
#pragma once
#include "model/defect.h"
#include "model/subnet.h"

enum oddity_kind {
    ODD_DEFECT,       /* one that lasted at the time */
    ODD_SLOW_LINK,    /* at `value`, where its like run at `usual` */
    ODD_FEW_UPLINKS,  /* leaves with `value` of them */
    ODD_MISSING_RAIL, /* nodes with `value` rails up */
    ODD_MISCABLED,    /* a rail on the leaf `value` */
    ODD_SATURATED,    /* links whose counter `value` can rise no further */
    ODD_NOT_SEEN,     /* nodes that no adapter was matched with */
    ODD_UNMATCHED,    /* adapters of no known node */
};

/* Worth a look, though it may be as the site wants it. */
struct oddity {
    enum oddity_kind kind;
    struct strings names;
    const char *value, *usual; /* "" where they do not apply */
    const struct defect *defect;
};

struct oddities {
    struct oddity *items;
    size_t count;
};

enum fabric_question { FABRIC_SUMMARY, FABRIC_COMPONENT, FABRIC_PATH };

struct fabric_view {
    enum fabric_question question;
    int64_t time_us;
    struct cluster cluster;
    struct snapshot snapshot;
    struct defects defects; /* of the whole, those that last; of a component, all so far */

    struct oddities oddities;

    /* Of one component: */
    int32_t component;
    struct components links; /* its own */
    struct fabric_changes changes;
    struct link_errors errors; /* of its links, in the last week */

    /* Of a path: */
    struct crossing crossing;
    struct components hops; /* from node to node, as far as they are known */
};
