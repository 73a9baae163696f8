#include "store/requests.h"
#include "base/memory.h"
#include "store/jobs.h"
#include "store/query.h"
#include <inttypes.h>

static const char sql_add[] =
    "INSERT INTO requests (purpose, who, time, deadline, checks, nodes, partners, stack,"
    "                      reservation, against, all_pairs, resume)"
    " VALUES (:purpose, :who, :time, :deadline, :checks, :nodes, :partners, :stack,"
    "         :reservation, :against, :all_pairs, :resume)";

int store_request_add(struct store *store, struct request *request, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct query *query = store_query(store, sql_add);
    query_bind_text(query, ":purpose", job_purpose_names[request->purpose]);
    query_bind_name(query, ":who", request->who);
    query_bind_int(query, ":time", request->time_us);
    query_bind_int(query, ":deadline", request->deadline_us);
    query_bind_name(query, ":checks", strings_join(&request->checks, "\n", arena));
    query_bind_name(query, ":nodes", strings_join(&request->nodes, "\n", arena));
    query_bind_name(query, ":partners", strings_join(&request->partners, "\n", arena));
    query_bind_text(query, ":stack", request->stack);
    query_bind_text(query, ":reservation", request->reservation);
    query_bind_id(query, ":against", request->against_us);
    query_bind_int(query, ":all_pairs", request->all_pairs);
    query_bind_int(query, ":resume", request->resume);
    arena_destroy(arena);
    return query_insert(query, &request->id, err);
}

static const char sql_update[] = "UPDATE requests"
                                 " SET round = :round, ended = :ended, result = :result"
                                 " WHERE id = :id";

int store_request_update(struct store *store, const struct request *request, struct pl_error *err)
{
    struct query *query = store_query(store, sql_update);
    query_bind_int(query, ":id", request->id);
    query_bind_int(query, ":round", request->round);
    query_bind_id(query, ":ended", request->ended_us);
    query_bind_text(query, ":result", request->result);
    return query_run(query, err);
}

static const char sql_stop[] = "UPDATE requests SET stopped = :why"
                               " WHERE id = :id AND stopped IS NULL AND result IS NULL";

int store_request_stop(struct store *store, int64_t id, const char *why, int64_t now_us,
                       struct pl_error *err)
{
    struct query *query = store_query(store, sql_stop);
    query_bind_int(query, ":id", id);
    query_bind_text(query, ":why", why);
    if (query_run(query, err) < 0)
        return -1;
    struct arena *arena = arena_create();
    struct jobs jobs = { 0 };
    int result = store_jobs_of_request(store, id, arena, &jobs, err);
    for (size_t j = 0; j < jobs.count && result >= 0; j++)
        result = store_job_cancel(store, jobs.items[j].id, why, now_us, err);
    arena_destroy(arena);
    return result < 0 ? -1 : 0;
}

#define SELECT_REQUESTS                                                             \
    "SELECT id, purpose, who, time, deadline, checks, nodes, partners, stack,"      \
    "       reservation, against, all_pairs, round, stopped, ended, result, resume" \
    " FROM requests"

static int read_requests(struct query *query, struct arena *arena, struct requests *requests,
                         struct pl_error *err)
{
    *requests = (struct requests){ 0 };
    while (query_row(query))
        *arena_push(arena, requests->items, requests->count) = (struct request){
            .id = query_int(query, 0),
            .purpose = query_enum(query, 1, job_purpose_names, COUNT_OF(job_purpose_names)),
            .who = query_copy(query, 2, arena),
            .time_us = query_int(query, 3),
            .deadline_us = query_int(query, 4),
            .checks = strings_split(query_text(query, 5), "\n", arena),
            .nodes = strings_split(query_text(query, 6), "\n", arena),
            .partners = strings_split(query_text(query, 7), "\n", arena),
            .stack = query_copy(query, 8, arena),
            .reservation = query_copy(query, 9, arena),
            .against_us = query_int(query, 10),
            .all_pairs = query_int(query, 11),
            .round = (int)query_int(query, 12),
            .stopped = query_copy(query, 13, arena),
            .ended_us = query_int(query, 14),
            .result = query_copy(query, 15, arena),
            .resume = query_int(query, 16),
        };
    return query_end(query, err);
}

static const char sql_one[] = SELECT_REQUESTS " WHERE id = :id";

int store_request(struct store *store, int64_t id, struct arena *arena, struct request *request,
                  struct pl_error *err)
{
    struct query *query = query_with(store, sql_one, ":id", id);
    struct requests found;
    if (read_requests(query, arena, &found, err) < 0)
        return -1;
    if (found.count == 0)
        return pl_missing(err, "there is no request %" PRId64, id);
    *request = found.items[0];
    return 0;
}

static const char sql_open[] = SELECT_REQUESTS " WHERE ended IS NULL ORDER BY id";

int store_requests_open(struct store *store, struct arena *arena, struct requests *requests,
                        struct pl_error *err)
{
    return read_requests(store_query(store, sql_open), arena, requests, err);
}

static const char sql_before[] = SELECT_REQUESTS " WHERE id < :id ORDER BY id DESC LIMIT :limit";

int store_requests_before(struct store *store, int64_t id, size_t limit, struct arena *arena,
                          struct requests *requests, struct pl_error *err)
{
    struct query *query = store_query(store, sql_before);
    query_bind_int(query, ":id", id);
    query_bind_int(query, ":limit", (int64_t)limit);
    return read_requests(query, arena, requests, err);
}
