#include "base/memory.h"
#include "store/query.h"
#include "store/subnet.h"

static const char sql_topologies[] = "SELECT time_us, text FROM topologies ORDER BY time_us";
static const char sql_topology_add[] =
    "INSERT OR REPLACE INTO topologies (time_us, text) VALUES (:time, :text)";
static const char sql_renamed[] = "SELECT node FROM former_names"
                                  " WHERE name = :name"
                                  " ORDER BY until_us DESC";
static const char sql_route_times[] = "SELECT DISTINCT time_us FROM routes ORDER BY time_us";

struct edition {
    int64_t since_us;
    const char *text;
};

struct editions {
    struct edition *items;
    size_t count;
};

struct sources {
    struct store *store;
    const struct cluster *cluster;
    struct arena *arena;
    struct subnet subnet;
    struct editions topologies;
    int64_t *route_times;
    size_t route_count;
};

static int read_editions(struct store *store, struct arena *arena, struct editions *editions,
                         struct pl_error *err)
{
    *editions = (struct editions){ 0 };
    struct query *query = store_query(store, sql_topologies);
    while (query_row(query))
        *arena_push(arena, editions->items, editions->count) =
            (struct edition){ query_int(query, 0), query_copy(query, 1, arena) };
    return query_end(query, err);
}

static bool add_edition(struct editions *editions, const struct topology *topology,
                        struct arena *arena)
{
    struct edition last =
        editions->count ? editions->items[editions->count - 1] : (struct edition){ 0 };
    const char *text = topology_print(topology, arena);
    if (!topology->count || same(text, last.text))
        return false;
    *arena_push(arena, editions->items, editions->count) =
        (struct edition){ MAX(topology->since_us, last.since_us + 1), text };
    return true;
}

int store_topology_add(struct store *store, const struct topology *topology, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct editions editions;
    int result = read_editions(store, arena, &editions, err);
    if (result == 0 && add_edition(&editions, topology, arena)) {
        struct query *query = store_query(store, sql_topology_add);
        query_bind_int(query, ":time", editions.items[editions.count - 1].since_us);
        query_bind_text(query, ":text", editions.items[editions.count - 1].text);
        result = query_run(query, err) < 0
                     ? -1
                     : store_fabric_touch(store, (struct fabric_stamps){ .graph = 1 }, err);
    }
    arena_destroy(arena);
    return result;
}

static int read_sources(struct sources *sources, const struct config *config, int64_t states_us,
                        struct pl_error *err)
{
    struct arena *arena = sources->arena;
    if (store_subnet(sources->store, states_us, arena, &sources->subnet, err) < 0 ||
        read_editions(sources->store, arena, &sources->topologies, err) < 0)
        return -1;
    add_edition(&sources->topologies, &config->cluster.topology, arena);
    struct query *query = store_query(sources->store, sql_route_times);
    while (query_row(query))
        *arena_push(arena, sources->route_times, sources->route_count) = query_int(query, 0);
    return query_end(query, err);
}

static int follow_renames(const struct sources *sources, struct strings *names,
                          struct pl_error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        if (cluster_node_named(sources->cluster, names->items[i]))
            continue;
        struct query *query = store_query(sources->store, sql_renamed);
        query_bind_text(query, ":name", names->items[i]);
        const struct node *node =
            query_row(query) ? cluster_node(sources->cluster, query_int(query, 0)) : NULL;
        if (query_end(query, err) < 0)
            return -1;
        names->items[i] = node ? node->name : names->items[i];
    }
    return 0;
}

static int add_topology(const struct sources *sources, int64_t time_us, struct wiring *wiring,
                        struct pl_error *err)
{
    const struct editions *editions = &sources->topologies;
    size_t at = 0;
    while (at + 1 < editions->count && editions->items[at + 1].since_us <= time_us)
        at++;
    struct topology topology = { 0 };
    if (editions->count &&
        topology_parse(editions->items[at].text, sources->arena, &topology, err) < 0)
        return pl_context(err, "the stored topology");
    for (size_t i = 0; i < topology.count; i++)
        if (follow_renames(sources, &topology.switches[i].nodes, err) < 0)
            return -1;
    wiring_add_topology(wiring, &topology, sources->cluster, sources->arena);
    topology = topology_of_cluster(sources->cluster, sources->arena);
    wiring_add_topology(wiring, &topology, sources->cluster, sources->arena);
    return 0;
}

/* The first routes, like the first cables, also cover earlier times. */
static int64_t routes_time(const struct sources *sources, int64_t time_us)
{
    return sources->route_count ? MAX(time_us, sources->route_times[0]) : time_us;
}

static int wire(const struct sources *sources, int64_t time_us, bool foresee, struct wiring *wiring,
                struct pl_error *err)
{
    const struct subnet *subnet = &sources->subnet;
    int64_t first_us = subnet->cable_count ? subnet->cables[0].since_us : 0;
    *wiring =
        subnet_wiring(subnet, sources->cluster, MAX(time_us, first_us), foresee, sources->arena);
    if (store_routes(sources->store, 0, routes_time(sources, time_us), sources->arena, wiring,
                     err) < 0)
        return -1;
    return add_topology(sources, time_us, wiring, err);
}

int store_snapshot_at(struct store *store, const struct config *config,
                      const struct cluster *cluster, int64_t time_us, struct arena *arena,
                      struct snapshot *snapshot, struct pl_error *err)
{
    struct sources sources = { .store = store, .cluster = cluster, .arena = arena };
    if (read_sources(&sources, config, time_us, err) < 0 ||
        wire(&sources, time_us ? time_us : INT64_MAX, false, &snapshot->wiring, err) < 0)
        return -1;
    snapshot->subnet = sources.subnet;
    snapshot->fabric = fabric_build(&snapshot->wiring, cluster, arena);
    return 0;
}

/* When the next version begins, or INT64_MAX. `*is_rewired` is false if only routes change. */
static int64_t next_change(const struct sources *sources, int64_t after_us, bool *is_rewired)
{
    int64_t rewired_us = INT64_MAX, rerouted_us = INT64_MAX;
    for (size_t i = 0; i < sources->subnet.cable_count; i++) {
        const struct subnet_cable *cable = &sources->subnet.cables[i];
        if (cable->until_us > after_us)
            rewired_us = MIN(rewired_us, cable->until_us);
    }
    for (size_t i = 1; i < sources->topologies.count; i++)
        if (sources->topologies.items[i].since_us > after_us)
            rewired_us = MIN(rewired_us, sources->topologies.items[i].since_us);
    for (size_t i = 1; i < sources->route_count; i++)
        if (sources->route_times[i] > after_us)
            rerouted_us = MIN(rerouted_us, sources->route_times[i]);
    *is_rewired = rewired_us <= rerouted_us;
    return MIN(rewired_us, rerouted_us);
}

int store_fabric_history(struct store *store, const struct config *config,
                         const struct cluster *cluster, int64_t since_us, int64_t until_us,
                         struct arena *arena, struct fabric_history *history, struct pl_error *err)
{
    struct sources sources = { .store = store, .cluster = cluster, .arena = arena };
    *history = (struct fabric_history){ 0 };
    if (read_sources(&sources, config, WITHOUT_STATES, err) < 0)
        return -1;
    const struct fabric *fabric = NULL;
    struct wiring wiring = { 0 };
    bool is_rewired = true;
    int64_t time_us = since_us, before_us = 0;
    do {
        if (is_rewired ? wire(&sources, time_us, true, &wiring, err) < 0
                       : store_routes(store, before_us, time_us, arena, &wiring, err) < 0)
            return -1;
        fabric = is_rewired ? fabric_build(&wiring, cluster, arena)
                            : fabric_reroute(fabric, wiring.devices, arena);
        *arena_push(arena, history->versions, history->count) =
            (struct fabric_version){ time_us, fabric };
        before_us = time_us;
        time_us = next_change(&sources, time_us, &is_rewired);
    } while (time_us < INT64_MAX && (!until_us || time_us <= until_us));
    return 0;
}

int store_fabric(struct store *store, const struct config *config, const struct cluster *cluster,
                 int64_t time_us, struct arena *arena, const struct fabric **fabric,
                 struct pl_error *err)
{
    struct fabric_history history;
    time_us = time_us ? time_us : INT64_MAX;
    if (store_fabric_history(store, config, cluster, time_us, time_us, arena, &history, err) < 0)
        return -1;
    *fabric = history.versions[0].fabric;
    return 0;
}
