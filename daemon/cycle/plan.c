/* plan.c - stores the jobs that requests, the judge's wishes and the calendar call for. */
#include "plan/plan.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cycle/requests.h"
#include "cycle/situation.h"
#include "plan/coverage.h"
#include "plan/wishes.h"
#include "store/coverage.h"
#include "store/crossings.h"
#include "store/fabric.h"
#include "store/jobs.h"
#include "store/nodes.h"
#include "store/planning.h"
#include "store/wishes.h"

/* The budget refills, and quiet hours end, with nothing to show for it in the store. */
#define REPLAN_US MINUTE_US
/* Below this many nodes, coverage is cheap enough to work out whenever it is asked for. */
enum { LARGE_CLUSTER = 200 };

static int save_recalls(struct store *store, const struct situation *situation,
                        const struct wish *wishes, size_t count, struct pl_error *err)
{
    for (const struct wish *wish = wishes; wish < wishes + count; wish++) {
        struct reruns reruns = wish_reruns(situation, wish);
        for (size_t i = 0; i < reruns.count; i++) {
            const struct rerun *rerun = &reruns.items[i];
            struct task task = { rerun->duty->check->name, rerun->duty->stack };
            if (store_coverage_recall(store, &task, rerun->node ? rerun->node->id : 0, err) < 0)
                return -1;
        }
        if (is_empty(wish->component) && store_wish_remove(store, wish->id, err) < 0)
            return -1;
    }
    return 0;
}

/* A wish for nodes becomes a recall of each, which stands until a job has been there. */
static int take_wishes(const struct turn *turn, struct pl_error *err)
{
    struct wish *wishes = NULL;
    size_t count = 0;
    struct cluster cluster;
    if (store_wishes(turn->store, turn->arena, &wishes, &count, err) < 0)
        return -1;
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= is_empty(wishes[i].component);
    if (!any)
        return 0;
    if (store_cluster(turn->store, turn->config, turn->arena, &cluster, err) < 0)
        return -1;
    const struct situation *situation =
        situation_create(turn->config, &cluster, turn->now_us, turn->arena);
    return STORE_TRANSACTION(turn->store, save_recalls(turn->store, situation, wishes, count, err),
                             err);
}

/* A large fabric takes longer to build than a plan, so it is kept until it changes. */
static int refresh_fabric(const struct turn *turn, size_t node_count, struct pl_error *err)
{
    struct kept_fabric *kept = turn->kept_fabric;
    struct fabric_stamps stamps;
    if (store_fabric_stamps(turn->store, &stamps, err) < 0)
        return -1;
    if (kept->fabric && kept->stamp == stamps.graph && kept->node_count == node_count)
        return 0;
    arena_destroy(kept->arena);
    *kept = (struct kept_fabric){ arena_create(), NULL, stamps.graph, 0 };
    struct cluster *cluster = arena_new(kept->arena, struct cluster, 1);
    if (store_cluster(turn->store, turn->config, kept->arena, cluster, err) < 0)
        return -1;
    kept->node_count = cluster->count;
    return store_fabric(turn->store, turn->config, cluster, 0, kept->arena, &kept->fabric, err);
}

static int load_fabric(const struct turn *turn, struct situation *situation, struct pl_error *err)
{
    struct wish *wishes;
    size_t count;
    if (refresh_fabric(turn, situation->cluster->count, err) < 0 ||
        store_wishes(turn->store, turn->arena, &wishes, &count, err) < 0)
        return -1;
    if (turn->kept_fabric->node_count != situation->cluster->count)
        return 0; /* an import added nodes meanwhile */
    for (size_t i = 0; i < count; i++)
        if (!is_empty(wishes[i].component))
            wishes[situation->wish_count++] = wishes[i];
    situation->wishes = wishes;
    situation->fabric = turn->kept_fabric->fabric;
    situation->crossings =
        arena_new(turn->arena, struct last_crossing, fabric_size(situation->fabric));
    return store_crossings(turn->store, situation->fabric, situation->crossings, err);
}

static int save_order(const struct turn *turn, const struct plan *plan, size_t index,
                      struct pl_error *err)
{
    int64_t job;
    if (store_job_add(turn->store, &plan->orders.items[index], turn->now_us, &job, err) < 0)
        return -1;
    for (size_t i = 0; i < plan->crossing_count; i++) {
        const struct planned_crossing *crossing = &plan->crossings[i];
        const char *name = fabric_component(turn->kept_fabric->fabric, crossing->component)->name;
        if (crossing->order == index &&
            store_crossing_add(turn->store, name, crossing->loaded, job, turn->now_us, err) < 0)
            return -1;
    }
    return 0;
}

static int save_plan(const struct turn *turn, const struct plan *plan,
                     const struct coverage *coverage, struct pl_error *err)
{
    for (size_t i = 0; i < plan->withdrawal_count; i++)
        if (store_job_cancel(turn->store, plan->withdrawals[i].job, plan->withdrawals[i].reason,
                             turn->now_us, err) < 0)
            return -1;
    for (size_t i = 0; i < plan->orders.count; i++)
        if (save_order(turn, plan, i, err) < 0)
            return -1;
    for (size_t i = 0; i < plan->spent_wish_count; i++)
        if (store_wish_remove(turn->store, plan->spent_wishes[i], err) < 0)
            return -1;
    return coverage ? store_coverage_save(turn->store, coverage, turn->now_us, err) : 0;
}

static int plan_afresh(const struct turn *turn, int64_t *next_us, struct pl_error *err)
{
    if (take_wishes(turn, err) < 0 || cycle_requests(turn, next_us, err) < 0)
        return -1;
    struct situation *situation =
        cycle_situation(turn->store, turn->config, turn->now_us, turn->arena, err);
    if (!situation || load_fabric(turn, situation, err) < 0)
        return -1;
    struct coverage coverage;
    bool large = situation->cluster->count >= LARGE_CLUSTER;
    if (large)
        plan_coverage(situation, &coverage);
    situation->paused |= turn->mode == CYCLE_BY_HAND;
    struct plan plan = plan_jobs(situation, (uint64_t)turn->now_us);
    *next_us = MIN(*next_us, plan.next_us);
    if (!large && !plan.orders.count && !plan.withdrawal_count && !plan.spent_wish_count)
        return 0;
    return STORE_TRANSACTION(turn->store, save_plan(turn, &plan, large ? &coverage : NULL, err),
                             err);
}

int cycle_plan(const struct turn *turn, struct pl_error *err)
{
    struct plan_timer *timer = turn->plan_timer;
    uint64_t stamp = 0;
    if (store_plan_stamp(turn->store, &stamp, err) < 0)
        return -1;
    if (stamp == timer->stamp && turn->now_us >= timer->planned_us && turn->now_us < timer->next_us)
        return 0;
    /* With the stamp from before, so that no change made meanwhile is missed. */
    struct plan_timer fresh = { turn->now_us, turn->now_us + REPLAN_US, stamp };
    if (plan_afresh(turn, &fresh.next_us, err) < 0)
        return -1;
    *timer = fresh;
    return 0;
}
