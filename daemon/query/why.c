#include "query/why.h"

#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "model/comparison.h"
#include "query/change_log.h"
#include "query/headlines.h"
#include "query/incidents.h"
#include "query/places.h"
#include "query/standings.h"
#include "query/user_jobs.h"
#include <math.h>

/* A node cannot be measured while a job has it, so samples near the job's end must speak for it.
 * Faults seldom heal alone, so a later sample says more than an earlier one, and two that enclose
 * the end say the most. */
static const int64_t VALID_BEFORE_US = DAY_US, VALID_AFTER_US = 2 * DAY_US,
                     VALID_AROUND_US = 7 * DAY_US;

static const int64_t CHANGES_BEFORE_US = 3 * DAY_US;
enum { MAX_CHANGES = 50 };

/* While the judge is behind, a node that stands this much worse than expected is not cleared. */
static const double DOUBTFUL_CHANGE = 0.05;

/* One node's part in the job. */
struct job_member {
    int64_t end_us;              /* of its last part */
    int64_t before_us, after_us; /* its good samples nearest to that, or 0 */
    bool at_fault, in_doubt;
};

struct job_inquiry {
    struct survey *survey;
    const struct user_jobs *parts;
    struct map *members; /* by name */
    struct places *places;
    struct why *why;
    struct expectations expectations; /* with the fabric of the job and of the days before */
};

static int64_t end_of(const struct job_inquiry *inquiry, const struct user_job *part)
{
    return part->end_us ? part->end_us : inquiry->survey->now_us;
}

static void gather_members(struct job_inquiry *inquiry)
{
    struct why *why = inquiry->why;
    why->since_us = INT64_MAX;
    for (size_t i = 0; i < inquiry->parts->count; i++) {
        const struct user_job *part = &inquiry->parts->items[i];
        why->since_us = MIN(why->since_us, part->start_us);
        why->until_us = MAX(why->until_us, end_of(inquiry, part));
        for (size_t k = 0; k < part->nodes.count; k++) {
            struct job_member *member = map_slot_name(inquiry->members, part->nodes.items[k]);
            if (member->end_us == 0)
                strings_add(&why->nodes, inquiry->survey->arena, part->nodes.items[k]);
            member->end_us = MAX(member->end_us, end_of(inquiry, part));
        }
    }
    hostnames_sort(&why->nodes);
}

/* ---- Faults */

/* Returns false if the incident says nothing about that period. */
static bool find_bearing(const struct incident *incident, int64_t since_us, int64_t until_us,
                         enum bearing *bearing)
{
    bool had_begun = incident->began_us <= until_us;
    bool may_have_begun = incident->last_good_us ? incident->last_good_us < until_us
                                                 : incident->began_us - until_us < VALID_AROUND_US;
    if ((incident->resolved_us && incident->resolved_us < since_us) ||
        !(had_begun || may_have_begun))
        return false;
    if (incident->scope == SCOPE_STACK || incident->kind == KIND_CONTRAST)
        *bearing = BEARING_IF_USED;
    else if (incident->state == INCIDENT_SUSPECT)
        *bearing = BEARING_SUSPECT;
    else if (incident->severity == SEVERITY_INFO)
        *bearing = BEARING_MINOR;
    else
        *bearing = had_begun ? BEARING_AT_FAULT : BEARING_MAY_HAVE_BEGUN;
    return had_begun || *bearing <= BEARING_SUSPECT;
}

/* An array's tasks have their own nodes and times. Those with the strongest bearing count. */
static struct job_fault fault_of(const struct job_inquiry *inquiry, const struct incident *incident)
{
    struct job_fault fault = { incident, BEARING_MINOR, { 0 } };
    struct map *affected = NULL, *listed = map_create(sizeof(bool));
    for (size_t i = 0; i < inquiry->parts->count; i++) {
        const struct user_job *part = &inquiry->parts->items[i];
        enum bearing bearing;
        if (!find_bearing(incident, part->start_us, end_of(inquiry, part), &bearing))
            continue;
        affected = affected ? affected : map_of_names(&incident->nodes);
        struct strings nodes = incident_touches(
            incident, affected, part, &inquiry->expectations.fabrics, inquiry->survey->arena);
        for (size_t k = 0; k < nodes.count; k++) {
            struct job_member *member = map_find_name(inquiry->members, nodes.items[k]);
            member->at_fault |= bearing == BEARING_AT_FAULT;
            member->in_doubt |= bearing <= BEARING_SUSPECT;
            fault.bearing = MIN(fault.bearing, bearing);
            bool *is_listed = map_slot_name(listed, nodes.items[k]);
            if (!*is_listed)
                strings_add(&fault.nodes, inquiry->survey->arena, nodes.items[k]);
            *is_listed = true;
        }
    }
    map_destroy(affected);
    map_destroy(listed);
    return fault;
}

static int strongest_first(const void *left, const void *right)
{
    const struct job_fault *a = left, *b = right;
    return a->bearing != b->bearing ? COMPARE(a->bearing, b->bearing)
                                    : COMPARE(a->incident, b->incident);
}

static bool is_listed(const struct why *why, int64_t incident)
{
    for (size_t i = 0; i < why->fault_count; i++)
        if (why->faults[i].incident->id == incident)
            return true;
    return false;
}

static int find_faults(struct job_inquiry *inquiry, struct pl_error *err)
{
    struct why *why = inquiry->why;
    struct incident_search search = {
        .ended = true, .suspects = true, .nodes = why->nodes, .since_us = why->since_us
    };
    struct incident_list list;
    if (incidents_find(inquiry->survey, &search, &list, err) < 0)
        return -1;
    why->dashboard_url = list.dashboard_url;
    struct job_fault *faults = NULL;
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        struct job_fault fault = fault_of(inquiry, &list.items[i]);
        if (fault.nodes.count > 0)
            *arena_push(inquiry->survey->arena, faults, count) = fault;
    }
    array_sort(faults, count, sizeof *faults, strongest_first);
    for (size_t i = 0; i < count; i++)
        if (!is_listed(why, faults[i].incident->merged_into))
            *arena_push(inquiry->survey->arena, why->faults, why->fault_count) = faults[i];
    return 0;
}

/* ---- When each node was measured */

/* The sample that speaks for the node, or 0. */
static int64_t nearest_sample_us(const struct job_member *member)
{
    int64_t before_us = member->before_us ? member->end_us - member->before_us : INT64_MAX;
    int64_t after_us = member->after_us ? member->after_us - member->end_us : INT64_MAX;
    if (before_us > VALID_BEFORE_US && after_us > VALID_AFTER_US &&
        MAX(before_us, after_us) > VALID_AROUND_US)
        return 0;
    return before_us < after_us ? member->before_us : member->after_us;
}

static void note_sample(const struct job_inquiry *inquiry, const char *node, int64_t time_us)
{
    struct job_member *member = map_find_name(inquiry->members, node);
    if (member && time_us <= member->end_us)
        member->before_us = MAX(member->before_us, time_us);
    else if (member && (member->after_us == 0 || time_us < member->after_us))
        member->after_us = time_us;
}

static int note_point(const struct job_inquiry *inquiry, const struct point *point,
                      struct pl_error *err)
{
    struct place place;
    if (places_find(inquiry->places, point, &place, err) < 0)
        return -1;
    for (size_t i = 0; i < place.count && point->outcome == OUTCOME_OK; i++)
        note_sample(inquiry, place.nodes[i]->name, point->time_us);
    return 0;
}

/* Reads one measure for the known nodes that no other has spoken for. */
static int read_measure(const struct job_inquiry *inquiry, const struct measure *measure,
                        struct pl_error *err)
{
    struct survey *survey = inquiry->survey;
    struct strings wanted = { 0 };
    struct extent extent = { .since_us = INT64_MAX };
    for (size_t i = 0; i < map_count(inquiry->members); i++) {
        const struct job_member *member = map_value_at(inquiry->members, i);
        const char *name = map_key_at(inquiry->members, i);
        if (nearest_sample_us(member) || !cluster_node_named(&survey->cluster, name))
            continue;
        strings_add(&wanted, survey->arena, name);
        extent.since_us = MIN(extent.since_us, MAX(member->end_us - VALID_AROUND_US, 1));
        extent.until_us = MAX(extent.until_us, member->end_us + VALID_AROUND_US);
    }
    if (wanted.count == 0)
        return 0;
    struct points points = { 0 };
    extent.nodes = survey_known_nodes(survey, &wanted);
    int status = points_read_all(survey, measure, &extent, SIZE_MAX, &points, err);
    for (size_t i = 0; i < points.count && status == 0; i++)
        status = note_point(inquiry, &points.items[i], err);
    points_free(&points);
    return status;
}

/* The judged measures of the job's time. A sample within one node says nothing of the fabric, so it
 * counts only for a job of one node, or where no check has ever spanned nodes. */
static int find_measures(const struct job_inquiry *inquiry, struct topics *measures,
                         struct pl_error *err)
{
    const struct why *why = inquiry->why;
    struct topics all;
    if (survey_topics(inquiry->survey, NULL, &all, err) < 0)
        return -1;
    bool needs_fabric = false;
    for (size_t i = 0; i < all.count; i++)
        needs_fabric |= why->nodes.count > 1 && all.items[i].measure->node_count > 1;
    *measures = (struct topics){ all.items, 0 };
    for (const struct topic *topic = all.items; topic < all.items + all.count; topic++)
        if (topic->measure->better != BETTER_NEITHER &&
            (!needs_fabric || topic->measure->node_count > 1) &&
            topic->last_us >= why->since_us - VALID_AROUND_US &&
            topic->first_us <= why->until_us + VALID_AROUND_US)
            measures->items[measures->count++] = *topic;
    return 0;
}

static int find_samples(const struct job_inquiry *inquiry, struct pl_error *err)
{
    struct topics measures;
    if (find_measures(inquiry, &measures, err) < 0)
        return -1;
    /* The headlines mostly cover every node, and then nothing more is read. */
    struct topics headlines = headlines_of(&measures, inquiry->survey->arena);
    for (size_t i = 0; i < headlines.count; i++)
        if (read_measure(inquiry, headlines.items[i].measure, err) < 0)
            return -1;
    for (size_t i = 0; i < measures.count; i++)
        if (read_measure(inquiry, measures.items[i].measure, err) < 0)
            return -1;
    return 0;
}

/* ---- The answer */

static void sort_out_nodes(const struct job_inquiry *inquiry)
{
    struct why *why = inquiry->why;
    struct arena *arena = inquiry->survey->arena;
    for (size_t i = 0; i < why->nodes.count; i++) {
        const char *name = why->nodes.items[i];
        const struct job_member *member = map_find_name(inquiry->members, name);
        int64_t sample_us = nearest_sample_us(member);
        if (member->at_fault || member->in_doubt) {
            strings_add(member->at_fault ? &why->at_fault : &why->in_doubt, arena, name);
        } else if (sample_us) {
            why->measured_from_us =
                why->cleared.count ? MIN(why->measured_from_us, sample_us) : sample_us;
            why->measured_to_us = MAX(why->measured_to_us, sample_us);
            strings_add(&why->cleared, arena, name);
        } else {
            strings_add(&why->unmeasured, arena, name);
            if (!cluster_node_named(&inquiry->survey->cluster, name))
                strings_add(&why->unknown, arena, name);
        }
    }
    if (why->at_fault.count > 0)
        why->verdict = WHY_AT_FAULT;
    else
        why->verdict = why->cleared.count == why->nodes.count ? WHY_CLEARED : WHY_NOT_MEASURED;
}

/* In the headline measures, as the nodes stood when the job ended. */
static int find_slowest(struct job_inquiry *inquiry, struct pl_error *err)
{
    struct survey *survey = inquiry->survey;
    struct why *why = inquiry->why;
    const struct node_choice *nodes = survey_known_nodes(survey, &why->nodes);
    struct topics topics;
    if (survey_topics(survey, NULL, &topics, err) < 0)
        return -1;
    struct topics headlines = headlines_of(&topics, survey->arena);
    struct node_standing *standings = NULL;
    double worst = 0;
    for (size_t h = 0; h < headlines.count; h++) {
        const struct measure *measure = headlines.items[h].measure;
        if (standings_at(&inquiry->expectations, measure, why->until_us, nodes, &standings, err) <
            0)
            return -1;
        for (size_t i = 0; i < nodes->count && measure->better != BETTER_NEITHER; i++) {
            const struct node_standing *own = &standings[nodes->items[i] - survey->cluster.nodes];
            double size = worsening_of(measure, 1 + own->distance);
            if (size > worst)
                why->slowest = (struct slowest_node){ nodes->items[i]->name, measure, own->value,
                                                      own->expected, own->distance };
            worst = fmax(worst, size);
            struct job_member *member = map_find_name(inquiry->members, nodes->items[i]->name);
            member->in_doubt |=
                why->judge_is_behind && (own->failed || size >= log1p(DOUBTFUL_CHANGE));
        }
    }
    return 0;
}

static int inquire(struct survey *survey, const struct user_jobs *parts, struct why *why,
                   struct pl_error *err)
{
    struct job_inquiry inquiry = { survey, parts, map_create(sizeof(struct job_member)),
                                   places_create(survey), .why = why };
    gather_members(&inquiry);
    struct filter changes = { .nodes = why->nodes,
                              .since_us = MAX(why->since_us - CHANGES_BEFORE_US, 1),
                              .until_us = why->until_us };
    int64_t since_us = MIN(why->since_us, why->until_us - RECENT_DAYS * DAY_US);
    int status = -1;
    if (expectations_open(survey, since_us, why->until_us, &inquiry.expectations, err) < 0 ||
        find_faults(&inquiry, err) < 0 || find_samples(&inquiry, err) < 0 ||
        find_slowest(&inquiry, err) < 0 ||
        change_log_read(survey, &changes, MAX_CHANGES, &why->changes, err) < 0)
        goto out;
    sort_out_nodes(&inquiry);
    status = 0;
out:
    map_destroy(inquiry.members);
    places_destroy(inquiry.places);
    return status;
}

int why_job(struct survey *survey, const char *id, bool judge_is_behind, struct why *why,
            struct pl_error *err)
{
    struct user_jobs parts;
    if (user_job_find(survey, id, &parts, err) < 0)
        return -1;
    struct user_job *job = arena_copy(survey->arena, parts.items, 1, sizeof *job);
    job->id = id;
    *why =
        (struct why){ .job = job, .part_count = parts.count, .judge_is_behind = judge_is_behind };
    for (size_t i = 0; i < parts.count; i++)
        why->is_running |= parts.items[i].end_us == 0;
    return inquire(survey, &parts, why, err);
}

int why_nodes(struct survey *survey, const struct strings *nodes, int64_t since_us,
              int64_t until_us, bool judge_is_behind, struct why *why, struct pl_error *err)
{
    if (since_us > survey->now_us)
        return pl_refuse(err, "%s is in the future", time_local(since_us).text);
    struct user_job period = { .nodes = *nodes,
                               .start_us = since_us,
                               .end_us = MIN(until_us, survey->now_us) };
    *why = (struct why){ .judge_is_behind = judge_is_behind };
    return inquire(survey, &(struct user_jobs){ &period, 1 }, why, err);
}
