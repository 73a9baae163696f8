/* subnet.h - all that the dumps so far have shown: every device and cable, past ones too. Nothing
 * leaves it, so an index holds for good, and is the stored id less one. */
#pragma once
#include "base/clock.h"
#include "model/dump.h"
#include "model/fabric.h"

struct subnet_device {
    struct dump_device seen;
    /* An adapter's: the host that its description names or "", and its node or 0. */
    const char *host, *rail;
    int64_t node;
    bool is_dirty; /* differs from what is stored */
};

struct link_state {
    const char *rate; /* "" while it is down */
    const char *best; /* the highest so far */
    int64_t since_us;
    int64_t before_us; /* the dump before that one, or 0 */
};

/* A cable that is down keeps its place until another takes over from it. */
struct subnet_cable {
    struct cable_end ends[2];
    int64_t since_us, until_us; /* the latter is 0 while it has its place */
    bool is_successor;          /* it took over from another */
    struct link_state state;
    bool was_down; /* before the dump in hand */
    bool is_dirty;
};

struct subnet {
    struct subnet_device *devices;
    struct subnet_cable *cables;
    size_t device_count, cable_count;
    int64_t seen_us[DUMP_KINDS]; /* the latest dump of each kind, or 0 */
    int64_t dumps[DUMP_KINDS];   /* how many there were */
};

/* A fact about a switch or a link that changed. */
struct fabric_change {
    int64_t time_us;
    enum component_kind component;
    const char *name; /* as of then */
    int64_t cable;    /* a link's, by id */
    int64_t node;     /* by id, for a node's own cable; else 0 */
    const char *fact; /* "rate", "state", "cable" or "guid" */
    const char *from, *to;
};

struct fabric_changes {
    struct fabric_change *items;
    size_t count;
};

/* The nodes under it, in the fabric after the change or else before it. */
struct components fabric_change_nodes(const struct fabric_history *history,
                                      const struct fabric_change *change);
/* "leaf1:33--spine2:17.rate" */
const char *fabric_change_fact(const struct fabric_change *change, struct arena *arena);

/* How far a counter at one end of a cable rose from one dump to the next. */
struct link_error {
    int64_t time_us, before_us;
    int64_t dump; /* counts the dumps of errors */
    int64_t cable;
    int end;
    enum port_counter counter;
    int64_t rise;
};

struct link_errors {
    struct link_error *items; /* oldest first */
    size_t count;
};

/* A counter's latest value, where that is above zero. */
struct port_count {
    int64_t cable, counter, end, value;
};

struct port_counts {
    struct port_count *items;
    size_t count;
};

/* From a probe's fact: this node calls the adapter with this GUID by this name. */
struct guid_owner {
    uint64_t guid;
    int64_t node;
    const char *rail;
};

struct label guid_label(uint64_t guid); /* "0x0000000000200000" */

static inline bool subnet_is_switch(const struct subnet *subnet, int32_t device)
{
    return subnet->devices[device].seen.port == 0;
}

/* That which took over from a cable, by their indexes. */
struct succession {
    size_t former, cable;
};

struct subnet_update {
    struct succession *successions;
    size_t succession_count;
    size_t switches_up, switches_lost; /* of those that were up, in the part that the dump covers */
};

/* Takes in a dump of cables, at its time. Subnets that it does not touch stay as they are. */
struct subnet_update subnet_take_cables(struct subnet *subnet, const struct dump *dump,
                                        struct arena *arena);

/* Takes in a dump of errors, with `counts` from the one before, which it replaces. Gives the rises
 * that no restart explains. */
struct link_errors subnet_take_errors(struct subnet *subnet, const struct dump *dump,
                                      struct port_counts *counts, struct arena *arena);

/* Takes a dump of routes into the wiring's tables, and lists the switches whose table changed.
 * Routes to adapters that are away are kept, so that a reboot changes nothing. */
struct components subnet_take_routes(const struct subnet *subnet, const struct dump *dump,
                                     struct wiring *wiring, struct arena *arena);

/* Gives adapters their nodes and rails. Of two owners of a GUID, the later counts. */
void subnet_match(struct subnet *subnet, const struct cluster *cluster,
                  const struct guid_owner *owners, size_t count, struct arena *arena);

/* The cables that have their place at a time, with the subnet's devices at their indexes. With
 * `foresee`, also those that were added later without taking over from another. */
struct wiring subnet_wiring(const struct subnet *subnet, const struct cluster *cluster,
                            int64_t time_us, bool foresee, struct arena *arena);

/* The fabric at one time, with what it was built from. */
struct snapshot {
    struct subnet subnet;
    struct wiring wiring;
    const struct fabric *fabric;
};

/* What the subnet knows of a link, or of a switch or rail; NULL if no dump has shown it. */
const struct subnet_cable *snapshot_cable(const struct snapshot *snapshot,
                                          const struct component *link);
const struct subnet_device *snapshot_device(const struct snapshot *snapshot,
                                            const struct component *component);

/* What a dump changed. A node's cable that goes and comes back is no change. */
struct fabric_changes snapshot_changes(const struct snapshot *before, const struct snapshot *after,
                                       const struct subnet_update *update, int64_t time_us,
                                       struct arena *arena);
