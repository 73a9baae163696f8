#include "cycle/verify_evidence.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "cycle/verify_past.h"
#include "store/facts.h"
#include <math.h>

struct evidence_reader {
    const struct round *round;
    const struct cluster *cluster;
    struct arena *arena;
    struct gate *gate;
    bool *has_run; /* for each node */
    struct facts facts;
    struct verify_past *past;
};

/* ---- Jobs */

enum { NAMES_NODES = 1, NAMES_NOBODY = 2 };

/* From a run's id to what its samples tell of where it failed. */
static struct map *index_failures(const struct request_samples *samples)
{
    struct map *failures = map_create(sizeof(int));
    for (const struct measure_samples *taken = samples->measures;
         taken < samples->measures + samples->measure_count; taken++) {
        for (size_t i = 0; i < taken->count; i++) {
            const struct sample *sample = &taken->items[i].sample;
            if (sample->outcome != OUTCOME_OK)
                *(int *)map_slot(failures, &sample->run, sizeof sample->run) |=
                    sample->subject > 0 && sample->outcome != OUTCOME_NOT_STARTED ? NAMES_NODES
                                                                                  : NAMES_NOBODY;
        }
    }
    return failures;
}

static void note_job(struct evidence_reader *reader, const struct job *job, const struct runs *runs,
                     const struct map *failures)
{
    const struct strings *names = job_nodes(job);
    struct gate_job usual = { job->order.pairing, (size_t)job->order.node_count, .miss = NULL };
    if (job->state != JOB_DONE || !runs->count)
        usual.miss = is_empty(job->reason) ? "its job launched nothing" : job->reason;
    if (job->state == JOB_CANCELLED && same(job->reason, reader->round->request->stopped))
        return;

    struct map *sunk = map_create(sizeof(const struct run *));
    for (const struct run *run = runs->items; run < runs->items + runs->count; run++) {
        const int *failure = map_find(failures, &run->id, sizeof run->id);
        struct strings nodes = { 0 };
        struct pl_error ignored;
        if (run->outcome != OUTCOME_OK && (!failure || *failure != NAMES_NODES))
            hostlist_expand(run->nodes, reader->arena, &nodes, &ignored);
        for (size_t i = 0; i < nodes.count; i++)
            *(const struct run **)map_slot_name(sunk, nodes.items[i]) = run;
    }
    for (size_t i = 0; i < names->count; i++) {
        const struct node *node = cluster_node_named(reader->cluster, names->items[i]);
        const struct run **run = map_find_name(sunk, names->items[i]);
        struct gate_job part = usual;
        if (!node)
            continue;
        if (run) {
            part.miss = arena_printf(reader->arena, "%s: %s", (*run)->check,
                                     is_empty((*run)->reason) ? outcome_names[(*run)->outcome]
                                                              : (*run)->reason);
            part.is_set_up = (*run)->fault == FAULT_SETUP;
        }
        reader->has_run[node - reader->cluster->nodes] |= runs->count > 0;
        gate_note_job(reader->gate, (size_t)(node - reader->cluster->nodes), &part);
    }
    map_destroy(sunk);
}

/* ---- Facts */

static int take_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct evidence_reader *reader = context;
    const struct node *node =
        is_empty(fact->node) ? NULL : cluster_node_named(reader->cluster, fact->node);
    if (node && reader->has_run[node - reader->cluster->nodes] && is_empty(fact->stack))
        *arena_push(reader->arena, reader->facts.items, reader->facts.count) =
            fact_copy(fact, reader->arena);
    return 0;
}

/* Of the rail, or of each node's fastest port.  */
static double *port_rates(const struct evidence_reader *reader, const char *rail)
{
    double *rates = arena_new(reader->arena, double, reader->cluster->count);
    const char *prefix = is_empty(rail) ? "" : arena_printf(reader->arena, "%s.", rail);
    for (const struct fact *fact = reader->facts.items;
         fact < reader->facts.items + reader->facts.count; fact++) {
        if (fact_port_rate(fact) == 0 || !starts_with(fact->name, prefix))
            continue;
        double *rate =
            &rates[cluster_node_named(reader->cluster, fact->node) - reader->cluster->nodes];
        *rate = fmax(*rate, fact_port_rate(fact));
    }
    return rates;
}

/* ---- Samples */

static int weigh_measure(struct evidence_reader *reader, const struct measure_samples *taken,
                         struct pl_error *err)
{
    const struct measure *measure = taken->measure;
    struct gate_measure measured = {
        .measure = measure,
        .under_load = taken->items[0].job->order.pairing == PAIRING_ACROSS,
        .now.items = arena_new(reader->arena, struct gate_sample, taken->count),
        .port_rates = same(measure->unit, "MB/s") ? port_rates(reader, measure->rail) : NULL,
    };
    if (verify_past_choose(reader->past, measure, err) < 0)
        return -1;
    for (const struct job_sample *item = taken->items; item < taken->items + taken->count; item++) {
        struct gate_sample *converted = &measured.now.items[measured.now.count];
        struct sample_place place;
        sample_place_find(&place, reader->cluster, reader->round->fabric, measure,
                          item->sample.subject, item->sample.peer, NULL, 0);
        if (!gate_sample_of(&item->sample, &place, reader->cluster, item->job->id, converted))
            continue;
        measured.now.count++;
        verify_past_allow(reader->past, &place, converted);
        converted->tries_route =
            job_tries_route(item->job->order.pairing, (size_t)item->job->order.node_count);
    }
    if (!measured.under_load && !(measured.past = verify_past_yardstick(reader->past, err)))
        return -1;
    gate_weigh(reader->gate, &measured);
    yardstick_destroy(measured.past);
    return 0;
}

int verify_weigh(const struct round *round, const struct request_samples *samples,
                 struct gate *gate, struct facts *facts, struct pl_error *err)
{
    const struct turn *turn = round->turn;
    const struct cluster *cluster = round->situation->cluster;
    struct evidence_reader reader = { round, cluster, turn->arena, gate,
                                      .has_run = arena_new(turn->arena, bool, cluster->count) };
    struct map *failures = index_failures(samples);
    for (size_t j = 0; j < round->jobs.count; j++)
        note_job(&reader, &round->jobs.items[j], &samples->runs[j], failures);
    map_destroy(failures);

    /* A node's clock may be ahead of ours. */
    if (store_facts_at(turn->store, NULL, turn->now_us + HOUR_US, take_fact, &reader, err) < 0 ||
        !(reader.past = verify_past_open(round, gate, err)))
        return -1;
    *facts = reader.facts;
    int result = 0;
    for (size_t s = 0; s < samples->measure_count && result == 0; s++)
        result = weigh_measure(&reader, &samples->measures[s], err);
    return result;
}
