#include "store/silences.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "store/query.h"
#include <inttypes.h>

static const char sql_silence_add[] = "INSERT INTO silences (nodes, since, until, who, reason)"
                                      " VALUES (:nodes, :since, :until, :who, :reason)";

static const char sql_silence_clear[] = "UPDATE silences"
                                        " SET cleared = :now, cleared_by = :who"
                                        " WHERE id = :id AND cleared IS NULL AND until > :now";

static const char sql_silences[] = "SELECT id, since, until, nodes, who, reason"
                                   " FROM silences"
                                   " WHERE cleared IS NULL AND until > :now"
                                   " ORDER BY id";

static const char sql_silences_then[] = "SELECT id, since, until, nodes, who, reason"
                                        " FROM silences"
                                        " WHERE since <= :now AND coalesce(cleared, until) > :now";

static const char sql_measured_nodes[] = "SELECT name"
                                         " FROM nodes"
                                         " WHERE state != 'unlisted' AND NOT retired";

int store_silence_add(struct store *store, struct silence *silence, struct pl_error *err)
{
    struct query *query = store_query(store, sql_silence_add);
    query_bind_name(query, ":nodes", silence->nodes);
    query_bind_int(query, ":since", silence->since_us);
    query_bind_int(query, ":until", silence->until_us);
    query_bind_name(query, ":who", silence->who);
    query_bind_name(query, ":reason", silence->reason);
    return query_insert(query, &silence->id, err);
}

int store_silence_clear(struct store *store, int64_t id, const char *who, int64_t now_us,
                        struct pl_error *err)
{
    struct query *query = store_query(store, sql_silence_clear);
    query_bind_int(query, ":id", id);
    query_bind_name(query, ":who", who);
    query_bind_int(query, ":now", now_us);
    int cleared = query_count_changes(query, err);
    if (cleared == 0)
        return pl_missing(err, "no silence %" PRId64 " is in force", id);
    return cleared < 0 ? -1 : 0;
}

static int read_silences(struct store *store, const char *sql, int64_t now_us, struct arena *arena,
                         struct silence **silences, size_t *count, struct pl_error *err)
{
    *silences = NULL;
    *count = 0;
    struct query *query = query_with(store, sql, ":now", now_us);
    while (query_row(query))
        *arena_push(arena, *silences, *count) = (struct silence){
            .id = query_int(query, 0),
            .since_us = query_int(query, 1),
            .until_us = query_int(query, 2),
            .nodes = query_copy(query, 3, arena),
            .who = query_copy(query, 4, arena),
            .reason = query_copy(query, 5, arena),
        };
    return query_end(query, err);
}

int store_silences(struct store *store, int64_t now_us, struct arena *arena,
                   struct silence **silences, size_t *count, struct pl_error *err)
{
    return read_silences(store, sql_silences, now_us, arena, silences, count, err);
}

/* What the silences in force cover between them. */
struct silence_cover {
    bool everything;
    struct map *nodes; /* a set */
    struct strings measured;
};

static int load_cover(struct store *store, const char *sql, int64_t now_us, struct arena *arena,
                      struct silence_cover *cover, struct pl_error *err)
{
    struct silence *silences;
    size_t count;
    if (read_silences(store, sql, now_us, arena, &silences, &count, err) < 0)
        return -1;
    if (count == 0)
        return 0;
    for (size_t i = 0; i < count; i++) {
        struct strings names = { 0 };
        if (is_empty(silences[i].nodes))
            cover->everything = true;
        else if (hostlist_expand(silences[i].nodes, arena, &names, err) < 0)
            return -1;
        for (size_t n = 0; n < names.count; n++)
            map_slot_name(cover->nodes, names.items[n]);
    }
    return query_strings(store_query(store, sql_measured_nodes), arena, &cover->measured, err);
}

static bool covers(const struct silence_cover *cover, const struct incident *incident)
{
    const struct strings *nodes = incident->nodes.count ? &incident->nodes : &cover->measured;
    if (cover->everything)
        return true;
    for (size_t i = 0; i < nodes->count; i++)
        if (!map_find_name(cover->nodes, nodes->items[i]))
            return false;
    return nodes->count > 0;
}

static int apply_silences(struct store *store, const char *sql, int64_t now_us,
                          struct incident *incidents, size_t count, struct pl_error *err)
{
    struct arena *scratch = arena_create();
    struct silence_cover cover = { .nodes = map_create(1) };
    int result = load_cover(store, sql, now_us, scratch, &cover, err);
    for (size_t i = 0; result == 0 && i < count; i++)
        incidents[i].silenced = covers(&cover, &incidents[i]);
    map_destroy(cover.nodes);
    arena_destroy(scratch);
    return result;
}

int store_silences_apply(struct store *store, int64_t now_us, struct incident *incidents,
                         size_t count, struct pl_error *err)
{
    return apply_silences(store, sql_silences, now_us, incidents, count, err);
}

int store_silences_apply_at_end(struct store *store, struct incident *incident,
                                struct pl_error *err)
{
    return apply_silences(store, sql_silences_then, incident->resolved_us, incident, 1, err);
}
