#include "query/user_jobs.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "launch/scheduler.h"
#include "store/fabric.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_ID = 200 };

/* As 1234, 1234_7, 1234+1 or 1234[7].server. It becomes an argument of the scheduler's command. */
static bool is_job_id(const char *id)
{
    for (const char *c = id; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_+.-[]", *c))
            return false;
    return isdigit((unsigned char)*id) && strlen(id) <= LONGEST_ID;
}

static int ask_scheduler(const struct survey *survey, const struct user_job_search *search,
                         struct user_jobs *jobs, struct pl_error *err)
{
    const struct scheduler *scheduler = scheduler_of(survey->config);
    if (!scheduler->find_user_jobs)
        return pl_refuse(err, "the users' jobs are unknown, since cluster.scheduler is %s",
                         scheduler->name);
    return scheduler->find_user_jobs(search, survey->arena, jobs, err);
}

int user_job_find(const struct survey *survey, const char *id, struct user_jobs *parts,
                  struct pl_error *err)
{
    if (!is_job_id(id))
        return pl_refuse(err, "\"%.60s\" is no job id; nodes are given with --nodes", id);
    struct user_jobs found;
    if (ask_scheduler(survey, &(struct user_job_search){ .id = id }, &found, err) < 0)
        return -1;
    *parts = (struct user_jobs){ found.items, 0 };
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].nodes.count > 0)
            parts->items[parts->count++] = found.items[i];
    if (found.count == 0)
        return pl_missing(err, "the scheduler shows no user's job %s", id);
    return parts->count > 0 ? 0 : pl_missing(err, "job %s has not run", id);
}

/* The level of the switches that a job's messages must reach to cross the culprit. A node's own
 * cable, and a culprit that the fabric does not know, are in the way of any job. */
static int level_of_culprit(const struct fabric *fabric, const struct incident *incident)
{
    if (incident->scope == SCOPE_NODE)
        return 0;
    int32_t index = fabric_find(fabric, COMPONENT_SWITCH, incident->culprit);
    if (index != NO_COMPONENT)
        return incident->scope == SCOPE_SWITCH ? fabric_component(fabric, index)->level : 0;
    index = fabric_find(fabric, COMPONENT_LINK, incident->culprit);
    int level = index == NO_COMPONENT ? 0 : fabric_component(fabric, index)->level;
    return level > 0 ? level + 1 : 0;
}

/* Whether the way from the node to any of the others rises to that level, or may do so. */
static bool reaches_level(const struct fabric *fabric, const char *name,
                          const struct strings *others, const char *rail, int level)
{
    int32_t node = fabric_find(fabric, COMPONENT_NODE, name);
    enum path needed = MIN(PATH_SAME_NODE + level, PATH_ACROSS_4);
    for (size_t i = 0; i < others->count && level > 0; i++) {
        enum path path =
            same(others->items[i], name)
                ? PATH_SAME_NODE
                : fabric_path_class(fabric, node,
                                    fabric_find(fabric, COMPONENT_NODE, others->items[i]), rail);
        if (path == PATH_UNKNOWN || path >= needed)
            return true;
    }
    return level == 0;
}

struct strings incident_touches(const struct incident *incident, const struct map *affected,
                                const struct user_job *job, const struct fabric_history *history,
                                struct arena *arena)
{
    struct strings touched = { 0 };
    for (size_t i = 0; i < job->nodes.count && !incident->watch; i++)
        if (incident->nodes.count == 0 || map_find_name(affected, job->nodes.items[i]))
            strings_add(&touched, arena, job->nodes.items[i]);
    if (touched.count == 0)
        return touched;
    /* If any of its ways rises so far, then one from each of its nodes does. */
    const struct fabric *fabric = fabric_at(history, MAX(job->start_us, incident->began_us));
    bool crosses = reaches_level(fabric, touched.items[0], &job->nodes, incident->measure.rail,
                                 level_of_culprit(fabric, incident));
    return crosses ? touched : (struct strings){ 0 };
}

static int costliest_job_first(const void *left, const void *right)
{
    const struct affected_job *a = left, *b = right;
    return a->node_hours != b->node_hours ? COMPARE(b->node_hours, a->node_hours)
                                          : COMPARE(a->job, b->job);
}

static int costliest_user_first(const void *left, const void *right)
{
    const struct affected_user *a = left, *b = right;
    return a->node_hours != b->node_hours ? COMPARE(b->node_hours, a->node_hours)
                                          : strcmp(a->name, b->name);
}

static void add_up_users(struct affected_jobs *affected, struct arena *arena)
{
    struct map *users = map_create(sizeof(struct affected_user));
    for (size_t i = 0; i < affected->job_count; i++) {
        const struct affected_job *job = &affected->jobs[i];
        struct affected_user *user = map_slot_name(users, job->job->user);
        user->name = job->job->user;
        user->job_count++;
        user->node_hours += job->node_hours;
        affected->node_hours += job->node_hours;
    }
    for (size_t i = 0; i < map_count(users); i++)
        *arena_push(arena, affected->users, affected->user_count) =
            *(struct affected_user *)map_value_at(users, i);
    map_destroy(users);
    array_sort(affected->users, affected->user_count, sizeof *affected->users,
               costliest_user_first);
}

int user_jobs_affected(struct survey *survey, const struct incident *incident,
                       struct affected_jobs *affected, struct pl_error *err)
{
    if (incident->watch)
        return pl_refuse(err, "incident %" PRId64 " is about plumbline itself, and slows no job",
                         incident->id);
    struct user_job_search search = {
        .nodes = incident->nodes,
        .since_us = incident->began_us,
        .until_us = incident->resolved_us ? incident->resolved_us : survey->now_us,
    };
    struct user_jobs jobs;
    struct fabric_history history;
    if (ask_scheduler(survey, &search, &jobs, err) < 0 || survey_cluster(survey, err) < 0 ||
        store_fabric_history(survey->store, survey->config, &survey->cluster, search.since_us,
                             search.until_us, survey->arena, &history, err) < 0)
        return -1;

    *affected = (struct affected_jobs){ .since_us = search.since_us, .until_us = search.until_us };
    struct map *nodes = map_of_names(&incident->nodes);
    for (const struct user_job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        int64_t end_us = job->end_us ? MIN(job->end_us, search.until_us) : search.until_us;
        int64_t shared_us = end_us - MAX(job->start_us, search.since_us);
        if (shared_us < 0)
            continue;
        struct strings touched = incident_touches(incident, nodes, job, &history, survey->arena);
        if (touched.count > 0)
            *arena_push(survey->arena, affected->jobs, affected->job_count) =
                (struct affected_job){ job, touched,
                                       (double)job->nodes.count * (double)shared_us / HOUR_US };
    }
    map_destroy(nodes);
    array_sort(affected->jobs, affected->job_count, sizeof *affected->jobs, costliest_job_first);
    add_up_users(affected, survey->arena);
    return 0;
}
