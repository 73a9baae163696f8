#include "bundle/bundle.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "base/identity.h"
#include "base/map.h"
#include "base/memory.h"
#include "bundle/reproduce.h"
#include "model/secrets.h"
#include "query/export.h"
#include "render/csv.h"
#include "render/incident_detail.h"
#include "render/json.h"
#include "store/facts.h"
#include "store/incidents.h"
#include "store/jobs.h"
#include "store/nodes.h"
#include "store/runs.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Enough to convince, and small enough to attach. */
enum { MAX_AFFECTED = 16, MAX_HEALTHY = 4, MAX_BAD_JOBS = 3, MAX_RUNS_OF_JOB = 8, JOB_PAGE = 200 };
#define CONTEXT_US (7 * DAY_US) /* of samples on either side of the fault's start */
#define MAX_ARCHIVE_BYTES ((size_t)1 << 30)

static const char contents[] =
    "\nIn this archive\n"
    "  incident.json  the above, for programs\n"
    "  samples.csv    results on the nodes named below, from a week before the fault to a week "
    "after\n"
    "  facts.csv      their firmware, links and software, with every change\n"
    "  counters.csv   their error counters that rose\n"
    "  runs/          raw output from before and during the fault, where it is still stored\n";

struct bundle {
    const struct survey *survey;
    const struct incident *incident;
    const char *folder;
    struct strings affected, healthy; /* a few of each */
    struct strings both;
    struct strings secrets;
    int64_t since_us, until_us;
    struct text text; /* of the file being made */
};

/* Writes the bundle's text, and empties it. */
static int put_file(struct bundle *bundle, const char *name, mode_t mode, struct pl_error *err)
{
    int result = file_write(path_resolve(bundle->folder, name, bundle->survey->arena),
                            text_string(&bundle->text), bundle->text.length, mode, err);
    text_clear(&bundle->text);
    return result;
}

/* What a whole stack or cluster shares sets no node apart. */
static bool spoils_reference(const struct bundle *bundle, const struct incident *incident)
{
    if (incident->scope == SCOPE_STACK || incident->scope == SCOPE_CLUSTER)
        return false;
    return incident->state != INCIDENT_RESOLVED ||
           (incident->resolved_us >= bundle->since_us && incident->began_us <= bundle->until_us);
}

/* Adds the nodes that have a fault of their own, or had one in the bundle's period. */
static int add_unsound_nodes(const struct bundle *bundle, struct map *unsound, struct pl_error *err)
{
    unsigned states = 1U << INCIDENT_SUSPECT | 1U << INCIDENT_OPEN | 1U << INCIDENT_RESOLVED |
                      1U << INCIDENT_ACCEPTED;
    struct incident *incidents;
    size_t count;
    if (store_incidents(bundle->survey->store, states, bundle->survey->arena, &incidents, &count,
                        err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!spoils_reference(bundle, &incidents[i]))
            continue;
        for (size_t n = 0; n < incidents[i].nodes.count; n++)
            map_slot_name(unsound, incidents[i].nodes.items[n]);
    }
    return 0;
}

static int choose_nodes(struct bundle *bundle, struct pl_error *err)
{
    const struct survey *survey = bundle->survey;
    const struct strings *nodes = &bundle->incident->nodes;
    struct cluster cluster;
    if (store_cluster(survey->store, survey->config, survey->arena, &cluster, err) < 0)
        return -1;
    struct map *unsound = map_of_names(nodes);
    int result = add_unsound_nodes(bundle, unsound, err);
    bundle->affected = (struct strings){ nodes->items, MIN(nodes->count, MAX_AFFECTED) };
    const struct node *first = nodes->count ? cluster_node_named(&cluster, nodes->items[0]) : NULL;
    for (size_t i = 0; i < cluster.count && bundle->healthy.count < MAX_HEALTHY; i++) {
        const struct node *node = &cluster.nodes[i];
        if (!node->retired && (!first || same(node->group, first->group)) &&
            !map_find_name(unsound, node->name))
            strings_add(&bundle->healthy, survey->arena, node->name);
    }
    map_destroy(unsound);
    strings_add_all(&bundle->both, survey->arena, &bundle->affected);
    strings_add_all(&bundle->both, survey->arena, &bundle->healthy);
    return result;
}

/* ---- Data */

static int put_samples(struct bundle *bundle, struct pl_error *err)
{
    const struct survey *survey = bundle->survey;
    const struct measure *measure = &bundle->incident->measure;
    struct filter filter = { .bytes = NO_BYTES,
                             .since_us = bundle->since_us,
                             .until_us = bundle->until_us };
    if (measure->id || config_check(survey->config, measure->check))
        filter.check = measure->check;
    if (bundle->affected.count > 0)
        filter.nodes = bundle->both;
    struct export *export = export_create(survey->store, survey->config, &filter, false, err);
    int more = export ? 1 : -1;
    while (more > 0)
        more = export_next(export, survey->store, &bundle->text, err);
    export_destroy(export);
    return more < 0 ? -1 : put_file(bundle, "samples.csv", 0644, err);
}

static int add_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct bundle *bundle = context;
    if (!is_empty(fact->node) && !strings_contain(&bundle->both, fact->node))
        return 0;
    text_add(&bundle->text, time_iso_exact(fact->time_us).text);
    struct fact shown = *fact;
    shown.value = secrets_hide(&bundle->secrets, fact->value, bundle->survey->arena);
    text_add_csv_fact(&bundle->text, &shown);
    text_add(&bundle->text, "\n");
    return 0;
}

static int add_counter(void *context, const struct counter *counter, struct pl_error *err)
{
    (void)err;
    struct bundle *bundle = context;
    if (!strings_contain(&bundle->both, counter->node))
        return 0;
    text_printf(&bundle->text, "%s,", time_iso(counter->time_us).text);
    text_add_csv_text(&bundle->text, counter->node);
    text_add(&bundle->text, ",");
    text_add_csv_text(&bundle->text, counter->name);
    text_printf(&bundle->text, ",%" PRId64 ",%s\n", counter->delta,
                counter->saturated ? "true" : "false");
    return 0;
}

/* Not through `export`, whose choice of nodes would leave out the facts of the stacks. */
static int put_facts_and_counters(struct bundle *bundle, struct pl_error *err)
{
    struct store *store = bundle->survey->store;
    text_add(&bundle->text, CSV_FACT_HEADER);
    if (store_facts_between(store, 0, bundle->until_us, add_fact, bundle, err) < 0 ||
        put_file(bundle, "facts.csv", 0644, err) < 0)
        return -1;
    text_add(&bundle->text, "time,node,counter,rise,saturated\n");
    if (store_counters_between(store, bundle->since_us, bundle->until_us, add_counter, bundle,
                               err) < 0)
        return -1;
    return put_file(bundle, "counters.csv", 0644, err);
}

/* ---- Raw output */

static bool shows_incident(const struct bundle *bundle, const struct run *run)
{
    const struct measure *measure = &bundle->incident->measure;
    if ((!is_empty(measure->check) && !same(run->check, measure->check)) ||
        (!is_empty(measure->stack) && !same(run->stack, measure->stack)) ||
        (!is_empty(measure->variant) && !same(run->variant, measure->variant)))
        return false;
    struct strings nodes = { 0 };
    struct pl_error ignored;
    hostlist_expand(run->nodes, bundle->survey->arena, &nodes, &ignored);
    for (size_t i = 0; i < nodes.count; i++)
        if (strings_contain(&bundle->affected, nodes.items[i]))
            return true;
    return bundle->affected.count == 0;
}

/* Returns how many of the job's runs were put in, or -1. */
static int put_runs(struct bundle *bundle, const struct job *job, const char *period,
                    struct pl_error *err)
{
    struct arena *arena = bundle->survey->arena;
    struct runs runs;
    if (store_runs_of_job(bundle->survey->store, job->id, WITHOUT_OUTPUT, arena, &runs, err) < 0)
        return -1;
    int count = 0;
    for (size_t i = 0; i < runs.count && count < MAX_RUNS_OF_JOB; i++) {
        struct run run;
        if (!shows_incident(bundle, &runs.items[i]))
            continue;
        if (store_run(bundle->survey->store, runs.items[i].id, WITH_OUTPUT, arena, &run, err) < 0)
            return -1;
        text_printf(&bundle->text, "# %s on %s at %s: %s, exit status %d\n%s\n# standard error\n%s",
                    run.check, run.nodes, time_iso(run.started_us).text, outcome_names[run.outcome],
                    run.exit_status, secrets_hide(&bundle->secrets, run.out, arena),
                    secrets_hide(&bundle->secrets, run.err, arena));
        if (put_file(bundle, arena_printf(arena, "runs/%s-%" PRId64 ".txt", period, run.id), 0644,
                     err) < 0)
            return -1;
        count++;
    }
    return count;
}

/* The latest few jobs up to the confirmation, and the last before the fault. */
static int put_raw_output(struct bundle *bundle, struct pl_error *err)
{
    const struct survey *survey = bundle->survey;
    const struct incident *incident = bundle->incident;
    struct job_filter filter = { .nodes = bundle->affected, .limit = JOB_PAGE };
    struct jobs jobs;
    int bad_jobs = 0;
    do {
        if (store_jobs_find(survey->store, &filter, survey->arena, &jobs, err) < 0)
            return -1;
        for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
            filter.before_id = job->id;
            bool is_before = job->ended_us < incident->began_us;
            if (!job->started_us || !job->ended_us ||
                (incident->confirmed_us && job->started_us > incident->confirmed_us) ||
                (!is_before && bad_jobs == MAX_BAD_JOBS))
                continue;
            int count = put_runs(bundle, job, is_before ? "before" : "during", err);
            if (count < 0 || (count > 0 && is_before) || job->ended_us < bundle->since_us)
                return count < 0 ? -1 : 0;
            bad_jobs += count > 0;
        }
    } while (jobs.count == JOB_PAGE);
    return 0;
}

/* ---- Words */

/* As `incidents ID` prints it. NULL on failure. */
static const char *printed(const struct survey *survey, const struct incident_detail *detail,
                           struct pl_error *err)
{
    char *buffer = NULL;
    size_t length = 0;
    struct terminal page = { open_memstream(&buffer, &length), .width = 100,
                             .now_us = survey->now_us, .arena = survey->arena };
    if (!page.out) {
        pl_error_set_errno(err, "cannot write the summary");
        return NULL;
    }
    incident_print(detail, &page);
    fclose(page.out);
    const char *text = arena_strdup(survey->arena, buffer);
    free(buffer);
    return text;
}

static int put_summary(struct bundle *bundle, const struct incident_detail *detail,
                       struct pl_error *err)
{
    const struct survey *survey = bundle->survey;
    /* One healthy partner for the affected nodes, or a pair where no node is to blame. */
    struct strings hosts = { bundle->both.items,
                             MIN(bundle->both.count, MAX(bundle->affected.count + 1, 2)) };
    const char *script =
        reproduce_script(survey->config, &bundle->incident->measure, &hosts, survey->arena);
    const char *osu =
        osu_command(survey->config, &bundle->incident->measure, &hosts, survey->arena);
    struct text *text = &bundle->text;
    const char *summary = printed(survey, detail, err);
    if (!summary)
        return -1;
    text_add(text, secrets_hide(&bundle->secrets, summary, survey->arena));
    text_add(text, contents);
    if (script)
        text_add(text,
                 "  reproduce.sh   repeats the measurement; its first lines say what it needs\n");
    text_printf(
        text, "\nAffected nodes in these files: %s\nOthers, for comparison: %s\n",
        printable(hostlist_compress(&bundle->affected, survey->arena), false, survey->arena),
        printable(hostlist_compress(&bundle->healthy, survey->arena), false, survey->arena));
    if (osu)
        text_printf(text, "\nThe nearest OSU micro-benchmark: %s\n", osu);
    if (put_file(bundle, "summary.txt", 0644, err) < 0)
        return -1;
    const char *json = json_flatten(json_incident_detail(detail), survey->arena);
    text_add(text, secrets_hide(&bundle->secrets, json, survey->arena));
    if (put_file(bundle, "incident.json", 0644, err) < 0)
        return -1;
    if (!script)
        return 0;
    text_add(text, script);
    return put_file(bundle, "reproduce.sh", 0755, err);
}

/* ---- The archive */

static int pack(struct bundle *bundle, const char *scratch, const char *name, const char *path,
                struct pl_error *err)
{
    struct arena *arena = bundle->survey->arena;
    const char *archive = path_resolve(scratch, "archive", arena);
    const char *const argv[] = { "tar",   "--owner=0", "--group=0",
                                 "-C",    scratch,     ends_with(path, ".tar") ? "-cf" : "-czf",
                                 archive, name,        NULL };
    struct child_result tar;
    if (child_run(&(struct child_request){ argv, .timeout_us = 5 * MINUTE_US }, arena, &tar, err) <
        0)
        return -1;
    if (tar.status != 0)
        return pl_fail(err, "tar failed: %s", trim(tar.err));
    if (file_read(archive, MAX_ARCHIVE_BYTES, &bundle->text, err) < 0)
        return -1;
    identity_use_own_files(true);
    int result = file_write(path, bundle->text.data, bundle->text.length, 0640, err);
    identity_use_own_files(false);
    return result;
}

int bundle_write(const struct survey *survey, const struct incident_detail *detail,
                 const char *path, struct pl_error *err)
{
    const struct incident *incident = &detail->incident;
    struct arena *arena = survey->arena;
    const char *temporary = is_empty(getenv("TMPDIR")) ? "/tmp" : getenv("TMPDIR");
    char *scratch = arena_printf(arena, "%s/plumbline-XXXXXX", temporary);
    if (!mkdtemp(scratch))
        return pl_fail_errno(err, "cannot make a folder in %s", temporary);
    const char *name = arena_printf(arena, "plumbline-incident-%" PRId64, incident->id);
    int64_t began_us = incident->began_us ? incident->began_us : survey->now_us;
    struct bundle bundle = {
        .survey = survey,
        .secrets = config_secrets(survey->config, arena),
        .incident = incident,
        .folder = path_resolve(scratch, name, arena),
        .since_us = MAX(began_us - CONTEXT_US, SECOND_US),
        .until_us = MAX(began_us + CONTEXT_US, incident->confirmed_us + DAY_US),
    };
    int result = -1;
    if (folder_create(path_resolve(bundle.folder, "runs", arena), 0755, err) == 0 &&
        choose_nodes(&bundle, err) == 0 && put_summary(&bundle, detail, err) == 0 &&
        put_samples(&bundle, err) == 0 && put_facts_and_counters(&bundle, err) == 0 &&
        put_raw_output(&bundle, err) == 0)
        result = pack(&bundle, scratch, name, path, err);
    text_free(&bundle.text);
    struct pl_error ignored;
    folder_remove(scratch, &ignored);
    return result;
}
