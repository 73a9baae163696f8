/* incident.h - one problem with one culprit, however many measures and nodes show it. */
#pragma once
#include "base/text.h"
#include "model/measure.h"

/* All stored by name. */
enum incident_state {
    INCIDENT_SUSPECT,
    INCIDENT_DISMISSED,
    INCIDENT_OPEN,
    INCIDENT_RESOLVED,
    INCIDENT_ACCEPTED,
};
extern const char *const incident_state_names[5];

enum severity { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };
extern const char *const severity_names[3];

enum incident_kind {
    KIND_SLOW,
    KIND_ERRATIC,
    KIND_FAILING,
    KIND_CONTRAST,
    KIND_HARDWARE,
    KIND_STALE,
    KIND_SETUP,
};
extern const char *const incident_kind_names[7];

enum scope { SCOPE_NODE, SCOPE_LINK, SCOPE_SWITCH, SCOPE_GROUP, SCOPE_STACK, SCOPE_CLUSTER };
extern const char *const scope_names[6];

/* A fact that changed, or a mark. */
struct cause {
    const char *fact, *from, *to; /* NULL for a mark */
    int64_t mark;
    const char *text; /* the mark's */
    int64_t time_us;
    int affected_with, others_with, others; /* who did and did not get the change */
};

struct incident {
    int64_t id; /* 0 until stored */
    enum incident_state state;
    enum severity severity;
    enum incident_kind kind;
    enum scope scope;
    const char *culprit;
    struct strings nodes;   /* those affected, never their innocent partners */
    struct measure measure; /* the worst one; its strings are "" where there is none */
    double change;          /* new/old - 1, or NAN */
    int64_t last_good_us, began_us, confirmed_us, resolved_us;
    int64_t worsened_us; /* when it became much worse, or 0 */
    int64_t merged_into; /* the wider incident that took it over, or 0 */
    const char *summary;
    struct strings next;  /* commands to try */
    struct cause *causes; /* likeliest first */
    size_t cause_count;
    const char *evidence; /* a JSON object, or NULL */
    const char *watch;    /* what one of plumbline's own is about; NULL in the judge's */
    int64_t judged_us;    /* the latest sample that bore on it, up to which an `accept` holds */
    const char *drained;  /* the node that plumbline has drained for it, or NULL */
    bool acked;
    bool silenced; /* set by store_silences_apply alone */
};

enum incident_event { EVENT_NONE, EVENT_OPENED, EVENT_UPDATED, EVENT_RESOLVED };
extern const char *const incident_event_names[4];

/* The judge's wish to see something measured again: suspect nodes, each with partners that are no
 * suspects; or a switch or link, with pairs that cross it and pairs of the same nodes that do not.
 */
struct wish {
    int64_t id, time_us;
    const char *check, *stack;
    struct strings nodes; /* empty for any; the planner finds partners */
    const char *reason;
    const char *component; /* the name of a switch or link, in place of nodes; else NULL or "" */
};
