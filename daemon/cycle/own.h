/* own.h - plumbline's own incidents: about the watcher, not the fabric. At most one is open for
 * each thing that is watched. These calls open their own transactions, and write only on a change.
 */
#pragma once
#include "launch/spool.h"
#include "model/config.h"
#include "store/store.h"

/* The values of an incident's `watch`. A step of the cycle that keeps failing goes by its name. */
#define WATCH_CHANNEL "channel"
#define WATCH_CLOCK "clock"
#define WATCH_CYCLE "cycle"
#define WATCH_DATABASE "database"
#define WATCH_DISK "disk"
#define WATCH_MISSING "missing"
#define WATCH_SPOOL "spool"
#define WATCH_STALE "stale"

/* An open incident about the whole installation, for the caller to add to. */
struct incident own_incident(const char *watch, enum severity severity, const char *summary,
                             int64_t now_us);

/* Leaves the id 0 if none is open. */
int own_incident_find(struct store *store, const char *watch, struct arena *arena,
                      struct incident *open, struct pl_error *err);

/* Opens it, or brings the open one up to date. Sets its id. */
int own_incident_raise(struct store *store, struct incident *incident, bool tell, int64_t now_us,
                       struct pl_error *err);
int own_incident_clear(struct store *store, const char *watch, bool tell, int64_t now_us,
                       struct pl_error *err);

/* How long trouble may last before it is an incident: `watch.patience`, or else in proportion to
 * how often the site measures. */
int64_t watch_patience_us(const struct config *config);

/* Raises or resolves the incident about a filesystem that is filling up. */
int watch_disk(struct store *store, const char *watch, const char *folder,
               const struct disk_room *room, int64_t now_us, struct pl_error *err);

/* An incident about a disk ends at this multiple of the level that raised it, so it cannot flap. */
#define DISK_MARGIN 1.25
