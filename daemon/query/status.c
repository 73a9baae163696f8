#include "query/status.h"
#include "base/clock.h"
#include "base/memory.h"
#include "model/incident.h"
#include "store/health.h"
#include "store/jobs.h"
#include "store/overview.h"
#include "store/pause.h"
#include "store/samples.h"

/* By then a stuck cycle has raised its own incident. This catches a daemon that is frozen whole. */
#define LONGEST_SILENCE_US (15 * MINUTE_US)

/* No daemon is expected at a site that has no channels and has measured by hand since the daemon
 * stopped. */
static enum vigil vigil_of(const struct status *status, int64_t cycle_seen_us)
{
    const struct daemon_health *daemon = &status->daemon;
    int64_t silence_us = status->time_us - MAX(daemon->turned_us, cycle_seen_us);
    if (daemon->running)
        return silence_us > MAX(LONGEST_SILENCE_US, status->config->watch_patience_us) ? VIGIL_STUCK
                                                                                       : VIGIL_KEPT;
    bool is_by_hand = !status->config->channel_count &&
                      status->coverage.latest_us > MAX(daemon->started_us, daemon->turned_us);
    return !daemon->started_us || !status->coverage.nodes || is_by_hand ? VIGIL_NOT_EXPECTED
                                                                        : VIGIL_STOPPED;
}

static enum health health_of(const struct status *status)
{
    const struct coverage *coverage = &status->coverage;
    if (status->overview.open[SEVERITY_CRITICAL])
        return HEALTH_CRITICAL;
    if (status->overview.open[SEVERITY_WARNING])
        return HEALTH_WARNING;
    if (status->vigil >= VIGIL_STOPPED || coverage->stale_in_service ||
        (coverage->stale && !coverage->fresh))
        return HEALTH_STALE;
    return coverage->fresh ? HEALTH_OK : HEALTH_UNKNOWN;
}

static int find_imported(const struct survey *survey, struct status *status, struct pl_error *err)
{
    struct measure_span *spans;
    size_t count;
    if (store_measure_spans(survey->store, survey->arena, &spans, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        status->imported_us = MAX(status->imported_us, spans[i].last_us);
    return 0;
}

static int count_spending(const struct survey *survey, int64_t since_us, struct status *status,
                          struct pl_error *err)
{
    struct coverage *coverage = &status->coverage;
    struct job_cost *costs;
    size_t count;
    status->period_us = survey->now_us - since_us;
    if (status->period_us <= 0)
        return pl_refuse(err, "--since must lie in the past");
    if (store_job_costs(survey->store, since_us, survey->arena, &costs, &count, err) < 0)
        return -1;
    coverage->spent_node_us = 0;
    for (size_t i = 0; i < count; i++)
        coverage->spent_node_us += costs[i].purpose < PURPOSE_RUN ? costs[i].node_us : 0;
    coverage->used = (double)coverage->spent_node_us /
                     ((double)status->period_us * (double)MAX(coverage->nodes, 1));
    return 0;
}

int query_status(const struct survey *survey, const struct coverage *coverage, int64_t since_us,
                 struct status *status, struct pl_error *err)
{
    struct store *store = survey->store;
    struct arena *arena = survey->arena;
    const struct config *config = survey->config;
    int64_t cycle_seen_us;
    *status = (struct status){
        .config = config,
        .time_us = survey->now_us,
        .coverage = *coverage,
        .channels = arena_new(arena, struct channel_health, config->channel_count),
        .period_us = DAY_US,
    };
    if (store_overview(store, arena, &status->overview, err) < 0 ||
        store_pause(store, arena, &status->pause, err) < 0 ||
        store_daemon_health(store, config, arena, &status->daemon, err) < 0 ||
        store_cycle_seen(store, &cycle_seen_us, err) < 0 ||
        store_troubles(store, arena, &status->troubles, &status->trouble_count, err) < 0 ||
        (!coverage->nodes && find_imported(survey, status, err) < 0) ||
        (since_us && count_spending(survey, since_us, status, err) < 0))
        return -1;
    for (size_t i = 0; i < config->channel_count; i++)
        if (store_channel_health(store, config->channels[i].name, arena, &status->channels[i],
                                 err) < 0)
            return -1;
    status->vigil = vigil_of(status, cycle_seen_us);
    status->health = health_of(status);
    return 0;
}
