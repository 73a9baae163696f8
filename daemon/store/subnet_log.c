/* subnet_log.c - what happened to the fabric: errors, changes, defects, and the dumps that showed
 * them. */
#include "base/memory.h"
#include "store/query.h"
#include "store/subnet.h"
#include <inttypes.h>

static const char sql_counts[] = "SELECT cable, counter, side, value FROM port_counts";
static const char sql_counts_clear[] = "DELETE FROM port_counts";
static const char sql_count_add[] =
    "INSERT OR REPLACE INTO port_counts (cable, counter, side, value)"
    " VALUES (:cable, :counter, :side, :value)";

static const char sql_errors[] = "SELECT time_us, before_us, dump, cable, side, counter, rise"
                                 " FROM link_errors"
                                 " WHERE time_us BETWEEN :since AND :until"
                                 " ORDER BY time_us";
static const char sql_error_add[] =
    "INSERT OR REPLACE INTO link_errors (time_us, before_us, dump, cable, side, counter, rise)"
    " VALUES (:time, :before, :dump, :cable, :side, :counter, :rise)";

static const char sql_changes[] =
    "SELECT time_us, component, name, cable, node, fact, old_value, new_value"
    " FROM fabric_changes"
    " WHERE time_us BETWEEN :since AND :until"
    " ORDER BY time_us";
static const char sql_change_add[] =
    "INSERT OR REPLACE INTO fabric_changes"
    "   (time_us, component, name, cable, node, fact, old_value, new_value)"
    " VALUES (:time, :component, :name, :cable, :node, :fact, :from, :to)";

static const char sql_defects[] =
    "SELECT id, component, name, cable, node, kind, value, former, last_good_us, since_us,"
    "       until_us, severity, imported, a, a_guid, a_port, b, b_guid, b_port"
    " FROM defects"
    " WHERE since_us <= :until AND coalesce(until_us >= :since, 1)"
    " ORDER BY since_us, id";
static const char sql_defect_save[] =
    "INSERT OR REPLACE INTO defects"
    "   (id, component, name, cable, node, kind, value, former, last_good_us, since_us, until_us,"
    "    severity, imported, a, a_guid, a_port, b, b_guid, b_port)"
    " VALUES (:id, :component, :name, :cable, :node, :kind, :value, :former, :last_good, :since,"
    "         :until, :severity, :imported, :a, :a_guid, :a_port, :b, :b_guid, :b_port)";

static const char sql_stamps[] = "SELECT graph, defects FROM fabric_stamps";
static const char sql_touch[] =
    "UPDATE fabric_stamps SET graph = graph + :graph, defects = defects + :defects";

static const char sql_dump_add[] =
    "INSERT OR REPLACE INTO dumps (time_us, kind, import) VALUES (:time, :kind, :import)";
static const char sql_dumps_of_import[] =
    "SELECT count(*), min(time_us),"
    "       (SELECT count(*) FROM dumps WHERE import <> :import AND time_us >="
    "          (SELECT min(time_us) FROM dumps WHERE import = :import))"
    " FROM dumps"
    " WHERE import = :import";

/* Ids stay without gaps, since they rise with time. */
static const char *const sql_rewind[] = {
    "DELETE FROM link_states WHERE time_us >= :time",
    "DELETE FROM link_errors WHERE time_us >= :time",
    "DELETE FROM fabric_changes WHERE time_us >= :time",
    "DELETE FROM routes WHERE time_us >= :time",
    "DELETE FROM defects WHERE since_us >= :time",
    "UPDATE defects SET until_us = NULL WHERE until_us >= :time",
    "DELETE FROM cables WHERE since_us >= :time",
    "UPDATE cables SET until_us = NULL WHERE until_us >= :time",
    "DELETE FROM dumps WHERE time_us >= :time",
    "DELETE FROM port_counts"
    " WHERE cable > (SELECT count(*) FROM cables)"
    "    OR (SELECT seen_us FROM fabric_sources WHERE kind = 'errors') >= :time",
    "UPDATE fabric_sources"
    " SET seen_us = coalesce((SELECT max(time_us) FROM dumps"
    "                         WHERE dumps.kind = fabric_sources.kind AND kind <> 'errors'), 0)"
    " WHERE seen_us >= :time",
};

int store_port_counts(struct store *store, struct arena *arena, struct port_counts *counts,
                      struct pl_error *err)
{
    *counts = (struct port_counts){ 0 };
    struct query *query = store_query(store, sql_counts);
    while (query_row(query))
        *arena_push(arena, counts->items, counts->count) =
            (struct port_count){ .cable = query_int(query, 0),
                                 .counter = query_enum(query, 1, port_counter_names, PORT_COUNTERS),
                                 .end = query_int(query, 2),
                                 .value = query_int(query, 3) };
    return query_end(query, err);
}

int store_port_counts_set(struct store *store, const struct port_counts *counts,
                          struct pl_error *err)
{
    int result = query_run(store_query(store, sql_counts_clear), err);
    for (size_t i = 0; result == 0 && i < counts->count; i++) {
        struct query *query = store_query(store, sql_count_add);
        query_bind_int(query, ":cable", counts->items[i].cable);
        query_bind_text(query, ":counter", port_counter_names[counts->items[i].counter]);
        query_bind_int(query, ":side", counts->items[i].end);
        query_bind_int(query, ":value", counts->items[i].value);
        result = query_run(query, err);
    }
    return result;
}

int store_link_errors(struct store *store, int64_t since_us, int64_t until_us, struct arena *arena,
                      struct link_errors *errors, struct pl_error *err)
{
    *errors = (struct link_errors){ 0 };
    struct query *query = query_period(store, sql_errors, since_us, until_us);
    while (query_row(query))
        *arena_push(arena, errors->items, errors->count) = (struct link_error){
            .time_us = query_int(query, 0),
            .before_us = query_int(query, 1),
            .dump = query_int(query, 2),
            .cable = query_int(query, 3),
            .end = (int)query_int(query, 4),
            .counter = query_enum(query, 5, port_counter_names, PORT_COUNTERS),
            .rise = query_int(query, 6),
        };
    return query_end(query, err);
}

int store_link_errors_add(struct store *store, const struct link_errors *errors,
                          struct pl_error *err)
{
    for (size_t i = 0; i < errors->count; i++) {
        const struct link_error *error = &errors->items[i];
        struct query *query = store_query(store, sql_error_add);
        query_bind_int(query, ":time", error->time_us);
        query_bind_int(query, ":before", error->before_us);
        query_bind_int(query, ":dump", error->dump);
        query_bind_int(query, ":cable", error->cable);
        query_bind_int(query, ":side", error->end);
        query_bind_text(query, ":counter", port_counter_names[error->counter]);
        query_bind_int(query, ":rise", error->rise);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

int store_fabric_changes(struct store *store, int64_t since_us, int64_t until_us,
                         struct arena *arena, struct fabric_changes *changes, struct pl_error *err)
{
    *changes = (struct fabric_changes){ 0 };
    struct query *query = query_period(store, sql_changes, since_us, until_us);
    while (query_row(query))
        *arena_push(arena, changes->items, changes->count) = (struct fabric_change){
            .time_us = query_int(query, 0),
            .component = query_enum(query, 1, component_kind_names, COUNT_OF(component_kind_names)),
            .name = query_copy(query, 2, arena),
            .cable = query_int(query, 3),
            .node = query_int(query, 4),
            .fact = query_copy(query, 5, arena),
            .from = query_copy(query, 6, arena),
            .to = query_copy(query, 7, arena),
        };
    return query_end(query, err);
}

int store_fabric_changes_add(struct store *store, const struct fabric_changes *changes,
                             struct pl_error *err)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct fabric_change *change = &changes->items[i];
        struct query *query = store_query(store, sql_change_add);
        query_bind_int(query, ":time", change->time_us);
        query_bind_text(query, ":component", component_kind_names[change->component]);
        query_bind_text(query, ":name", change->name);
        query_bind_id(query, ":cable", change->cable);
        query_bind_id(query, ":node", change->node);
        query_bind_text(query, ":fact", change->fact);
        query_bind_text(query, ":from", change->from);
        query_bind_text(query, ":to", change->to);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

static struct defect_end read_end(struct query *query, int column, struct arena *arena)
{
    return (struct defect_end){ .device = query_copy(query, column, arena),
                                .guid = (uint64_t)query_int(query, column + 1),
                                .port = (int)query_int(query, column + 2) };
}

int store_defects(struct store *store, int64_t since_us, int64_t until_us, struct arena *arena,
                  struct defects *defects, struct pl_error *err)
{
    *defects = (struct defects){ 0 };
    struct query *query = query_period(store, sql_defects, since_us, until_us);
    while (query_row(query))
        *arena_push(arena, defects->items, defects->count) = (struct defect){
            .id = query_int(query, 0),
            .component = query_enum(query, 1, component_kind_names, COUNT_OF(component_kind_names)),
            .name = query_copy(query, 2, arena),
            .cable = query_int(query, 3),
            .node = query_int(query, 4),
            .kind = query_enum(query, 5, defect_kind_names, COUNT_OF(defect_kind_names)),
            .value = query_copy(query, 6, arena),
            .former = query_copy(query, 7, arena),
            .last_good_us = query_int(query, 8),
            .since_us = query_int(query, 9),
            .until_us = query_int(query, 10),
            .severity = query_enum(query, 11, severity_names, COUNT_OF(severity_names)),
            .imported = query_int(query, 12),
            .ends = { read_end(query, 13, arena), read_end(query, 16, arena) },
        };
    return query_end(query, err);
}

int store_defects_save(struct store *store, const struct defects *defects, struct pl_error *err)
{
    for (size_t i = 0; i < defects->count; i++) {
        const struct defect *defect = &defects->items[i];
        struct query *query = store_query(store, sql_defect_save);
        query_bind_id(query, ":id", defect->id);
        query_bind_text(query, ":component", component_kind_names[defect->component]);
        query_bind_text(query, ":name", defect->name);
        query_bind_id(query, ":cable", defect->cable);
        query_bind_id(query, ":node", defect->node);
        query_bind_text(query, ":kind", defect_kind_names[defect->kind]);
        query_bind_name(query, ":value", defect->value);
        query_bind_name(query, ":former", defect->former);
        query_bind_int(query, ":last_good", defect->last_good_us);
        query_bind_int(query, ":since", defect->since_us);
        query_bind_id(query, ":until", defect->until_us);
        query_bind_text(query, ":severity", severity_names[defect->severity]);
        query_bind_int(query, ":imported", defect->imported);
        query_bind_name(query, ":a", defect->ends[0].device);
        query_bind_int(query, ":a_guid", (int64_t)defect->ends[0].guid);
        query_bind_int(query, ":a_port", defect->ends[0].port);
        query_bind_name(query, ":b", defect->ends[1].device);
        query_bind_int(query, ":b_guid", (int64_t)defect->ends[1].guid);
        query_bind_int(query, ":b_port", defect->ends[1].port);
        if (query_run(query, err) < 0)
            return -1;
    }
    return defects->count ? store_fabric_touch(store, (struct fabric_stamps){ .defects = 1 }, err)
                          : 0;
}

int store_fabric_stamps(struct store *store, struct fabric_stamps *stamps, struct pl_error *err)
{
    *stamps = (struct fabric_stamps){ 0 };
    struct query *query = store_query(store, sql_stamps);
    if (query_row(query))
        *stamps = (struct fabric_stamps){ query_int(query, 0), query_int(query, 1) };
    return query_end(query, err);
}

int store_fabric_touch(struct store *store, struct fabric_stamps rise, struct pl_error *err)
{
    struct query *query = store_query(store, sql_touch);
    query_bind_int(query, ":graph", rise.graph);
    query_bind_int(query, ":defects", rise.defects);
    return query_run(query, err);
}

int store_dump_add(struct store *store, enum dump_kind kind, int64_t time_us, int64_t import,
                   struct pl_error *err)
{
    struct query *query = store_query(store, sql_dump_add);
    query_bind_int(query, ":time", time_us);
    query_bind_text(query, ":kind", dump_kind_names[kind]);
    query_bind_int(query, ":import", import);
    return query_run(query, err);
}

int store_dumps_remove(struct store *store, int64_t import, bool dry_run, struct pl_error *err)
{
    struct query *query = query_with(store, sql_dumps_of_import, ":import", import);
    query_row(query);
    int64_t count = query_int(query, 0), first_us = query_int(query, 1),
            later = query_int(query, 2);
    if (query_end(query, err) < 0)
        return -1;
    if (later)
        return pl_refuse(err,
                         "import %" PRId64 " has dumps of the fabric that later ones build on; "
                         "undo those first, or import a new dump to correct it",
                         import);
    if (!count || dry_run)
        return (int)count;
    if (store_run_each(store, sql_rewind, COUNT_OF(sql_rewind), ":time", first_us, err) < 0)
        return -1;
    return store_fabric_touch(store, (struct fabric_stamps){ 1, 1 }, err) < 0 ? -1 : (int)count;
}
