#include "cycle/situation.h"
#include "base/clock.h"
#include "base/memory.h"
#include "launch/scheduler.h"
#include "plan/pace.h"
#include "store/coverage.h"
#include "store/jobs.h"
#include "store/nodes.h"
#include "store/planning.h"
#include <time.h>

static bool is_duty(const struct situation *situation, const struct task *task)
{
    for (size_t d = 0; d < situation->duty_count; d++)
        if (same(situation->duties[d].check->name, task->check) &&
            same(situation->duties[d].stack, task->stack))
            return true;
    return false;
}

/* Renaming a stack or a check must not make every node look long unmeasured. */
static int load_former_duties(struct store *store, struct situation *situation,
                              struct pl_error *err)
{
    const struct cluster *cluster = situation->cluster;
    struct task task = { "", "" };
    int found;
    while ((found = store_next_visited_task(store, situation->arena, &task, err)) > 0) {
        if (is_duty(situation, &task))
            continue;
        struct visit *visits = arena_new(situation->arena, struct visit, cluster->count);
        if (store_visits(store, &task, cluster, visits, err) < 0)
            return -1;
        for (size_t i = 0; i < cluster->count; i++)
            situation->formerly_us[i] = MAX(situation->formerly_us[i], visits[i].measured_us);
    }
    return found;
}

static int load_history(struct store *store, struct situation *situation, struct pl_error *err)
{
    for (size_t d = 0; d < situation->duty_count; d++) {
        struct duty *duty = &situation->duties[d];
        struct task task = { duty->check->name, duty->stack };
        if (store_visits(store, &task, situation->cluster, duty->visits, err) < 0)
            return -1;
    }
    for (size_t f = 0; f < situation->fleet_count; f++) {
        struct fleet *fleet = &situation->fleets[f];
        if (store_group_failures(store, fleet->name, &fleet->failures, &fleet->failed_us, err) < 0)
            return -1;
    }
    return store_arrivals(store, situation->cluster, situation->arrived_us, err);
}

static int load_jobs(struct store *store, struct situation *situation, struct pl_error *err)
{
    struct job_cost *costs = NULL;
    size_t count = 0;
    if (store_job_costs(store, situation->now_us - DAY_US, situation->arena, &costs, &count, err) <
        0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (costs[i].purpose < PURPOSE_RUN)
            situation_purse(situation, costs[i].group)->spent_node_us += costs[i].node_us;
    return store_jobs_active(store, situation->arena, &situation->active, err);
}

static int load_notes(struct store *store, struct situation *situation, struct pl_error *err)
{
    const char *pause = NULL, *others = NULL;
    if (store_note_get(store, NOTE_PAUSE, situation->arena, &pause, err) < 0 ||
        store_note_get(store, NOTE_OTHERS, situation->arena, &others, err) < 0)
        return -1;
    situation->paused = pause != NULL;
    situation->others = strings_split(others ? others : "", " ", situation->arena);
    return 0;
}

static int minute_of_day(int64_t unix_us)
{
    time_t seconds = unix_us / SECOND_US;
    struct tm local = { 0 };
    localtime_r(&seconds, &local);
    return local.tm_hour * 60 + local.tm_min;
}

struct situation *cycle_situation(struct store *store, const struct config *config, int64_t now_us,
                                  struct arena *arena, struct pl_error *err)
{
    struct cluster *cluster = arena_new(arena, struct cluster, 1);
    if (store_cluster(store, config, arena, cluster, err) < 0)
        return NULL;
    struct situation *situation = situation_create(config, cluster, now_us, arena);
    situation->minute_of_day = minute_of_day(now_us);
    situation->must_name_nodes = !scheduler_of(config)->picks_nodes;
    if (load_history(store, situation, err) < 0 || load_former_duties(store, situation, err) < 0 ||
        load_jobs(store, situation, err) < 0 || load_notes(store, situation, err) < 0)
        return NULL;
    plan_pace(situation);
    return situation;
}
