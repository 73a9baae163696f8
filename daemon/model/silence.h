/* silence.h - an admin's ways of keeping plumbline quiet. */
#pragma once
#include "base/text.h"
#include <stdint.h>

/* A period in which nobody is to be alerted about some nodes. */
struct silence {
    int64_t id, since_us, until_us;
    const char *nodes; /* a hostlist, or "" for everything */
    const char *who, *reason;
};

/* What `silence` did, and the silences in force afterwards. */
struct silence_list {
    int64_t added, cleared; /* ids, or 0 */
    struct strings unknown_nodes;
    struct silence *items;
    size_t count;
};

/* What `pause` or `resume` did. */
struct pause_change {
    bool paused, was_paused;
    const char *who, *reason; /* of the pause that is in force, or of the resuming */
    int64_t time_us;
    size_t cancelled, queued, running; /* jobs */
};
