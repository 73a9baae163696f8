#include "store/subnet.h"
#include "base/memory.h"
#include "store/query.h"

#include <stdlib.h>
#include <string.h>

static const char sql_devices[] =
    "SELECT guid, card_guid, description, lid, port, host, rail, node FROM devices ORDER BY id";
static const char sql_device_save[] =
    "INSERT OR REPLACE INTO devices (id, guid, card_guid, description, lid, port, host, rail, node)"
    " VALUES (:id, :guid, :card_guid, :description, :lid, :port, :host, :rail, :node)";

static const char sql_cables[] =
    "SELECT a, a_port, b, b_port, since_us, until_us, is_successor FROM cables ORDER BY id";
static const char sql_cable_save[] =
    "INSERT OR REPLACE INTO cables (id, a, a_port, b, b_port, since_us, until_us, is_successor)"
    " VALUES (:id, :a, :a_port, :b, :b_port, :since, :until, :is_successor)";

static const char sql_states[] = "SELECT id, rate, best, time_us, before_us"
                                 " FROM cables CROSS JOIN link_states"
                                 " WHERE cable = id AND time_us = ("
                                 "   SELECT max(time_us) FROM link_states"
                                 "   WHERE cable = id AND time_us <= :time)";
static const char sql_state_add[] =
    "INSERT OR IGNORE INTO link_states (cable, time_us, before_us, rate, best)"
    " VALUES (:cable, :time, :before, :rate, :best)";

static const char sql_sources[] = "SELECT kind, seen_us, dumps FROM fabric_sources";
static const char sql_source_save[] =
    "INSERT OR REPLACE INTO fabric_sources (kind, seen_us, dumps) VALUES (:kind, :seen, :dumps)";

/* The inner query reads only the index. With `ports` in it, SQLite would sort them all on disk. */
static const char sql_routes[] = "SELECT switch, ports"
                                 " FROM (SELECT switch, max(time_us) AS time_us"
                                 "       FROM routes"
                                 "       WHERE time_us > :after AND time_us <= :until"
                                 "       GROUP BY switch)"
                                 " CROSS JOIN routes USING (time_us, switch)";
static const char sql_route_add[] =
    "INSERT OR REPLACE INTO routes (time_us, switch, ports) VALUES (:time, :switch, :ports)";

static const char sql_guids[] = "SELECT node, name, value"
                                " FROM facts"
                                " WHERE name GLOB '*.guid'"
                                " ORDER BY seen_us";

static const char sql_set_leaf[] = "UPDATE nodes SET leaf = :leaf WHERE id = :id AND leaf <> :leaf";

static int read_devices(struct store *store, struct arena *arena, struct subnet *subnet,
                        struct pl_error *err)
{
    struct query *query = store_query(store, sql_devices);
    while (query_row(query))
        *arena_push(arena, subnet->devices, subnet->device_count) = (struct subnet_device){
            .seen = { .guid = (uint64_t)query_int(query, 0),
                      .card_guid = (uint64_t)query_int(query, 1),
                      .description = query_copy(query, 2, arena),
                      .lid = (int)query_int(query, 3),
                      .port = (int)query_int(query, 4) },
            .host = query_copy(query, 5, arena),
            .rail = query_copy(query, 6, arena),
            .node = query_int(query, 7),
        };
    return query_end(query, err);
}

/* Cables are read before devices, so that all their ends are there even if a dump is stored in
 * between. */
static int read_cables(struct store *store, struct arena *arena, struct subnet *subnet,
                       struct pl_error *err)
{
    struct query *query = store_query(store, sql_cables);
    while (query_row(query))
        *arena_push(arena, subnet->cables, subnet->cable_count) = (struct subnet_cable){
            .ends = { { (int32_t)query_int(query, 0) - 1, (int)query_int(query, 1) },
                      { (int32_t)query_int(query, 2) - 1, (int)query_int(query, 3) } },
            .since_us = query_int(query, 4),
            .until_us = query_int(query, 5),
            .is_successor = query_int(query, 6),
            .state = { .rate = "", .best = "" },
        };
    return query_end(query, err);
}

static int read_states(struct store *store, int64_t time_us, struct arena *arena,
                       struct subnet *subnet, struct pl_error *err)
{
    struct query *query = query_with(store, sql_states, ":time", time_us ? time_us : INT64_MAX);
    const char *last = ""; /* most rates are the same, and can share their memory */
    while (query_row(query) && (size_t)query_int(query, 0) <= subnet->cable_count) {
        last = same(last, query_text(query, 2)) ? last : query_copy(query, 2, arena);
        subnet->cables[query_int(query, 0) - 1].state = (struct link_state){
            .rate = same(last, query_text(query, 1)) ? last : query_copy(query, 1, arena),
            .best = last,
            .since_us = query_int(query, 3),
            .before_us = query_int(query, 4),
        };
    }
    return query_end(query, err);
}

int store_subnet(struct store *store, int64_t states_us, struct arena *arena, struct subnet *subnet,
                 struct pl_error *err)
{
    *subnet = (struct subnet){ 0 };
    struct query *query = store_query(store, sql_sources);
    while (query_row(query)) {
        int kind = query_enum(query, 0, dump_kind_names, DUMP_KINDS);
        subnet->seen_us[kind] = query_int(query, 1);
        subnet->dumps[kind] = query_int(query, 2);
    }
    if (query_end(query, err) < 0 || read_cables(store, arena, subnet, err) < 0 ||
        read_devices(store, arena, subnet, err) < 0)
        return -1;
    for (size_t i = 0; i < 2 * subnet->cable_count; i++)
        if ((size_t)subnet->cables[i / 2].ends[i % 2].device >= subnet->device_count)
            return pl_fail(err, "the fabric changed while it was read; try again");
    if (states_us == WITHOUT_STATES || !subnet->cable_count)
        return 0;
    return read_states(store, states_us ? MAX(states_us, subnet->cables[0].since_us) : 0, arena,
                       subnet, err);
}

static int save_device(struct store *store, size_t index, const struct subnet_device *device,
                       struct pl_error *err)
{
    struct query *query = store_query(store, sql_device_save);
    query_bind_int(query, ":id", (int64_t)index + 1);
    query_bind_int(query, ":guid", (int64_t)device->seen.guid);
    query_bind_int(query, ":card_guid", (int64_t)device->seen.card_guid);
    query_bind_name(query, ":description", device->seen.description);
    query_bind_int(query, ":lid", device->seen.lid);
    query_bind_int(query, ":port", device->seen.port);
    query_bind_name(query, ":host", device->host);
    query_bind_name(query, ":rail", device->rail);
    query_bind_id(query, ":node", device->node);
    return query_run(query, err);
}

static int save_cable(struct store *store, size_t index, const struct subnet_cable *cable,
                      struct pl_error *err)
{
    struct query *query = store_query(store, sql_cable_save);
    query_bind_int(query, ":id", (int64_t)index + 1);
    query_bind_int(query, ":a", cable->ends[0].device + 1);
    query_bind_int(query, ":a_port", cable->ends[0].port);
    query_bind_int(query, ":b", cable->ends[1].device + 1);
    query_bind_int(query, ":b_port", cable->ends[1].port);
    query_bind_int(query, ":since", cable->since_us);
    query_bind_id(query, ":until", cable->until_us);
    query_bind_int(query, ":is_successor", cable->is_successor);
    if (query_run(query, err) < 0)
        return -1;
    query = store_query(store, sql_state_add);
    query_bind_int(query, ":cable", (int64_t)index + 1);
    query_bind_int(query, ":time", cable->state.since_us);
    query_bind_int(query, ":before", cable->state.before_us);
    query_bind_name(query, ":rate", cable->state.rate);
    query_bind_name(query, ":best", cable->state.best);
    return query_run(query, err);
}

int store_subnet_save(struct store *store, const struct subnet *subnet, struct pl_error *err)
{
    for (size_t i = 0; i < subnet->device_count; i++)
        if (subnet->devices[i].is_dirty && save_device(store, i, &subnet->devices[i], err) < 0)
            return -1;
    for (size_t i = 0; i < subnet->cable_count; i++)
        if (subnet->cables[i].is_dirty && save_cable(store, i, &subnet->cables[i], err) < 0)
            return -1;
    for (int kind = 0; kind < DUMP_KINDS; kind++) {
        struct query *query = store_query(store, sql_source_save);
        query_bind_text(query, ":kind", dump_kind_names[kind]);
        query_bind_int(query, ":seen", subnet->seen_us[kind]);
        query_bind_int(query, ":dumps", subnet->dumps[kind]);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

int store_routes(struct store *store, int64_t after_us, int64_t until_us, struct arena *arena,
                 struct wiring *wiring, struct pl_error *err)
{
    struct query *query = store_query(store, sql_routes);
    query_bind_int(query, ":after", after_us);
    query_bind_int(query, ":until", until_us);
    while (query_row(query)) {
        size_t index = (size_t)query_int(query, 0) - 1, size;
        const void *ports = query_blob(query, 1, &size);
        if (index >= wiring->device_count || !wiring->devices[index].guid)
            continue;
        wiring->devices[index].routes = size ? arena_copy(arena, ports, size, 1) : NULL;
        wiring->devices[index].route_count = size;
    }
    return query_end(query, err);
}

int store_routes_add(struct store *store, const struct wiring *wiring, struct components switches,
                     int64_t time_us, struct pl_error *err)
{
    for (size_t i = 0; i < switches.count; i++) {
        const struct device *device = &wiring->devices[switches.items[i]];
        struct query *query = store_query(store, sql_route_add);
        query_bind_int(query, ":time", time_us);
        query_bind_int(query, ":switch", switches.items[i] + 1);
        if (device->routes)
            query_bind_blob(query, ":ports", device->routes, device->route_count);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

/* sysfs spells it "e09d:7303:007a:4bd8". */
static uint64_t guid_of(const char *value)
{
    char digits[20];
    size_t count = 0;
    for (; *value && count < sizeof digits - 1; value++)
        if (*value != ':')
            digits[count++] = *value;
    digits[count] = '\0';
    return strtoull(digits, NULL, 16);
}

int store_guid_owners(struct store *store, struct arena *arena, struct guid_owner **owners,
                      size_t *count, struct pl_error *err)
{
    *owners = NULL;
    *count = 0;
    struct query *query = store_query(store, sql_guids);
    while (query_row(query)) {
        const char *name = query_text(query, 1);
        if (query_int(query, 0))
            *arena_push(arena, *owners, *count) =
                (struct guid_owner){ .guid = guid_of(query_text(query, 2)),
                                     .node = query_int(query, 0),
                                     .rail = arena_strndup(arena, name,
                                                           strlen(name) - strlen(".guid")) };
    }
    return query_end(query, err);
}

int store_leaves_set(struct store *store, const struct fabric *fabric,
                     const struct cluster *cluster, struct pl_error *err)
{
    for (int32_t i = 0; (size_t)i < cluster->count; i++) {
        int32_t leaf = fabric_leaf(fabric, i, "");
        struct query *query = store_query(store, sql_set_leaf);
        query_bind_int(query, ":id", cluster->nodes[i].id);
        query_bind_name(query, ":leaf",
                        leaf == NO_COMPONENT ? "" : fabric_component(fabric, leaf)->name);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}
