/* counters.h - a node's counters, and how far they rise during a launch. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Plain data, so that it can be sent between ranks. */
struct counter {
    char name[96], kind[16];
    uint64_t value;
    bool saturated; /* stuck at its maximum, where it counts nothing more */
};

struct counters {
    struct counter *items; /* the caller frees it */
    int count;
};

/* `root` is "" for the real /sys. */
struct counters counters_read(const char *root);
struct counters counters_read_errors(const char *root); /* just those of that kind */

/* Turns `now` into the rises since `before`. A counter that is new, or fell because someone
 * cleared it, is dropped. */
void counters_subtract(struct counters *now, const struct counters *before);
