/* status.h - how the cluster and plumbline itself are doing, in a few figures. */
#pragma once
#include "model/config.h"
#include "model/coverage.h"

struct daemon_health {
    bool running;       /* the rest is what the last daemon left, if it is not */
    int64_t started_us; /* 0 if none has ever run */
    int64_t turned_us;  /* when its cycle last finished a turn, to within ten seconds */
    const char *url;    /* where it listens, or NULL */
};

struct channel_health {
    int64_t waiting;          /* events that it has yet to be told of */
    int64_t delivered_us;     /* its latest message */
    int64_t failing_since_us; /* 0 while it works */
    int64_t attempted_us, retry_us;
    const char *error; /* the latest, with no secret in it; NULL while it works */
};

/* Something that the cycle keeps failing at. cycle_watch makes an incident of one that lasts. */
struct trouble {
    const char *part; /* a step's name: inventory, poll, collect, judge, submit... */
    const char *text; /* the latest error */
    int64_t since_us, count;
};

struct pause {
    int64_t since_us; /* 0 while there is none */
    const char *who, *reason;
};

/* Costs the same however many nodes the jobs and incidents have. */
struct overview {
    int64_t queued_jobs, running_jobs;
    int64_t open[3]; /* incidents, by severity */
    int64_t suspects;
    struct {
        int64_t id;
        const char *summary;
    } worst[5]; /* of the open ones: critical before warning, then the newest */
    size_t worst_count;
};

/* The first four are also the exit statuses of a monitoring plugin. */
enum health { HEALTH_OK, HEALTH_WARNING, HEALTH_CRITICAL, HEALTH_UNKNOWN, HEALTH_STALE };

/* Whether a daemon is there to find the next fault, and to tell of it. */
enum vigil { VIGIL_KEPT, VIGIL_NOT_EXPECTED, VIGIL_STOPPED, VIGIL_STUCK };

struct status {
    const struct config *config;
    int64_t time_us;
    enum health health;
    enum vigil vigil;
    struct overview overview;
    struct coverage coverage;
    int64_t imported_us; /* the latest sample, where no node is watched */
    struct pause pause;
    struct daemon_health daemon;
    struct channel_health *channels; /* one for each of the configuration's */
    struct trouble *troubles;
    size_t trouble_count;
    int64_t period_us; /* to which the coverage's `spent_node_us` and `used` refer */
};
