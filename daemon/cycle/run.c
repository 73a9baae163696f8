/* run.c - a `run`: one round of jobs, and then what they found. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "cycle/request_samples.h"
#include "plan/request.h"
#include "render/json.h"
#include "render/node_reasons.h"
#include "stats/robust.h"
#include "store/incidents.h"
#include <inttypes.h>
#include <string.h>

enum { MAX_FAILURES_SHOWN = 100 };

static int in_reading_order(const void *left, const void *right)
{
    const struct measure *a = ((const struct measure_samples *)left)->measure;
    const struct measure *b = ((const struct measure_samples *)right)->measure;
    const char *a_names[] = { a->check, a->stack, a->variant, a->metric, a->rail };
    const char *b_names[] = { b->check, b->stack, b->variant, b->metric, b->rail };
    for (size_t i = 0; i < COUNT_OF(a_names); i++)
        if (strcmp(a_names[i], b_names[i]) != 0)
            return strcmp(a_names[i], b_names[i]);
    return a->bytes != b->bytes ? COMPARE(a->bytes, b->bytes) : COMPARE(a->id, b->id);
}

static json_t *summarize(const struct measure_samples *taken, struct arena *arena)
{
    double *values = arena_new(arena, double, taken->count);
    size_t count = 0;
    for (size_t i = 0; i < taken->count; i++)
        if (taken->items[i].sample.outcome == OUTCOME_OK)
            values[count++] = taken->items[i].sample.values.median;
    size_t failed = taken->count - count;
    count = robust_keep_finite(values, count, values);

    json_t *result = json_object();
    json_put_measure(result, taken->measure);
    json_put(result, "median", json_measured(robust_median(values, count)));
    json_put(result, "min", json_measured(robust_quantile(values, count, 0)));
    json_put(result, "max", json_measured(robust_quantile(values, count, 1)));
    json_put(result, "samples", json_integer((json_int_t)count));
    json_put(result, "failed", json_integer((json_int_t)failed));
    return result;
}

static void put_failures(const struct round *round, const struct request_samples *samples)
{
    json_t *failures = json_put_array(round->result, "failures");
    json_int_t launches = 0, failed = 0;
    for (size_t j = 0; j < round->jobs.count; j++) {
        for (size_t r = 0; r < samples->runs[j].count; r++) {
            const struct run *run = &samples->runs[j].items[r];
            launches++;
            if (run->outcome == OUTCOME_OK || ++failed > MAX_FAILURES_SHOWN)
                continue;
            json_t *failure = json_object();
            json_put(failure, "job", json_integer(run->job));
            json_put(failure, "check", json_text(run->check));
            json_put(failure, "stack", json_text(run->stack));
            json_put(failure, "variant", json_text(run->variant));
            json_put(failure, "nodes", json_text(run->nodes));
            json_put(failure, "outcome", json_string(outcome_names[run->outcome]));
            json_put(failure, "reason", json_text(run->reason));
            json_push(failures, failure);
        }
    }
    json_put(round->result, "launches", json_integer(launches));
    json_put(round->result, "failed_launches", json_integer(failed));
}

/* Notes in `fates` what became of each node that a job had or asked for: "" if it was measured. */
static void follow_job(const struct round *round, const struct job *job, const char **fates)
{
    const struct cluster *cluster = round->situation->cluster;
    const struct strings *names = job->nodes.count ? &job->nodes : &job->order.nodes;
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
static bool put_nodes(const struct round *round, struct strings *measured)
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
    json_put(round->result, "measured", json_string(hostlist_compress(measured, arena)));
    json_put(round->result, "unmeasured", json_node_reasons(&skipped, arena));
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
static int put_incidents(const struct round *round, const struct request_samples *samples,
                         const struct strings *measured, struct pl_error *err)
{
    struct incident *incidents = NULL;
    size_t count = 0;
    if (store_incidents(round->turn->store, 1U << INCIDENT_OPEN | 1U << INCIDENT_SUSPECT,
                        round->turn->arena, &incidents, &count, err) < 0)
        return -1;
    json_t *list = json_put_array(round->result, "incidents");
    bool fault = false;
    for (size_t i = 0; i < count; i++) {
        const struct incident *incident = &incidents[i];
        if (!concerns(incident, samples, measured))
            continue;
        fault |= incident->state == INCIDENT_OPEN && incident->severity > SEVERITY_INFO;
        json_push(list, json_pack("{sI ss ss so}", "id", (json_int_t)incident->id, "state",
                                  incident_state_names[incident->state], "severity",
                                  severity_names[incident->severity], "summary",
                                  json_text(incident->summary)));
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
    json_t *results = json_put_array(round->result, "results");
    for (size_t s = 0; s < samples.measure_count; s++)
        json_push(results, summarize(&samples.measures[s], round->turn->arena));
    put_failures(round, &samples);

    struct strings measured = { 0 };
    bool missed = put_nodes(round, &measured);
    int fault = put_incidents(round, &samples, &measured, err);
    if (fault < 0)
        return -1;
    bool failed = json_get_integer(round->result, "failed_launches") > 0;
    json_put(round->result, "finding", json_boolean(missed || fault || failed));
    if (json_get_integer(round->result, "launches") == 0)
        json_put(round->result, "trouble", json_text(explain_nothing(round)));
    return 0;
}
