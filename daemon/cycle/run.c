/* run.c - a `run`: one round of jobs, and then what they found. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "cycle/request_samples.h"
#include "plan/request.h"
#include "query/survey.h"
#include "render/node_reasons.h"
#include "stats/robust.h"
#include "stats/summary.h"
#include "store/incidents.h"
#include <inttypes.h>
#include <string.h>

enum { MAX_FAILURES_SHOWN = 100 };

static int in_reading_order(const void *left, const void *right)
{
    return measures_in_reading_order(((const struct measure_samples *)left)->measure,
                                     ((const struct measure_samples *)right)->measure);
}

static struct run_figures summarize(const struct measure_samples *taken, struct arena *arena)
{
    double *values = arena_new(arena, double, taken->count);
    size_t count = 0;
    for (size_t i = 0; i < taken->count; i++)
        if (taken->items[i].sample.outcome == OUTCOME_OK)
            values[count++] = taken->items[i].sample.values.median;
    size_t failed = taken->count - count;
    struct summary summary = summary_of(values, robust_keep_finite(values, count, values));
    return (struct run_figures){ *taken->measure, summary.median,         summary.min,
                                 summary.max,     (int64_t)summary.count, (int64_t)failed };
}

static void count_launches(const struct round *round, const struct request_samples *samples,
                           struct run_result *result)
{
    struct runs *failures = &result->failures;
    for (size_t j = 0; j < round->jobs.count; j++) {
        for (size_t r = 0; r < samples->runs[j].count; r++) {
            const struct run *run = &samples->runs[j].items[r];
            result->launches++;
            if (run->outcome != OUTCOME_OK && ++result->failed_launches <= MAX_FAILURES_SHOWN)
                *arena_push(round->turn->arena, failures->items, failures->count) = *run;
        }
    }
}

/* Notes in `fates` what became of each node that a job had or asked for: "" if it was measured. */
static void follow_job(const struct round *round, const struct job *job, const char **fates)
{
    const struct cluster *cluster = round->situation->cluster;
    const struct strings *names = job_nodes(job);
    const char *fate = job->state == JOB_DONE
                           ? ""
                           : arena_printf(round->turn->arena, "job %" PRId64 " %s: %s", job->id,
                                          job_state_names[job->state], job->reason);
    for (size_t i = 0; i < names->count; i++) {
        const struct node *node = cluster_node_named(cluster, names->items[i]);
        if (node && is_empty(fates[node - cluster->nodes]))
            fates[node - cluster->nodes] = fate;
    }
}

/* Returns whether a node that was named, or that a job was ordered for, went without. */
static bool sort_nodes(const struct round *round, struct strings *measured,
                       struct run_result *result)
{
    const struct cluster *cluster = round->situation->cluster;
    const struct request *request = round->request;
    struct arena *arena = round->turn->arena;
    const char **fates = arena_new(arena, const char *, cluster->count);
    bool missed = false;
    for (size_t j = 0; j < round->jobs.count; j++) {
        follow_job(round, &round->jobs.items[j], fates);
        missed |= round->jobs.items[j].state != JOB_DONE;
    }
    for (size_t i = 0; i < request->nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, request->nodes.items[i]);
        const char *obstacle = node ? request_obstacle(request, node, arena) : NULL;
        if (obstacle && !fates[node - cluster->nodes]) {
            fates[node - cluster->nodes] = obstacle;
            missed = true;
        }
    }
    struct node_reasons skipped = { 0 };
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        if (fates[i] && *fates[i])
            node_reasons_add(&skipped, arena, node->name, fates[i]);
        else if (fates[i])
            strings_add(measured, arena, node->name);
        else if (!request->nodes.count && node_is_watched(node) && !node_is_free(node))
            node_reasons_add(&skipped, arena, node->name, node_condition(node, arena));
    }
    result->measured = hostlist_compress(measured, arena);
    result->unmeasured = node_reasons_group(&skipped, arena);
    return missed;
}

static bool concerns(const struct incident *incident, const struct request_samples *samples,
                     const struct strings *measured)
{
    bool on_check = false, on_nodes = incident->nodes.count == 0;
    for (size_t s = 0; s < samples->measure_count; s++)
        on_check |= same(samples->measures[s].measure->check, incident->measure.check);
    for (size_t i = 0; i < incident->nodes.count && !on_nodes; i++)
        on_nodes = strings_contain(measured, incident->nodes.items[i]);
    return on_nodes && (on_check || incident->kind == KIND_HARDWARE);
}

/* Returns whether one of them is a confirmed fault, or -1. */
static int find_incidents(const struct round *round, const struct request_samples *samples,
                          const struct strings *measured, struct run_result *result,
                          struct pl_error *err)
{
    struct incident *incidents = NULL;
    size_t count = 0;
    if (store_incidents(round->turn->store, 1U << INCIDENT_OPEN | 1U << INCIDENT_SUSPECT,
                        round->turn->arena, &incidents, &count, err) < 0)
        return -1;
    bool fault = false;
    for (size_t i = 0; i < count; i++) {
        const struct incident *incident = &incidents[i];
        if (!concerns(incident, samples, measured))
            continue;
        fault |= incident->state == INCIDENT_OPEN && incident->severity > SEVERITY_INFO;
        *arena_push(round->turn->arena, result->incidents, result->incident_count) = *incident;
    }
    return fault;
}

/* Why nothing at all was launched. */
static const char *explain_nothing(const struct round *round)
{
    if (round->request->stopped)
        return round->request->stopped;
    for (size_t j = 0; j < round->jobs.count; j++)
        if (!is_empty(round->jobs.items[j].reason))
            return round->jobs.items[j].reason;
    return round->jobs.count ? "the checks do not apply to these nodes"
                             : "no node that the checks run on can take a job";
}

int cycle_run_round(struct round *round, struct pl_error *err)
{
    const struct request *request = round->request;
    if (request->round == 0 && !request->stopped)
        round->orders = plan_run(round->situation, request, (uint64_t)request->time_us);
    if (round->orders.count)
        return 0;

    struct request_samples samples;
    if (request_samples_read(round, &samples, err) < 0)
        return -1;
    array_sort(samples.measures, samples.measure_count, sizeof *samples.measures, in_reading_order);
    struct arena *arena = round->turn->arena;
    struct run_result result = { 0 };
    for (size_t s = 0; s < samples.measure_count; s++)
        *arena_push(arena, result.figures, result.figure_count) =
            summarize(&samples.measures[s], arena);
    count_launches(round, &samples, &result);

    struct strings measured = { 0 };
    bool missed = sort_nodes(round, &measured, &result);
    int fault = find_incidents(round, &samples, &measured, &result, err);
    if (fault < 0)
        return -1;
    result.has_finding = missed || fault || result.failed_launches;
    result.trouble = result.launches ? NULL : explain_nothing(round);
    round->ran = result;
    return 0;
}
