/* health.h - how plumbline itself is doing: the daemon, the cycle's steps and the channels. */
#pragma once
#include "model/status.h"
#include "store/store.h"

/* The daemon holds this lock (see store_try_lock) for as long as it runs. */
#define DAEMON_LOCK "daemon"

/* `turned_us` is its latest heartbeat, for a user who may not try that lock. */
bool daemon_is_running(const char *state_dir, int64_t turned_us, struct arena *arena);

int store_daemon_health(struct store *store, const struct config *config, struct arena *arena,
                        struct daemon_health *health, struct pl_error *err);
int store_daemon_health_set(struct store *store, const struct daemon_health *health,
                            struct pl_error *err);

/* When a cycle last turned, the daemon's or a command's, to within a minute; 0 for never. */
int store_cycle_seen(struct store *store, int64_t *seen_us, struct pl_error *err);
int store_cycle_seen_set(struct store *store, int64_t seen_us, struct pl_error *err);

/* The dashboard's address for links, ending in a slash. */
int store_dashboard_url(struct store *store, const struct config *config, struct arena *arena,
                        const char **url, struct pl_error *err);

/* A channel that was never used is healthy. */
int store_channel_health(struct store *store, const char *channel, struct arena *arena,
                         struct channel_health *health, struct pl_error *err);

/* For a channel that has just carried a test. Opens its own transaction. */
int store_channel_works(struct store *store, const char *channel, struct pl_error *err);

/* The nodes that the scheduler once listed and no longer does, but for retired ones. */
int store_vanished_nodes(struct store *store, struct arena *arena, struct strings *names,
                         struct pl_error *err);

/* How many nodes in service have come back since a time, and were last measured before it. */
int store_returned_count(struct store *store, int64_t since_us, int64_t *count,
                         struct pl_error *err);

/* Records that `part` has just failed with `text`, or (NULL) has just worked. Opens its own
 * transaction, and writes nothing while all is well. */
int store_trouble_report(struct store *store, const char *part, const char *text, int64_t now_us,
                         struct pl_error *err);

/* Opens its own transaction too. */
int store_troubles_forget(struct store *store, struct pl_error *err);

/* Oldest first. */
int store_troubles(struct store *store, struct arena *arena, struct trouble **troubles,
                   size_t *count, struct pl_error *err);
