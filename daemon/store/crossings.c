#include "store/crossings.h"

#include "store/query.h"

static const char sql_add[] = "INSERT OR REPLACE INTO crossings (component, loaded, job, time)"
                              " VALUES (:component, :loaded, :job, :time)";

static const char sql_all[] =
    "SELECT component, loaded, time FROM crossings"
    " WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE id = job AND state = 'cancelled')";

int store_crossing_add(struct store *store, const char *component, bool loaded, int64_t job,
                       int64_t now_us, struct pl_error *err)
{
    struct query *query = store_query(store, sql_add);
    query_bind_name(query, ":component", component);
    query_bind_int(query, ":loaded", loaded);
    query_bind_int(query, ":job", job);
    query_bind_int(query, ":time", now_us);
    return query_run(query, err);
}

int store_crossings(struct store *store, const struct fabric *fabric,
                    struct last_crossing *crossings, struct pl_error *err)
{
    struct query *query = store_query(store, sql_all);
    while (query_row(query)) {
        int32_t index = fabric_find(fabric, COMPONENT_LINK, query_text(query, 0));
        if (index == NO_COMPONENT)
            index = fabric_find(fabric, COMPONENT_SWITCH, query_text(query, 0));
        if (index != NO_COMPONENT)
            *(query_int(query, 1) ? &crossings[index].loaded_us : &crossings[index].crossed_us) =
                query_int(query, 2);
    }
    return query_end(query, err);
}
