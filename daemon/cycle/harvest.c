#include "cycle/harvest.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "ingest/ingest.h"
#include "launch/spool.h"
#include "launch/trial.h"
#include "model/secrets.h"
#include "plan/situation.h"
#include "store/coverage.h"
#include "store/facts.h"
#include "store/nodes.h"
#include "store/runs.h"
#include "store/samples.h"
#include <string.h>

/* The script keeps 4 MiB and a little for each node; the database keeps less. */
enum { MAX_READ_BYTES = 64 << 20, MAX_STORED_BYTES = 64 << 10 };
/* Far above what any real job yields, and low enough to fit in memory. */
enum { MAX_RESULTS = 2000000 };

struct yield {
    struct run run;
    struct reading *readings;
    struct fact *facts;
    struct counter *counters;
    size_t reading_count, fact_count, counter_count;
};

struct harvest {
    struct arena *arena;
    struct yield *yields; /* the last is the one being read */
    size_t count, result_count;
    struct strings secrets; /* a reason quotes output, and anybody may read it */
    bool under_load;
    bool lacks_partner; /* the job had one node, in a cluster of more */
};

static struct yield *make_room(struct harvest *harvest, struct pl_error *err)
{
    if (++harvest->result_count <= MAX_RESULTS)
        return &harvest->yields[harvest->count - 1];
    pl_error_set(err, PL_BAD_INPUT, "it gave more than %d results", MAX_RESULTS);
    return NULL;
}

static void keep_strings(struct arena *arena, const char **const *strings)
{
    for (; *strings; strings++)
        **strings = arena_strdup(arena, **strings);
}
#define KEEP_STRINGS(arena, ...) keep_strings(arena, (const char **const[]){ __VA_ARGS__, NULL })

static int keep_reading(void *context, const struct reading *reading, struct pl_error *err)
{
    struct harvest *harvest = context;
    struct yield *yield = make_room(harvest, err);
    if (!yield)
        return -1;
    struct reading *kept = arena_push(harvest->arena, yield->readings, yield->reading_count);
    *kept = *reading;
    struct measure *measure = &kept->measure;
    if (harvest->under_load) /* or it would look like a regression */
        measure->variant = variant_extended(measure->variant, LOADED_VARIANT, harvest->arena);
    KEEP_STRINGS(harvest->arena, &kept->node, &kept->peer, &kept->nodes, &kept->run,
                 &measure->check, &measure->stack, &measure->variant, &measure->metric,
                 &measure->rail, &measure->unit);
    return 0;
}

static int keep_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    struct harvest *harvest = context;
    struct yield *yield = make_room(harvest, err);
    if (!yield)
        return -1;
    *arena_push(harvest->arena, yield->facts, yield->fact_count) = fact_copy(fact, harvest->arena);
    return 0;
}

static int keep_counter(void *context, const struct counter *counter, struct pl_error *err)
{
    struct harvest *harvest = context;
    struct yield *yield = make_room(harvest, err);
    if (!yield)
        return -1;
    struct counter *kept = arena_push(harvest->arena, yield->counters, yield->counter_count);
    *kept = *counter;
    KEEP_STRINGS(harvest->arena, &kept->node, &kept->name);
    return 0;
}

static const char *read_output(const struct job *job, const char *name, const char *ending,
                               struct arena *arena, struct pl_error *err)
{
    struct text content = { 0 };
    const char *output = NULL;
    if (spool_read(job, arena_printf(arena, "%s.%s", name, ending), MAX_READ_BYTES, &content,
                   err) == 0)
        output = utf8_repair(text_string(&content), content.length, arena);
    text_free(&content);
    return output;
}

static const char *abridge(const char *output, struct arena *arena)
{
    size_t length = strlen(output), half = MAX_STORED_BYTES / 2;
    if (length <= MAX_STORED_BYTES)
        return arena_strdup(arena, output);
    return arena_printf(arena, "%s\n[%zu bytes left out]\n%s", utf8_repair(output, half, arena),
                        length - 2 * half, utf8_repair(output + length - half, half, arena));
}

/* `check` is NULL for a run that is to give no samples. */
static int read_run(struct harvest *harvest, const struct job *job, const struct check *check,
                    const struct journal_run *entry, struct arena *scratch, struct pl_error *err)
{
    struct run *run = &arena_push(harvest->arena, harvest->yields, harvest->count)->run;
    *run = entry->run;
    run->job = job->id;
    harvest->under_load = job->order.pairing == PAIRING_ACROSS;
    if (!(run->out = read_output(job, entry->name, "out", scratch, err)) ||
        !(run->err = read_output(job, entry->name, "err", scratch, err)))
        return -1;
    struct sink sink = { harvest, keep_reading, keep_fact, keep_counter };
    if (check && (check->command ? ingest_command_run : ingest_probe_run)(check, run, &sink,
                                                                          scratch, err) < 0)
        return -1;
    if (entry->obstructed) {
        run->fault = FAULT_SETUP;
        run->reason = trim(printable(arena_printf(scratch, "%.600s", run->err), false, scratch));
    }
    run->reason =
        arena_strdup(harvest->arena, secrets_hide(&harvest->secrets, run->reason, scratch));
    run->out = abridge(run->out, harvest->arena);
    run->err = abridge(run->err, harvest->arena);
    return 0;
}

/* Whatever ends a job from outside kills its last launches first, which is no fault of theirs. */
static size_t runs_that_count(const struct journal *journal)
{
    size_t count = journal->run_count;
    while (!journal->ended_us && count > 0 &&
           journal->runs[count - 1].run.outcome == OUTCOME_CRASHED)
        count--;
    return count;
}

static int find_lack_of_partner(const struct turn *turn, const struct journal *journal,
                                struct harvest *harvest, struct pl_error *err)
{
    struct cluster cluster;
    if (journal->nodes.count != 1)
        return 0;
    if (store_cluster(turn->store, turn->config, harvest->arena, &cluster, err) < 0)
        return -1;
    for (size_t i = 0; i < cluster.count; i++)
        harvest->lacks_partner |= node_is_watched(&cluster.nodes[i]) &&
                                  !same(cluster.nodes[i].name, journal->nodes.items[0]);
    return 0;
}

struct harvest *harvest_read(const struct turn *turn, const struct job *job,
                             const struct journal *journal, struct arena *arena,
                             struct pl_error *err)
{
    struct harvest *harvest = arena_new(arena, struct harvest, 1);
    harvest->arena = arena;
    harvest->secrets = config_secrets(turn->config, arena);
    if (find_lack_of_partner(turn, journal, harvest, err) < 0)
        return NULL;
    size_t counting = runs_that_count(journal);
    for (size_t i = 0; i < journal->run_count; i++) {
        const struct journal_run *entry = &journal->runs[i];
        const struct check *check = job_check(turn->config, job, entry->run.check);
        struct arena *scratch = arena_create();
        int result = read_run(harvest, job, i < counting ? check : NULL, entry, scratch, err);
        arena_destroy(scratch);
        if (result < 0)
            return NULL;
        struct yield *yield = &harvest->yields[i];
        if (i >= counting) {
            yield->run.outcome = OUTCOME_NOT_STARTED;
            yield->run.reason = "its job was ended under it";
        } else if (!check) {
            yield->run.reason = "its check is no longer configured, so it was not read";
        }
        if (job->order.purpose == PURPOSE_DOCTOR)
            *yield = (struct yield){ .run = yield->run };
    }
    return harvest;
}

static void add_names(struct map *set, const char *hostlist, struct arena *arena)
{
    struct strings names = { 0 };
    struct pl_error ignored; /* storing the samples has met it */
    hostlist_expand(hostlist ? hostlist : "", arena, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        map_slot_name(set, names.items[i]);
}

/* A node counts as measured if it gave a value, or the launch had nothing to measure there. Where
 * there are other nodes, a node that was paired with itself has not been on the fabric. */
static int note_visits(const struct turn *turn, const struct harvest *harvest,
                       const struct yield *yield, struct pl_error *err)
{
    const struct run *run = &yield->run;
    const struct check *check = config_check(turn->config, run->check);
    if (!check)
        return 0;
    bool counts = !(harvest->lacks_partner && check->layout == LAYOUT_PAIRS &&
                    check->scope == CHECK_OF_NODES);
    struct arena *scratch = arena_create();
    struct map *measured = map_create(1);
    if (counts && run->outcome == OUTCOME_OK)
        add_names(measured, run->nodes, scratch);
    for (size_t i = 0; counts && run->outcome != OUTCOME_OK && i < yield->reading_count; i++) {
        const struct reading *reading = &yield->readings[i];
        const char *places[] = { reading->node, reading->peer, reading->nodes };
        for (size_t k = 0; k < COUNT_OF(places) && reading->outcome == OUTCOME_OK; k++)
            add_names(measured, places[k], scratch);
    }
    int result = store_coverage_add(turn->store, run, measured, err);
    map_destroy(measured);
    arena_destroy(scratch);
    return result;
}

static int store_yield(const struct turn *turn, const struct harvest *harvest,
                       const struct yield *yield, struct pl_error *err)
{
    struct store *store = turn->store;
    struct run run = yield->run;
    if (store_run_add(store, &run, err) < 0)
        return -1;
    for (size_t i = 0; i < yield->fact_count; i++) {
        int added = store_fact_add(store, &yield->facts[i], err);
        if (added < 0 ||
            (added && store_coverage_note_fact(store, turn->config, &yield->facts[i], err) < 0))
            return -1;
    }
    for (size_t i = 0; i < yield->counter_count; i++)
        if (store_counter_add(store, run.id, &yield->counters[i], err) < 0)
            return -1;
    if (store_run_samples(store, turn->config, run.id, yield->readings, yield->reading_count, err) <
        0)
        return -1;
    return note_visits(turn, harvest, yield, err);
}

int harvest_store(const struct turn *turn, const struct harvest *harvest, struct pl_error *err)
{
    for (size_t i = 0; i < harvest->count; i++)
        if (store_yield(turn, harvest, &harvest->yields[i], err) < 0)
            return -1;
    return 0;
}
