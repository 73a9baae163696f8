#include "sim/trial.h"

#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t RERUN_DELAY_US = 12 * MINUTE_US;

struct trial *trial_create(struct machine *machine)
{
    machine_open(machine);
    struct arena *arena = arena_create();
    struct trial *trial = arena_new(arena, struct trial, 1);
    *trial = (struct trial){ .machine = machine,
                             .arena = arena,
                             .pages = map_create(sizeof(struct page)) };
    struct check *checks = arena_new(arena, struct check, 2);
    checks[0].name = "pairs";
    checks[1].name = "allgather";
    trial->config = (struct config){ .checks = checks, .check_count = 2 };
    return trial;
}

void trial_destroy(struct trial *trial)
{
    for (size_t i = 0; i < map_count(trial->pages); i++)
        free(((struct page *)map_value_at(trial->pages, i))->bytes);
    map_destroy(trial->pages);
    free(trial->samples.items);
    free(trial->incidents);
    machine_destroy(trial->machine);
    arena_destroy(trial->arena);
}

size_t trial_memory_bytes(const struct trial *trial)
{
    size_t bytes = 0;
    for (size_t i = 0; i < map_count(trial->pages); i++)
        bytes += ((struct page *)map_value_at(trial->pages, i))->size;
    return bytes;
}

/* ---- The archive */

static void read_page(void *context, struct arena *arena, struct page *page)
{
    const struct page *kept = map_find_name(((struct trial *)context)->pages, page->key);
    if (kept)
        *page =
            (struct page){ page->key, arena_copy(arena, kept->bytes, 1, kept->size), kept->size };
}

static void read_changes(void *context, int64_t since_us, int64_t until_us, struct arena *arena,
                         struct facts *changes)
{
    const struct machine *machine = ((struct trial *)context)->machine;
    for (const struct fact *fact = machine->facts; fact < machine->facts + machine->fact_count;
         fact++)
        if (fact->previous && fact->time_us >= since_us && fact->time_us <= until_us)
            *arena_push(arena, changes->items, changes->count) = *fact;
}

static void read_no_facts(void *context, const char *node, int64_t time_us, struct arena *arena,
                          struct facts *facts)
{
    (void)context, (void)node, (void)time_us, (void)arena, (void)facts;
}

static void read_no_run(void *context, int64_t id, struct arena *arena, struct run *run)
{
    (void)context, (void)id, (void)arena, (void)run;
}

/* ---- A pass */

static struct incident copy_incident(struct trial *trial, struct incident incident)
{
    struct arena *arena = trial->arena;
    incident.culprit = arena_strdup(arena, incident.culprit);
    incident.summary = arena_strdup(arena, incident.summary);
    incident.nodes.items =
        arena_copy(arena, incident.nodes.items, incident.nodes.count, sizeof(char *));
    incident.causes =
        arena_copy(arena, incident.causes, incident.cause_count, sizeof(struct cause));
    for (size_t i = 0; i < incident.cause_count; i++)
        incident.causes[i] = (struct cause){ .fact = arena_strdup(arena, incident.causes[i].fact) };
    incident.next = (struct strings){ 0 };
    return incident;
}

static void keep_judgment(struct trial *trial, const struct judgment *judgment)
{
    for (const struct page *page = judgment->pages; page < judgment->pages + judgment->page_count;
         page++) {
        struct page *kept = map_slot_name(trial->pages, page->key);
        kept->bytes = memcpy(xrealloc(kept->bytes, 1, page->size + 1), page->bytes, page->size);
        kept->size = page->size;
    }
    trial->suspected += judgment->suspect_count > 0;
    for (size_t i = 0; i < judgment->overturned_count; i++)
        trial->incidents[judgment->overturned[i]->id - 1].state = INCIDENT_DISMISSED;
    for (const struct ruling *ruling = judgment->rulings;
         ruling < judgment->rulings + judgment->ruling_count; ruling++) {
        if (!ruling->precedent && ruling->merged)
            continue;
        struct incident incident = copy_incident(trial, ruling->incident);
        incident.merged_into = ruling->merged;
        incident.id =
            ruling->precedent ? ruling->precedent->id : (int64_t)trial->incident_count + 1;
        if (!ruling->precedent)
            *array_push(trial->incidents, trial->incident_count) = incident;
        if (incident.state == INCIDENT_OPEN &&
            trial->incidents[incident.id - 1].state != INCIDENT_OPEN)
            strings_add(&trial->reopened, trial->arena, incident.summary);
        trial->incidents[incident.id - 1] = incident;
    }
}

static struct judge *open_judge(struct trial *trial, struct arena *scratch)
{
    struct machine *machine = trial->machine;
    struct judge_setting setting = {
        .config = &trial->config,
        .cluster = &machine->cluster,
        .measures = &machine->measures,
        .precedents =
            arena_copy(scratch, trial->incidents, trial->incident_count, sizeof(struct incident)),
        .precedent_count = trial->incident_count,
        .wished_run = trial->last_run,
        .archive = { trial, read_page, read_changes, read_no_facts, read_no_run, NULL },
    };
    trial->last_run = machine->runs;
    return judge_create(&setting);
}

static void give_facts(const struct trial *trial, struct judge *judge, int64_t until_us)
{
    const struct machine *machine = trial->machine;
    for (const struct fact *fact = machine->facts; fact < machine->facts + machine->fact_count;
         fact++)
        if (fact->time_us > judge_fact_cursor(judge) && fact->time_us <= until_us)
            judge_add_fact(judge, fact);
}

static void give_samples(struct trial *trial, struct judge *judge)
{
    for (size_t i = 0; i < trial->samples.count; i++)
        judge_add_sample(judge, &trial->samples.items[i]);
    judge_advance(judge);
}

static void drop_judged_samples(struct trial *trial, const struct judge *judge)
{
    size_t kept = 0;
    for (size_t i = 0; i < trial->samples.count; i++)
        if (trial->samples.items[i].time_us > judge_cursor(judge, trial->samples.items[i].measure))
            trial->samples.items[kept++] = trial->samples.items[i];
    trial->samples.count = kept;
}

/* Returns whether anything was run again, at `rerun_us`. */
static bool make_pass(struct trial *trial, int64_t rerun_us)
{
    struct arena *scratch = arena_create();
    struct judge *judge = open_judge(trial, scratch);
    give_facts(trial, judge, trial->samples.items[trial->samples.count - 1].time_us);
    give_samples(trial, judge);
    judge_checkpoint(judge);
    drop_judged_samples(trial, judge);
    const struct judgment *judgment = judge_conclude(judge, true);
    keep_judgment(trial, judgment);
    size_t before = trial->samples.count;
    for (size_t i = 0; i < judgment->wish_count && rerun_us; i++)
        machine_rerun(trial->machine, rerun_us, judgment->wishes[i].check,
                      &judgment->wishes[i].nodes, &trial->samples);
    trial->rerun_count += trial->samples.count - before;
    judge_destroy(judge);
    arena_destroy(scratch);
    return trial->samples.count > before;
}

static void run_import(struct trial *trial, int64_t from_us, int64_t until_us)
{
    struct arena *scratch = arena_create();
    struct judge *judge = open_judge(trial, scratch);
    give_facts(trial, judge, until_us - trial->machine->options.sweep_us);
    for (int64_t time_us = from_us; time_us < until_us;
         time_us += trial->machine->options.sweep_us) {
        give_samples(trial, judge);
        trial->samples.count = 0;
        machine_sweep(trial->machine, time_us, &trial->samples);
        trial->sample_total += trial->samples.count;
    }
    give_samples(trial, judge);
    judge_checkpoint(judge);
    drop_judged_samples(trial, judge);
    keep_judgment(trial, judge_conclude(judge, true));
    judge_destroy(judge);
    arena_destroy(scratch);
}

void trial_run(struct trial *trial, enum trial_feed feed, int64_t from_us, int64_t until_us)
{
    enum { MOST_RERUNS = 3 };
    const struct machine_options *options = &trial->machine->options;
    if (feed == FEED_IMPORT) {
        run_import(trial, from_us, until_us);
        return;
    }
    for (int64_t time_us = from_us; time_us < until_us; time_us += options->sweep_us) {
        size_t before = trial->samples.count;
        machine_sweep(trial->machine, time_us, &trial->samples);
        trial->sample_total += trial->samples.count - before;
        int reruns = 1;
        while (make_pass(trial, feed == FEED_LIVE && reruns <= MOST_RERUNS
                                    ? time_us + options->spread_us + reruns * RERUN_DELAY_US
                                    : 0))
            reruns++;
    }
}

struct trial *trial_of(struct machine *machine, enum trial_feed feed)
{
    struct trial *trial = trial_create(machine);
    trial_run(trial, feed, machine->options.start_us, machine_end_us(machine));
    return trial;
}

/* ---- The score */

static bool has_exactly(const struct trial *trial, const struct incident *incident,
                        const struct flaw *flaw)
{
    for (size_t i = 0; i < incident->nodes.count; i++) {
        int64_t index =
            cluster_node_named(&trial->machine->cluster, incident->nodes.items[i])->id - 1;
        if (index < flaw->first || index > flaw->last)
            return false;
    }
    return (int)incident->nodes.count == flaw->last - flaw->first + 1;
}

static bool is_of_flaw(const struct trial *trial, const struct incident *incident,
                       const struct flaw *flaw)
{
    const char *cause = incident->cause_count ? incident->causes[0].fact : "";
    bool ends = flaw->until_us < machine_end_us(trial->machine);
    if (incident->merged_into || incident->confirmed_us < flaw->from_us ||
        incident->state != (ends ? INCIDENT_RESOLVED : INCIDENT_OPEN))
        return false;
    switch (flaw->kind) {
    case FLAW_UPGRADE:
        return incident->scope == SCOPE_STACK && same(incident->culprit, "openmpi") &&
               same(cause, "mpi.version");
    case FLAW_LAUNCHES:
        return incident->scope == SCOPE_STACK && same(incident->culprit, "mvapich") &&
               incident->kind == KIND_FAILING;
    case FLAW_UPLINK:
        return incident->scope == SCOPE_SWITCH && has_exactly(trial, incident, flaw);
    case FLAW_FIRMWARE:
        return incident->scope == SCOPE_GROUP && has_exactly(trial, incident, flaw) &&
               same(cause, "mlx5_0.firmware");
    case FLAW_POWER_CUT:
        return incident->scope == SCOPE_GROUP && has_exactly(trial, incident, flaw) &&
               incident->kind == KIND_FAILING;
    default:
        return incident->scope == SCOPE_NODE && has_exactly(trial, incident, flaw);
    }
}

struct score trial_score(const struct trial *trial)
{
    const struct machine *machine = trial->machine;
    struct score score = { .strays = trial->incident_count + trial->reopened.count, .right = true };
    for (const struct flaw *flaw = machine->flaws; flaw < machine->flaws + machine->flaw_count;
         flaw++) {
        size_t i = 0;
        while (i < trial->incident_count && !is_of_flaw(trial, &trial->incidents[i], flaw))
            i++;
        score.found[flaw->kind] = i < trial->incident_count;
        score.right &= score.found[flaw->kind];
        score.strays -= score.found[flaw->kind];
        if (score.found[flaw->kind])
            score.sweeps[flaw->kind] =
                ceil((double)(trial->incidents[i].confirmed_us - flaw->from_us) /
                     (double)machine->options.sweep_us);
    }
    score.right &= score.strays == 0;
    return score;
}

void trial_print(const struct trial *trial)
{
    const struct machine *machine = trial->machine;
    struct score score = trial_score(trial);
    for (const struct flaw *flaw = machine->flaws; flaw < machine->flaws + machine->flaw_count;
         flaw++)
        if (!score.found[flaw->kind])
            printf("  missed %s on %s..%s from %s\n", flaw_names[flaw->kind],
                   machine->cluster.nodes[flaw->first].name,
                   machine->cluster.nodes[flaw->last].name, time_iso(flaw->from_us).text);
    for (const struct incident *incident = trial->incidents;
         incident < trial->incidents + trial->incident_count; incident++) {
        bool stray = true;
        for (size_t i = 0; i < machine->flaw_count; i++)
            stray &= !is_of_flaw(trial, incident, &machine->flaws[i]);
        if (stray)
            printf("  %s %s, confirmed %s: %s\n",
                   incident->merged_into ? "merged" : incident_state_names[incident->state],
                   scope_names[incident->scope], time_iso(incident->confirmed_us).text,
                   incident->summary);
    }
    for (size_t i = 0; i < trial->reopened.count; i++)
        printf("  reopened: %s\n", trial->reopened.items[i]);
}
