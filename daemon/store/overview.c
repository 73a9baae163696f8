#include "store/overview.h"
#include "base/memory.h"
#include "model/incident.h"
#include "store/query.h"

static const char sql_jobs[] = "SELECT sum(state != 'running'), sum(state = 'running')"
                               " FROM jobs"
                               " WHERE finished IS NULL";

static const char sql_counts[] = "SELECT severity, sum(state = 'open'), sum(state = 'suspect')"
                                 " FROM incidents"
                                 " WHERE state IN ('open', 'suspect')"
                                 " GROUP BY severity";

static const char sql_worst[] = "SELECT id, summary"
                                " FROM incidents"
                                " WHERE state = 'open' AND severity != 'info'"
                                " ORDER BY severity = 'critical' DESC, id DESC"
                                " LIMIT :limit";

int store_overview(struct store *store, struct arena *arena, struct overview *overview,
                   struct pl_error *err)
{
    *overview = (struct overview){ 0 };
    struct query *query = store_query(store, sql_jobs);
    if (query_row(query)) {
        overview->queued_jobs = query_int(query, 0);
        overview->running_jobs = query_int(query, 1);
    }
    if (query_end(query, err) < 0)
        return -1;

    query = store_query(store, sql_counts);
    while (query_row(query)) {
        int severity = query_enum(query, 0, severity_names, COUNT_OF(severity_names));
        overview->open[severity] = query_int(query, 1);
        overview->suspects += query_int(query, 2);
    }
    if (query_end(query, err) < 0)
        return -1;

    query = store_query(store, sql_worst);
    query_bind_int(query, ":limit", COUNT_OF(overview->worst));
    for (; query_row(query); overview->worst_count++) {
        overview->worst[overview->worst_count].id = query_int(query, 0);
        overview->worst[overview->worst_count].summary = query_copy(query, 1, arena);
    }
    return query_end(query, err);
}
