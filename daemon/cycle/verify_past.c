#include "cycle/verify_past.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/expectations.h"
#include "render/verify_result.h"
#include "store/findings.h"
#include "store/incidents.h"
#include "store/judge_state.h"
#include "store/requests.h"
#include "store/samples.h"
#include <stdlib.h>

#define PAST_US (14 * DAY_US)
/* A level that is younger still follows its latest samples. */
#define SETTLED_US (7 * DAY_US)
enum { EARLIER_REQUESTS = 50 };

/* An earlier `verify` that failed nodes, which the judge may not have confirmed. */
struct failed_verify {
    int64_t from_us, until_us;
    struct strings nodes; /* in natural order */
};

struct verify_past {
    const struct round *round;
    const struct gate *gate;
    struct failed_verify *failures;
    size_t failure_count;
    struct incident *accepted;
    size_t accepted_count;

    /* Of the measure at hand. */
    const struct measure *measure;
    struct findings faults, accepted_faults;
    struct gate_samples samples; /* on the heap */
};

struct verify_past *verify_past_open(const struct round *round, const struct gate *gate,
                                     struct pl_error *err)
{
    struct store *store = round->turn->store;
    struct arena *arena = round->turn->arena;
    struct verify_past *past = arena_new(arena, struct verify_past, 1);
    *past = (struct verify_past){ .round = round, .gate = gate };
    struct requests earlier;
    if (store_requests_before(store, INT64_MAX, EARLIER_REQUESTS, arena, &earlier, err) < 0 ||
        store_incidents(store, 1U << INCIDENT_ACCEPTED, arena, &past->accepted,
                        &past->accepted_count, err) < 0)
        return NULL;
    for (const struct request *request = earlier.items; request < earlier.items + earlier.count;
         request++) {
        struct failed_verify failure = { .from_us = request->time_us,
                                         .until_us = request->ended_us };
        struct pl_error ignored;
        if (request->purpose == PURPOSE_VERIFY)
            hostlist_expand(verify_result_parse(request->result, arena).fail.nodes, arena,
                            &failure.nodes, &ignored);
        hostnames_sort(&failure.nodes);
        if (failure.nodes.count)
            *arena_push(arena, past->failures, past->failure_count) = failure;
    }
    return past;
}

/* ---- Faults */

static bool is_accepted(const struct verify_past *past, const struct finding *finding)
{
    for (size_t i = 0; i < past->accepted_count; i++)
        if (past->accepted[i].id == finding->incident)
            return true;
    return false;
}

int verify_past_choose(struct verify_past *past, const struct measure *measure,
                       struct pl_error *err)
{
    const struct turn *turn = past->round->turn;
    struct findings findings;
    if (store_measure_findings(turn->store, measure->id, 0, turn->now_us, turn->arena, &findings,
                               err) < 0)
        return -1;
    past->measure = measure;
    past->faults = past->accepted_faults = (struct findings){ 0 };
    for (size_t i = 0; i < findings.count; i++) {
        struct finding *finding = findings.items[i];
        bool is_normal = is_accepted(past, finding) && !finding_is_failing(finding);
        if (finding->kind != KIND_CONTRAST)
            findings_add(is_normal ? &past->accepted_faults : &past->faults, turn->arena, finding);
    }
    return 0;
}

void verify_past_allow(const struct verify_past *past, const struct sample_place *place,
                       struct gate_sample *sample)
{
    for (size_t i = 0; i < past->accepted_faults.count; i++) {
        const struct finding *fault = past->accepted_faults.items[i];
        if (!finding_lasted(fault, sample->time_us))
            continue;
        int count = culprit_meetings(&fault->culprit, place, sample->time_us);
        sample->accepted += count > 0 && fault->share == 1 ? (float)fault->size : 0;
        sample->accepted_at_most += (float)(count * fault->size);
    }
}

/* ---- Learned from samples */

static bool has_failed_verify(const struct verify_past *past, const struct sample_place *place,
                              int64_t time_us)
{
    for (size_t i = 0; i < past->failure_count; i++) {
        const struct failed_verify *failure = &past->failures[i];
        for (size_t n = 0; n < place->node_count; n++)
            if (time_us >= failure->from_us && time_us <= failure->until_us &&
                hostnames_contain(&failure->nodes, place->nodes[n]->name))
                return true;
    }
    return false;
}

static int take_sample(void *context, const struct sample *sample, struct pl_error *err)
{
    (void)err;
    struct verify_past *past = context;
    const struct cluster *cluster = past->round->situation->cluster;
    struct sample_place place;
    struct gate_sample converted;
    sample_place_find(&place, cluster, past->round->fabric, past->measure, sample->subject,
                      sample->peer, NULL, 0);
    if (!gate_sample_of(sample, &place, cluster, sample->time_us / HOUR_US, &converted) ||
        findings_explain(&past->faults, &place, sample->time_us) ||
        has_failed_verify(past, &place, sample->time_us))
        return 0;
    verify_past_allow(past, &place, &converted);
    *array_push(past->samples.items, past->samples.count) = converted;
    return 0;
}

/* The past reaches back to before any fault that it holds, however long that has lasted. */
static int64_t healthy_since_us(const struct verify_past *past, int64_t until_us)
{
    int64_t healthy_until_us = until_us;
    for (size_t i = 0; i < past->faults.count; i++) {
        const struct finding *fault = past->faults.items[i];
        if (!fault->ended_us || fault->ended_us > until_us - PAST_US)
            healthy_until_us = MIN(healthy_until_us, fault->began_us);
    }
    return healthy_until_us - PAST_US;
}

static struct yardstick *learn_until(struct verify_past *past, int64_t until_us,
                                     struct pl_error *err)
{
    struct yardstick *yardstick = NULL;
    past->samples = (struct gate_samples){ 0 };
    if (store_samples(past->round->turn->store, past->measure->id, healthy_since_us(past, until_us),
                      until_us - 1, take_sample, past, err) == 0)
        yardstick = gate_learn(past->gate, past->measure, past->samples);
    free(past->samples.items);
    return yardstick;
}

struct yardstick *verify_past_yardstick(struct verify_past *past, struct pl_error *err)
{
    const struct turn *turn = past->round->turn;
    const struct request *request = past->round->request;
    const struct measure *measure = past->measure;
    if (request->against_us)
        return learn_until(past, request->against_us, err);

    struct levels levels;
    if (store_levels(turn->store, measure->id, turn->arena, &levels, err) < 0)
        return NULL;
    struct levels settled = { levels.items, 0 };
    for (size_t i = 0; i < levels.count; i++)
        if (levels.items[i].first_us <= request->time_us - SETTLED_US)
            settled.items[settled.count++] = levels.items[i];
    struct yardstick *yardstick = settled.count && settled.count == levels.count
                                      ? gate_learn(past->gate, measure, (struct gate_samples){ 0 })
                                      : learn_until(past, request->time_us, err);
    if (yardstick && settled.count &&
        yardstick_recall(yardstick, turn->store, &settled, turn->arena, err) < 0) {
        yardstick_destroy(yardstick);
        return NULL;
    }
    return yardstick;
}
