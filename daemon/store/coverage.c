#include "store/coverage.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "store/query.h"

#define FLAPPING_US (6 * HOUR_US)

/* A round of all pairs says nothing about how long the check usually takes. */
static const char sql_add_run[] =
    "INSERT INTO visits (check_name, stack, node, job, tried, measured, busy, count, misses)"
    " SELECT :check, :stack, id, :job, :time, :gave * :time,"
    "        :busy * NOT EXISTS (SELECT 1 FROM jobs WHERE id = :job AND pairing != 'rotate'),"
    "        :gave, NOT :gave"
    " FROM nodes WHERE name = :node"
    " ON CONFLICT (check_name, stack, node) DO UPDATE SET"
    "   job = :job,"
    "   tried = CASE job WHEN :job THEN tried ELSE :time END,"
    "   measured = CASE WHEN :gave THEN :time ELSE measured END,"
    "   busy = CASE WHEN job = :job OR excluded.busy = 0 THEN busy ELSE 0 END + excluded.busy,"
    "   count = count + (:gave AND (job != :job OR misses > 0)),"
    "   misses = CASE WHEN :gave THEN 0 ELSE misses + (job != :job) END,"
    "   recall = 0";

int store_coverage_add(struct store *store, const struct run *run, const struct map *measured,
                       struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct strings names = { 0 };
    int result = is_empty(run->nodes) ? 0 : hostlist_expand(run->nodes, arena, &names, err);
    for (size_t i = 0; i < names.count && result == 0; i++) {
        struct query *query = store_query(store, sql_add_run);
        query_bind_name(query, ":check", run->check);
        query_bind_name(query, ":stack", run->stack);
        query_bind_name(query, ":node", names.items[i]);
        query_bind_int(query, ":job", run->job);
        query_bind_int(query, ":time", run->started_us);
        query_bind_int(query, ":busy", run->duration_us);
        query_bind_int(query, ":gave", map_find_name(measured, names.items[i]) != NULL);
        result = query_run(query, err);
    }
    arena_destroy(arena);
    return result;
}

static const char sql_add_absence[] =
    "INSERT INTO visits (check_name, stack, node, job, tried, count, misses)"
    " SELECT :check, :stack, id, :job, :time, NOT :failed, :failed"
    " FROM nodes WHERE name = :node"
    " ON CONFLICT (check_name, stack, node) DO UPDATE SET"
    "   job = :job,"
    "   tried = :time,"
    "   count = count + NOT :failed,"
    "   misses = (misses + 1) * :failed,"
    "   recall = recall * :failed"
    " WHERE job != :job";

int store_coverage_end_job(struct store *store, const struct job *job, int64_t now_us,
                           struct pl_error *err)
{
    bool failed = job->state == JOB_FAILED;
    if (job->state == JOB_CANCELLED || job_is_by_hand(job))
        return 0;
    const struct strings *names = job->nodes.count ? &job->nodes : &job->order.nodes;
    for (size_t t = 0; t < job->order.task_count; t++) {
        for (size_t i = 0; i < names->count; i++) {
            struct query *query = store_query(store, sql_add_absence);
            query_bind_name(query, ":check", job->order.tasks[t].check);
            query_bind_name(query, ":stack", job->order.tasks[t].stack);
            query_bind_name(query, ":node", names->items[i]);
            query_bind_int(query, ":job", job->id);
            query_bind_int(query, ":time", now_us);
            query_bind_int(query, ":failed", failed);
            if (query_run(query, err) < 0)
                return -1;
        }
    }
    return 0;
}

static const char sql_fact_before[] =
    "SELECT 1 FROM facts"
    " WHERE node = coalesce((SELECT id FROM nodes WHERE name = :node), 0)"
    "   AND stack = :stack AND check_name = :check AND variant = :variant AND name = :name"
    "   AND time_us < :time"
    " LIMIT 1";

static const char sql_recall_node[] =
    "UPDATE visits SET recall = max(recall, :recall), changed = :time"
    " WHERE check_name = :check AND stack = :stack"
    "   AND node = (SELECT id FROM nodes WHERE name = :node)"
    "   AND abs(:time - changed) > :flapping";

static const char sql_recall_stack[] =
    "UPDATE visits SET recall = max(recall, :recall), changed = :time"
    " WHERE check_name = :check AND stack = :stack"
    "   AND abs(:time - changed) > :flapping";

static int recall_for_fact(struct store *store, const struct fact *fact, const struct task *task,
                           struct pl_error *err)
{
    bool of_node = !is_empty(fact->node);
    struct query *query = store_query(store, of_node ? sql_recall_node : sql_recall_stack);
    if (of_node)
        query_bind_name(query, ":node", fact->node);
    query_bind_name(query, ":check", task->check);
    query_bind_name(query, ":stack", task->stack);
    query_bind_int(query, ":recall", RECALL_CHANGED);
    query_bind_int(query, ":time", fact->time_us);
    query_bind_int(query, ":flapping", FLAPPING_US);
    return query_run(query, err);
}

int store_coverage_note_change(struct store *store, const struct config *config,
                               const struct fact *fact, struct pl_error *err)
{
    enum check_scope scope = is_empty(fact->node) ? CHECK_OF_STACKS : CHECK_OF_NODES;
    for (size_t c = 0; c < config->check_count; c++) {
        for (size_t s = 0; s < config->stack_count && config->checks[c].scope == scope; s++) {
            struct task task = { config->checks[c].name, config->stacks[s].name };
            if ((is_empty(fact->stack) || same(fact->stack, task.stack)) &&
                recall_for_fact(store, fact, &task, err) < 0)
                return -1;
        }
    }
    return 0;
}

int store_coverage_note_fact(struct store *store, const struct config *config,
                             const struct fact *fact, struct pl_error *err)
{
    struct query *query = store_query(store, sql_fact_before);
    query_bind_name(query, ":node", fact->node);
    query_bind_name(query, ":stack", fact->stack);
    query_bind_name(query, ":check", fact->check);
    query_bind_name(query, ":variant", fact->variant);
    query_bind_name(query, ":name", fact->name);
    query_bind_int(query, ":time", fact->time_us);
    int changed = query_has_row(query, err);
    return changed > 0 ? store_coverage_note_change(store, config, fact, err) : changed;
}

static const char sql_suspect_node[] =
    "INSERT INTO visits (check_name, stack, node, job, tried, recall)"
    " VALUES (:check, :stack, :node, 0, 0, :recall)"
    " ON CONFLICT (check_name, stack, node) DO UPDATE SET recall = :recall";

static const char sql_suspect_all[] = "UPDATE visits SET recall = :recall"
                                      " WHERE check_name = :check AND stack = :stack";

int store_coverage_recall(struct store *store, const struct task *task, int64_t node,
                          struct pl_error *err)
{
    struct query *query = store_query(store, node ? sql_suspect_node : sql_suspect_all);
    if (node)
        query_bind_int(query, ":node", node);
    query_bind_name(query, ":check", task->check);
    query_bind_name(query, ":stack", task->stack);
    query_bind_int(query, ":recall", RECALL_SUSPECT);
    return query_run(query, err);
}

static const char sql_arrive[] = "INSERT OR REPLACE INTO arrivals (node, time)"
                                 " VALUES (:node, :time)";

int store_node_arrived(struct store *store, int64_t node, int64_t now_us, struct pl_error *err)
{
    struct query *query = store_query(store, sql_arrive);
    query_bind_int(query, ":node", node);
    query_bind_int(query, ":time", now_us);
    return query_run(query, err);
}

static const char sql_next_task[] =
    "SELECT check_name, stack FROM visits WHERE check_name = :check AND stack > :stack"
    " UNION ALL"
    " SELECT check_name, stack FROM visits WHERE check_name > :check"
    " ORDER BY check_name, stack"
    " LIMIT 1";

int store_next_visited_task(struct store *store, struct arena *arena, struct task *task,
                            struct pl_error *err)
{
    struct query *query = store_query(store, sql_next_task);
    query_bind_name(query, ":check", task->check);
    query_bind_name(query, ":stack", task->stack);
    bool found = query_row(query);
    if (found)
        *task = (struct task){ query_copy(query, 0, arena), query_copy(query, 1, arena) };
    return query_end(query, err) < 0 ? -1 : found;
}

static const char sql_visits[] = "SELECT node, tried, measured, busy, count, misses, recall"
                                 " FROM visits"
                                 " WHERE check_name = :check AND stack = :stack";

int store_visits(struct store *store, const struct task *task, const struct cluster *cluster,
                 struct visit *visits, struct pl_error *err)
{
    struct query *query = store_query(store, sql_visits);
    query_bind_name(query, ":check", task->check);
    query_bind_name(query, ":stack", task->stack);
    while (query_row(query)) {
        const struct node *node = cluster_node(cluster, query_int(query, 0));
        if (node)
            visits[node - cluster->nodes] = (struct visit){
                .tried_us = query_int(query, 1),
                .measured_us = query_int(query, 2),
                .busy_us = query_int(query, 3),
                .count = (int)query_int(query, 4),
                .misses = (int)query_int(query, 5),
                .recall = (enum recall)query_int(query, 6),
            };
    }
    return query_end(query, err);
}

static const char sql_arrivals[] = "SELECT node, time FROM arrivals";

int store_arrivals(struct store *store, const struct cluster *cluster, int64_t *arrived_us,
                   struct pl_error *err)
{
    struct query *query = store_query(store, sql_arrivals);
    while (query_row(query)) {
        const struct node *node = cluster_node(cluster, query_int(query, 0));
        if (node)
            arrived_us[node - cluster->nodes] = query_int(query, 1);
    }
    return query_end(query, err);
}
