#include "query/listings.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/names.h"
#include "store/roster.h"
#include "store/runs.h"

static int add_job(struct survey *survey, const struct job *job, struct job_listing *listing,
                   struct pl_error *err)
{
    struct job_row *row = arena_push(survey->arena, listing->items, listing->count);
    row->job = *job;
    return store_run_outcomes(survey->store, job->id, row->outcomes, err);
}

static int check_states(const char *list, struct arena *arena, struct pl_error *err)
{
    struct strings states = strings_split(list, ",", arena);
    bool known = states.count > 0;
    for (size_t i = 0; i < states.count; i++)
        known &= word_index(job_state_names, COUNT_OF(job_state_names), states.items[i]) >= 0;
    if (known)
        return 0;
    return pl_refuse(err,
                     "a job is planned, submitting, queued, running, done, failed or cancelled, "
                     "and never %s",
                     list);
}

int list_jobs(struct survey *survey, const struct job_filter *filter, struct job_listing *listing,
              struct pl_error *err)
{
    *listing = (struct job_listing){ 0 };
    struct jobs jobs;
    if ((filter->states && check_states(filter->states, survey->arena, err) < 0) ||
        names_require_node(survey->store, survey->arena, &filter->nodes, err) < 0 ||
        store_jobs_find(survey->store, filter, survey->arena, &jobs, err) < 0)
        return -1;
    for (size_t i = 0; i < jobs.count; i++)
        if (add_job(survey, &jobs.items[i], listing, err) < 0)
            return -1;
    return 0;
}

int list_one_job(struct survey *survey, int64_t id, bool withhold, struct job_listing *listing,
                 struct pl_error *err)
{
    *listing = (struct job_listing){ .in_full = true, .is_withheld = withhold };
    struct job job;
    struct job_texts texts = { "", "" };
    if (store_job(survey->store, id, survey->arena, &job, err) < 0 ||
        (!withhold && store_job_texts(survey->store, id, survey->arena, &texts, err) < 0) ||
        store_runs_of_job(survey->store, id, withhold ? WITHOUT_OUTPUT : WITH_OUTPUT, survey->arena,
                          &listing->runs, err) < 0)
        return -1;
    listing->script = texts.script;
    listing->log = texts.log;
    return add_job(survey, &job, listing, err);
}

int list_nodes(struct survey *survey, const struct node_coverage *coverage, struct strings names,
               bool only_stale, struct node_listing *listing, struct pl_error *err)
{
    const struct cluster *cluster = &survey->cluster;
    struct arena *arena = survey->arena;
    struct node_incident *open;
    size_t open_count;
    if (store_node_incidents(survey->store, arena, &open, &open_count, err) < 0)
        return -1;
    struct node_row *rows = arena_new(arena, struct node_row, cluster->count);
    for (size_t i = 0; i < open_count; i++) {
        const struct node *node = cluster_node(cluster, open[i].node);
        struct node_row *row = node ? &rows[node - cluster->nodes] : NULL;
        if (row)
            *arena_push(arena, row->incidents, row->incident_count) = open[i].incident;
    }

    bool all = names.count == 0;
    for (size_t i = 0; all && i < cluster->count; i++)
        strings_add(&names, arena, cluster->nodes[i].name);
    hostnames_sort(&names);

    *listing = (struct node_listing){ 0 };
    for (size_t i = 0; i < names.count; i++) {
        const struct node *node = cluster_node_named(cluster, names.items[i]);
        if (!node) {
            strings_add(&listing->unknown, arena, names.items[i]);
            continue;
        }
        struct node_row row = rows[node - cluster->nodes];
        row.node = node;
        row.coverage = &coverage[node - cluster->nodes];
        if (!only_stale || row.coverage->freshness == FRESHNESS_STALE)
            *arena_push(arena, listing->items, listing->count) = row;
    }
    if (!all && listing->unknown.count == names.count)
        return pl_missing(err, "there is no node %s", hostlist_fold(&names, 200, arena));
    return 0;
}
