#include "store/jobs.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/random.h"
#include "store/query.h"
#include <inttypes.h>

/* With a prefix of three, it fits the 15 characters that old PBS allows a job's name. */
enum { TOKEN_DIGITS = 12 };

static void bind_nodes(struct query *query, const char *name, const struct strings *nodes)
{
    struct arena *arena = arena_create();
    query_bind_name(query, name, hostlist_compress(nodes, arena));
    arena_destroy(arena);
}

static void bind_pairs(struct query *query, const struct job_order *order)
{
    struct arena *arena = arena_create();
    query_bind_name(query, ":pairs", order_pair_list(order, arena));
    arena_destroy(arena);
}

static const char sql_add_job[] =
    "INSERT INTO jobs (token, purpose, node_group, node_count, wanted_nodes, excluded_nodes,\n"
    "                  pairing, seed, reservation, patience, expected, request, state, planned,\n"
    "                  island, pairs)\n"
    "VALUES (:token, :purpose, :group, :node_count, :nodes, :exclude,\n"
    "        :pairing, :seed, :reservation, :patience, :expected, :request, 'planned', :now,\n"
    "        :island, :pairs)";

static const char sql_add_task[] = "INSERT INTO job_tasks (job, position, check_name, stack)\n"
                                   "VALUES (:job, :position, :check, :stack)";

int store_job_add(struct store *store, const struct job_order *order, int64_t now_us, int64_t *id,
                  struct pl_error *err)
{
    char token[TOKEN_DIGITS + 1];
    if (random_token(token, sizeof token, err) < 0)
        return -1;
    struct query *query = store_query(store, sql_add_job);
    query_bind_text(query, ":token", token);
    query_bind_text(query, ":purpose", job_purpose_names[order->purpose]);
    query_bind_name(query, ":group", order->group);
    query_bind_name(query, ":island", order->island);
    query_bind_int(query, ":node_count", MAX(order->node_count, (int)order->nodes.count));
    bind_nodes(query, ":nodes", &order->nodes);
    bind_nodes(query, ":exclude", &order->exclude);
    bind_pairs(query, order);
    query_bind_text(query, ":pairing", pairing_names[order->pairing]);
    query_bind_int(query, ":seed", (int64_t)order->seed);
    query_bind_name(query, ":reservation", order->reservation);
    query_bind_int(query, ":patience", order->patience_us);
    query_bind_int(query, ":expected", order->expected_us);
    query_bind_id(query, ":request", order->request);
    query_bind_int(query, ":now", now_us);
    int64_t job;
    if (query_insert(query, &job, err) < 0)
        return -1;

    for (size_t i = 0; i < order->task_count; i++) {
        query = store_query(store, sql_add_task);
        query_bind_int(query, ":job", job);
        query_bind_int(query, ":position", (int64_t)i);
        query_bind_name(query, ":check", order->tasks[i].check);
        query_bind_name(query, ":stack", order->tasks[i].stack);
        if (query_run(query, err) < 0)
            return -1;
    }
    if (id)
        *id = job;
    return 0;
}

static const char sql_cancel_planned[] =
    "UPDATE jobs\n"
    "SET state = 'cancelled', reason = :reason, ended = :now, finished = :now, spool_bytes = 0\n"
    "WHERE id = :id AND state = 'planned'";

static const char sql_cancel_later[] = "UPDATE jobs SET cancelling = :reason\n"
                                       "WHERE id = :id AND finished IS NULL AND cancelling IS NULL";

int store_job_cancel(struct store *store, int64_t id, const char *reason, int64_t now_us,
                     struct pl_error *err)
{
    struct query *query = store_query(store, sql_cancel_planned);
    query_bind_int(query, ":id", id);
    query_bind_name(query, ":reason", reason);
    query_bind_int(query, ":now", now_us);
    if (query_run(query, err) < 0)
        return -1;
    query = store_query(store, sql_cancel_later);
    query_bind_int(query, ":id", id);
    query_bind_name(query, ":reason", reason);
    return query_run(query, err);
}

static const char sql_update_job[] =
    "UPDATE jobs\n"
    "SET state = :state, scheduler_id = :scheduler_id, reason = :reason, attempts = :attempts,\n"
    "    folder = :folder, time_limit = :time_limit, nodes = :nodes, submitted = :submitted,\n"
    "    started = :started, ended = :ended, finished = :finished, cost = :cost,\n"
    "    overdue = :overdue, spool_bytes = :spool_bytes\n"
    "WHERE id = :id AND finished IS NULL";

int store_job_update(struct store *store, const struct job *job, int64_t spool_bytes,
                     int64_t now_us, struct pl_error *err)
{
    struct query *query = store_query(store, sql_update_job);
    query_bind_int(query, ":id", job->id);
    query_bind_text(query, ":state", job_state_names[job->state]);
    query_bind_name(query, ":scheduler_id", job->scheduler_id);
    query_bind_name(query, ":reason", job->reason);
    query_bind_int(query, ":attempts", job->attempts);
    query_bind_name(query, ":folder", job->folder);
    query_bind_int(query, ":time_limit", job->time_limit_us);
    bind_nodes(query, ":nodes", &job->nodes);
    query_bind_id(query, ":submitted", job->submitted_us);
    query_bind_id(query, ":started", job->started_us);
    query_bind_id(query, ":ended", job->ended_us);
    query_bind_id(query, ":overdue", job->overdue_us);
    query_bind_int(query, ":cost", job->cost_node_us);
    if (job_is_final(job)) {
        query_bind_int(query, ":finished", now_us);
        query_bind_int(query, ":spool_bytes", spool_bytes);
    }
    return query_count_changes(query, err);
}

int store_job_save(struct store *store, const struct job *job, struct pl_error *err)
{
    if (store_begin(store, err) < 0)
        return -1;
    return store_end(store, store_job_update(store, job, 0, 0, err), err);
}

#define SELECT_JOBS                                                                               \
    "SELECT id, token, purpose, node_group, node_count, wanted_nodes, excluded_nodes, pairing,\n" \
    "       seed, nullif(reservation, ''), patience, expected, request, state, scheduler_id,\n"   \
    "       reason, cancelling, attempts, folder, time_limit, nodes, planned, submitted,\n"       \
    "       started, ended, overdue, cost, island, pairs\n"                                       \
    "FROM jobs\n"

enum {
    COLUMN_WANTED = 5,
    COLUMN_EXCLUDED = 6,
    COLUMN_NODES = 20,
    COLUMN_ISLAND = 27,
    COLUMN_PAIRS
};

static struct strings read_nodes(struct query *query, int column, struct arena *arena)
{
    struct strings nodes = { 0 };
    struct pl_error ignored; /* bind_nodes wrote the list */
    hostlist_expand(query_text(query, column), arena, &nodes, &ignored);
    return nodes;
}

static struct job read_job(struct query *query, struct arena *arena)
{
    struct job_order order = {
        .purpose = query_enum(query, 2, job_purpose_names, COUNT_OF(job_purpose_names)),
        .group = query_copy(query, 3, arena),
        .island = query_copy(query, COLUMN_ISLAND, arena),
        .node_count = (int)query_int(query, 4),
        .nodes = read_nodes(query, COLUMN_WANTED, arena),
        .exclude = read_nodes(query, COLUMN_EXCLUDED, arena),
        .pairing = query_enum(query, 7, pairing_names, COUNT_OF(pairing_names)),
        .seed = (uint64_t)query_int(query, 8),
        .reservation = query_copy(query, 9, arena),
        .patience_us = query_int(query, 10),
        .expected_us = query_int(query, 11),
        .request = query_int(query, 12),
    };
    struct strings ends = strings_split(query_text(query, COLUMN_PAIRS), ":,", arena);
    for (size_t i = 0; i + 1 < ends.count; i += 2)
        *arena_push(arena, order.pairs, order.pair_count) =
            (struct pair){ ends.items[i], ends.items[i + 1] };
    return (struct job){
        .id = query_int(query, 0),
        .token = query_copy(query, 1, arena),
        .order = order,
        .state = query_enum(query, 13, job_state_names, COUNT_OF(job_state_names)),
        .scheduler_id = query_copy(query, 14, arena),
        .reason = query_copy(query, 15, arena),
        .cancelling = query_copy(query, 16, arena),
        .attempts = (int)query_int(query, 17),
        .folder = query_copy(query, 18, arena),
        .time_limit_us = query_int(query, 19),
        .nodes = read_nodes(query, COLUMN_NODES, arena),
        .planned_us = query_int(query, 21),
        .submitted_us = query_int(query, 22),
        .started_us = query_int(query, 23),
        .ended_us = query_int(query, 24),
        .overdue_us = query_int(query, 25),
        .cost_node_us = query_int(query, 26),
    };
}

static const char sql_tasks[] = "SELECT check_name, stack FROM job_tasks\n"
                                "WHERE job = :job\n"
                                "ORDER BY position";

static int read_tasks(struct store *store, struct jobs *jobs, struct arena *arena,
                      struct pl_error *err)
{
    for (size_t i = 0; i < jobs->count; i++) {
        struct job_order *order = &jobs->items[i].order;
        struct query *query = query_with(store, sql_tasks, ":job", jobs->items[i].id);
        while (query_row(query))
            *arena_push(arena, order->tasks, order->task_count) =
                (struct task){ query_copy(query, 0, arena), query_copy(query, 1, arena) };
        if (query_end(query, err) < 0)
            return -1;
    }
    return 0;
}

static int read_jobs(struct store *store, struct query *query, struct arena *arena,
                     struct jobs *jobs, struct pl_error *err)
{
    *jobs = (struct jobs){ 0 };
    while (query_row(query))
        *arena_push(arena, jobs->items, jobs->count) = read_job(query, arena);
    return query_end(query, err) < 0 ? -1 : read_tasks(store, jobs, arena, err);
}

static const char sql_job[] = SELECT_JOBS "WHERE id = :id";
static const char sql_active[] = SELECT_JOBS "WHERE finished IS NULL ORDER BY id";
static const char sql_of_request[] = SELECT_JOBS "WHERE request = :request ORDER BY id";

int store_job(struct store *store, int64_t id, struct arena *arena, struct job *job,
              struct pl_error *err)
{
    struct query *query = query_with(store, sql_job, ":id", id);
    struct jobs jobs;
    if (read_jobs(store, query, arena, &jobs, err) < 0)
        return -1;
    if (jobs.count == 0)
        return pl_missing(err, "there is no job %" PRId64, id);
    *job = jobs.items[0];
    return 0;
}

int store_jobs_active(struct store *store, struct arena *arena, struct jobs *jobs,
                      struct pl_error *err)
{
    return read_jobs(store, store_query(store, sql_active), arena, jobs, err);
}

int store_jobs_of_request(struct store *store, int64_t request, struct arena *arena,
                          struct jobs *jobs, struct pl_error *err)
{
    struct query *query = query_with(store, sql_of_request, ":request", request);
    return read_jobs(store, query, arena, jobs, err);
}

static bool involves_any(struct query *query, const struct map *nodes)
{
    struct arena *arena = arena_create();
    struct strings own = read_nodes(query, COLUMN_NODES, arena);
    if (own.count == 0)
        own = read_nodes(query, COLUMN_WANTED, arena);
    bool found = false;
    for (size_t i = 0; i < own.count && !found; i++)
        found = map_find_name(nodes, own.items[i]);
    arena_destroy(arena);
    return found;
}

static const char sql_find[] =
    SELECT_JOBS "WHERE id < :before AND ifnull(instr(:states, state), 1)\n"
                "AND (:request IS NULL OR request = :request)\n"
                "ORDER BY id DESC";

int store_jobs_find(struct store *store, const struct job_filter *filter, struct arena *arena,
                    struct jobs *jobs, struct pl_error *err)
{
    struct map *nodes = map_of_names(&filter->nodes);
    *jobs = (struct jobs){ 0 };
    struct query *query = store_query(store, sql_find);
    query_bind_int(query, ":before", filter->before_id ? filter->before_id : INT64_MAX);
    query_bind_text(query, ":states", filter->states);
    query_bind_id(query, ":request", filter->request);
    while ((!filter->limit || jobs->count < filter->limit) && query_row(query))
        if (filter->nodes.count == 0 || involves_any(query, nodes))
            *arena_push(arena, jobs->items, jobs->count) = read_job(query, arena);
    map_destroy(nodes);
    return query_end(query, err) < 0 ? -1 : read_tasks(store, jobs, arena, err);
}

static const char sql_costs[] = "SELECT node_group, purpose, count(*), sum(cost) FROM jobs\n"
                                "WHERE finished >= :since\n"
                                "GROUP BY node_group, purpose";

int store_job_costs(struct store *store, int64_t since_us, struct arena *arena,
                    struct job_cost **costs, size_t *count, struct pl_error *err)
{
    *costs = NULL;
    *count = 0;
    struct query *query = query_with(store, sql_costs, ":since", since_us);
    while (query_row(query))
        *arena_push(arena, *costs, *count) = (struct job_cost){
            .group = query_copy(query, 0, arena),
            .purpose = query_enum(query, 1, job_purpose_names, COUNT_OF(job_purpose_names)),
            .job_count = query_int(query, 2),
            .node_us = query_int(query, 3),
        };
    return query_end(query, err);
}

static const char sql_uncollected[] = "SELECT min(started) FROM jobs WHERE finished IS NULL";

int store_uncollected_since(struct store *store, int64_t *since_us, struct pl_error *err)
{
    return query_one_int(store_query(store, sql_uncollected), since_us, err);
}

static const char sql_counts[] =
    "SELECT sum(state = 'planned'), sum(state != 'planned'), sum(by_hand),\n"
    "       sum(by_hand AND cancelling IS NOT NULL)\n"
    "FROM (SELECT state, cancelling, purpose IN ('run', 'verify', 'doctor') AS by_hand\n"
    "      FROM jobs WHERE finished IS NULL)";

int store_job_counts(struct store *store, struct job_counts *counts, struct pl_error *err)
{
    *counts = (struct job_counts){ 0 };
    struct query *query = store_query(store, sql_counts);
    if (query_row(query))
        *counts = (struct job_counts){ query_int(query, 0), query_int(query, 1),
                                       query_int(query, 2), query_int(query, 3) };
    return query_end(query, err);
}

static const char sql_shift[] = "UPDATE jobs\n"
                                "SET planned = planned + :step, submitted = submitted + :step,\n"
                                "    started = started + :step, ended = ended + :step,\n"
                                "    overdue = overdue + :step\n"
                                "WHERE finished IS NULL";

int store_jobs_shift(struct store *store, int64_t step_us, struct pl_error *err)
{
    return query_run(query_with(store, sql_shift, ":step", step_us), err);
}

static const char sql_set_texts[] =
    "INSERT INTO job_texts (job, script, log)\n"
    "VALUES (:job, ifnull(:script, ''), ifnull(:log, ''))\n"
    "ON CONFLICT (job) DO UPDATE SET script = ifnull(:script, script), log = ifnull(:log, log)";

int store_job_texts_set(struct store *store, int64_t id, const struct job_texts *texts,
                        struct pl_error *err)
{
    struct query *query = store_query(store, sql_set_texts);
    query_bind_int(query, ":job", id);
    query_bind_text(query, ":script", texts->script);
    query_bind_text(query, ":log", texts->log);
    return query_run(query, err);
}

static const char sql_texts[] = "SELECT script, log FROM job_texts WHERE job = :job";

int store_job_texts(struct store *store, int64_t id, struct arena *arena, struct job_texts *texts,
                    struct pl_error *err)
{
    *texts = (struct job_texts){ "", "" };
    struct query *query = query_with(store, sql_texts, ":job", id);
    if (query_row(query))
        *texts = (struct job_texts){ query_copy(query, 0, arena), query_copy(query, 1, arena) };
    return query_end(query, err);
}

static const char sql_is_over[] =
    "SELECT 1 FROM jobs\n"
    "WHERE id > (SELECT max(id) FROM jobs) - 1000 AND token = :token AND finished IS NOT NULL";

int store_job_is_over(struct store *store, const char *token, struct pl_error *err)
{
    struct query *query = store_query(store, sql_is_over);
    query_bind_name(query, ":token", token);
    return query_has_row(query, err);
}
