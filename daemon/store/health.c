#include "store/health.h"
#include "base/clock.h"
#include "store/query.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* ---- The daemon */

#define MISSED_BEATS_US (2 * MINUTE_US)

static const char sql_daemon[] = "SELECT started, turned, url FROM daemon";

static const char sql_daemon_set[] = "INSERT OR REPLACE INTO daemon (id, started, turned, url)"
                                     " VALUES (1, :started, :turned, :url)";

/* The lock, unlike a heartbeat, is gone the moment that the daemon is killed. But only its owner
 * may try it. */
bool daemon_is_running(const char *state_dir, int64_t turned_us, struct arena *arena)
{
    int fd = open(arena_printf(arena, "%s/" DAEMON_LOCK ".lock", state_dir), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == EACCES && clock_unix_us() - turned_us < MISSED_BEATS_US;
    bool held = flock(fd, LOCK_SH | LOCK_NB) < 0;
    flock(fd, LOCK_UN);
    close(fd);
    return held;
}

static int read_daemon(struct store *store, struct arena *arena, struct daemon_health *health,
                       struct pl_error *err)
{
    *health = (struct daemon_health){ 0 };
    struct query *query = store_query(store, sql_daemon);
    if (query_row(query)) {
        health->started_us = query_int(query, 0);
        health->turned_us = query_int(query, 1);
        health->url = query_copy(query, 2, arena);
    }
    return query_end(query, err);
}

int store_daemon_health(struct store *store, const struct config *config, struct arena *arena,
                        struct daemon_health *health, struct pl_error *err)
{
    if (read_daemon(store, arena, health, err) < 0)
        return -1;
    health->running = daemon_is_running(config->state_dir, health->turned_us, arena);
    return 0;
}

int store_daemon_health_set(struct store *store, const struct daemon_health *health,
                            struct pl_error *err)
{
    struct query *query = store_query(store, sql_daemon_set);
    query_bind_int(query, ":started", health->started_us);
    query_bind_id(query, ":turned", health->turned_us);
    query_bind_text(query, ":url", health->url);
    return query_run(query, err);
}

static const char sql_cycle_seen[] = "SELECT value FROM notes WHERE key = 'cycle.seen'";
static const char sql_cycle_seen_set[] =
    "REPLACE INTO notes (key, value) VALUES ('cycle.seen', :seen)";

int store_cycle_seen(struct store *store, int64_t *seen_us, struct pl_error *err)
{
    return query_one_int(store_query(store, sql_cycle_seen), seen_us, err);
}

int store_cycle_seen_set(struct store *store, int64_t seen_us, struct pl_error *err)
{
    return query_run(query_with(store, sql_cycle_seen_set, ":seen", seen_us), err);
}

int store_dashboard_url(struct store *store, const struct config *config, struct arena *arena,
                        const char **url, struct pl_error *err)
{
    struct daemon_health daemon;
    if (read_daemon(store, arena, &daemon, err) < 0)
        return -1;
    const char *base = config->http.url ? config->http.url : daemon.url;
    if (!base)
        base = arena_printf(arena, "http://%s", config->http.listen);
    *url = ends_with(base, "/") ? base : arena_printf(arena, "%s/", base);
    return 0;
}

/* ---- Channels */

static const char sql_channel_health[] =
    "SELECT (SELECT count(*) FROM deliveries"
    "        WHERE channel = name AND state IN ('waiting', 'sending'))"
    "       + (SELECT count(*) FROM events WHERE id > cursor AND told IS NOT NULL),"
    "       delivered, failing_since, attempted, retry, error"
    " FROM channels"
    " WHERE name = :channel";

int store_channel_health(struct store *store, const char *channel, struct arena *arena,
                         struct channel_health *health, struct pl_error *err)
{
    *health = (struct channel_health){ 0 };
    struct query *query = store_query(store, sql_channel_health);
    query_bind_text(query, ":channel", channel);
    if (query_row(query))
        *health = (struct channel_health){
            .waiting = query_int(query, 0),
            .delivered_us = query_int(query, 1),
            .failing_since_us = query_int(query, 2),
            .attempted_us = query_int(query, 3),
            .retry_us = query_int(query, 4),
            .error = query_copy(query, 5, arena),
        };
    return query_end(query, err);
}

static const char sql_channel_works[] =
    "UPDATE channels SET failing_since = NULL, error = NULL WHERE name = :channel";

int store_channel_works(struct store *store, const char *channel, struct pl_error *err)
{
    if (store_begin(store, err) < 0)
        return -1;
    struct query *query = store_query(store, sql_channel_works);
    query_bind_text(query, ":channel", channel);
    return store_end(store, query_run(query, err), err);
}

/* ---- Nodes */

/* A node that is listed, but that our jobs cannot reach, is unlisted with a reason. */
static const char sql_vanished[] = "SELECT name FROM nodes"
                                   " WHERE state = 'unlisted' AND reason = '' AND NOT retired"
                                   "   AND id IN (SELECT node FROM arrivals)";

int store_vanished_nodes(struct store *store, struct arena *arena, struct strings *names,
                         struct pl_error *err)
{
    return query_strings(store_query(store, sql_vanished), arena, names, err);
}

static const char sql_returned[] =
    "SELECT count(*)"
    " FROM (SELECT node, max(measured) AS measured FROM visits GROUP BY node)"
    " JOIN arrivals USING (node)"
    " JOIN nodes ON id = node"
    " WHERE time >= :since AND measured BETWEEN 1 AND :since"
    "   AND state IN ('idle', 'planned', 'busy') AND NOT retired";

int store_returned_count(struct store *store, int64_t since_us, int64_t *count,
                         struct pl_error *err)
{
    return query_one_int(query_with(store, sql_returned, ":since", since_us), count, err);
}

/* ---- The cycle's troubles */

static const char sql_trouble_exists[] = "SELECT 1 FROM troubles WHERE part = :part";
static const char sql_trouble_clear[] = "DELETE FROM troubles WHERE part = :part";
static const char sql_troubles_forget[] = "DELETE FROM troubles";

static const char sql_trouble_add[] =
    "INSERT INTO troubles (part, text, since, count) VALUES (:part, :text, :now, 1)"
    " ON CONFLICT (part) DO UPDATE SET text = :text, since = min(since, :now), count = count + 1";

static const char sql_troubles[] = "SELECT part, text, since, count"
                                   " FROM troubles"
                                   " ORDER BY since, part";

int store_trouble_report(struct store *store, const char *part, const char *text, int64_t now_us,
                         struct pl_error *err)
{
    struct query *query = store_query(store, sql_trouble_exists);
    query_bind_text(query, ":part", part);
    int known = query_has_row(query, err);
    if (known < 0 || (!text && !known))
        return known;

    if (store_begin(store, err) < 0)
        return -1;
    query = store_query(store, text ? sql_trouble_add : sql_trouble_clear);
    query_bind_text(query, ":part", part);
    if (text) {
        query_bind_text(query, ":text", text);
        query_bind_int(query, ":now", now_us);
    }
    return store_end(store, query_run(query, err), err);
}

int store_troubles_forget(struct store *store, struct pl_error *err)
{
    if (store_begin(store, err) < 0)
        return -1;
    return store_end(store, query_run(store_query(store, sql_troubles_forget), err), err);
}

int store_troubles(struct store *store, struct arena *arena, struct trouble **troubles,
                   size_t *count, struct pl_error *err)
{
    *troubles = NULL;
    *count = 0;
    struct query *query = store_query(store, sql_troubles);
    while (query_row(query))
        *arena_push(arena, *troubles, *count) = (struct trouble){
            .part = query_copy(query, 0, arena),
            .text = query_copy(query, 1, arena),
            .since_us = query_int(query, 2),
            .count = query_int(query, 3),
        };
    return query_end(query, err);
}
