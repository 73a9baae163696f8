/* crossed.h - the pairs that crossed a switch or link, against those that did not. A distance is a
 * value over what was expected of it, less 1; what is expected allows for the faults of other
 * culprits. A side's distance is of the samples that met none of those, if there are enough. */
#pragma once
#include "model/measure.h"

enum crossed_side {
    SIDE_CROSSED,
    SIDE_WITHIN, /* turned round in the switch: both ends are under it */
    SIDE_OTHERS,
};
enum { CROSSED_SIDES = SIDE_OTHERS + 1 };

struct timed_distance {
    int64_t time_us;
    double distance;
};

struct crossed_figures {
    size_t count, failed;          /* of the samples that were counted */
    double value, distance;        /* their medians, or NAN */
    struct timed_distance *points; /* medians over short parts of the whole period */
    size_t point_count;
};

struct crossed_pair {
    const char *node, *peer;
    int64_t time_us;
    double value, expected, distance; /* the value is NAN if the launch failed */
    bool met_other;                   /* another culprit's fault */
};

struct crossed {
    const struct measure *measure; /* NULL if no pair has been measured */
    /* The component itself; or without routes, the set that a switch is in, and NULL for a link. */
    const char *by;
    int64_t since_us, until_us; /* from the first sample that was read */
    int64_t counted_since_us;   /* earlier samples are only among the points */
    struct crossed_figures sides[CROSSED_SIDES];
    bool others_share_nodes;    /* they are pairs of the nodes under it, and not of the rest */
    struct crossed_pair *pairs; /* the latest samples that crossed it */
    size_t pair_count;
};
