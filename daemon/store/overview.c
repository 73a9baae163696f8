#include "store/overview.h"
#include "base/memory.h"
#include "model/incident.h"
#include "store/incidents.h"
#include "store/query.h"
#include <string.h>

static const char sql_jobs[] = "SELECT sum(state != 'running'), sum(state = 'running')"
                               " FROM jobs"
                               " WHERE finished IS NULL";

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

    struct incident_counts counts;
    if (store_incident_counts(store, &counts, err) < 0)
        return -1;
    memcpy(overview->open, counts.open, sizeof overview->open);
    overview->suspects = counts.suspects;

    query = query_with(store, sql_worst, ":limit", COUNT_OF(overview->worst));
    for (; query_row(query); overview->worst_count++) {
        overview->worst[overview->worst_count].id = query_int(query, 0);
        overview->worst[overview->worst_count].summary = query_copy(query, 1, arena);
    }
    return query_end(query, err);
}
