/* What a period's faults cost, how soon they were found and mended, and which keep coming back. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "query/incidents.h"
#include "query/report.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>

static const int64_t OFFENCES_BEFORE_US = 90 * DAY_US;
/* More nodes than this have a cause in common, and none of them is to blame. */
enum { MAX_OFFENDING_NODES = 4 };

/* One that slowed nodes, and is not counted in a wider one. */
static bool is_fault(const struct incident *incident)
{
    return !incident->watch && !incident->merged_into && incident->severity > SEVERITY_INFO &&
           incident->scope != SCOPE_STACK && incident->kind != KIND_CONTRAST;
}

static bool is_reported(const struct report *report, const struct node *node)
{
    return node && (!report->group || same(node->group, report->group));
}

/* ---- Node-hours */

/* A node's time at fault. */
struct outage {
    const struct node *node;
    int64_t since_us, until_us;
};

struct outages {
    struct outage *items;
    size_t count;
};

static struct reported_incident report_incident(const struct survey *survey,
                                                const struct report *report,
                                                const struct incident *incident,
                                                struct outages *outages)
{
    struct reported_incident reported = { incident, .node_hours = NAN, .detect_us = NAN,
                                          .repair_us = NAN };
    const struct cluster *cluster = &survey->cluster;
    struct outage outage = { NULL, MAX(incident->began_us, report->since_us),
                             incident->resolved_us ? MIN(incident->resolved_us, report->until_us)
                                                   : report->until_us };
    bool affects_all = incident->nodes.count == 0 && !incident->watch;
    size_t node_count = 0;
    for (size_t i = 0; i < (affects_all ? cluster->count : incident->nodes.count); i++) {
        outage.node = affects_all ? &cluster->nodes[i]
                                  : cluster_node_named(cluster, incident->nodes.items[i]);
        if (!is_reported(report, outage.node) || (affects_all && outage.node->retired))
            continue;
        node_count++;
        if (!strings_contain(&reported.groups, outage.node->group))
            strings_add(&reported.groups, survey->arena, outage.node->group);
        if (is_fault(incident))
            *array_push(outages->items, outages->count) = outage;
    }
    if (!is_fault(incident))
        return reported;
    if (node_count > 0)
        reported.node_hours =
            (double)node_count * (double)(outage.until_us - outage.since_us) / HOUR_US;
    reported.detect_us = (double)(incident->confirmed_us - incident->began_us);
    if (incident->state == INCIDENT_RESOLVED && incident->resolved_us <= report->until_us)
        reported.repair_us = (double)(incident->resolved_us - incident->confirmed_us);
    return reported;
}

static int by_node_and_start(const void *left, const void *right)
{
    const struct outage *a = left, *b = right;
    return a->node != b->node ? COMPARE(a->node, b->node) : COMPARE(a->since_us, b->since_us);
}

/* The outages are sorted. */
static double node_hours_of(const struct outages *outages, const char *group)
{
    double hours = 0;
    int64_t counted_us = 0;
    for (size_t i = 0; i < outages->count; i++) {
        const struct outage *outage = &outages->items[i];
        if (i == 0 || outage[-1].node != outage->node)
            counted_us = 0;
        if (!group || same(outage->node->group, group))
            hours += (double)MAX(outage->until_us - MAX(outage->since_us, counted_us), 0) / HOUR_US;
        counted_us = MAX(counted_us, outage->until_us);
    }
    return hours;
}

static struct fault_account account_of(const struct survey *survey, const struct report *report,
                                       const struct outages *outages, const char *group)
{
    struct fault_account account = { group, .node_hours = node_hours_of(outages, group) };
    for (const struct node *node = survey->cluster.nodes;
         node < survey->cluster.nodes + survey->cluster.count; node++)
        account.node_count += !node->retired && (!group || same(node->group, group));
    double hours = (double)(report->until_us - report->since_us) / HOUR_US;
    account.share =
        account.node_count ? account.node_hours / (hours * (double)account.node_count) : NAN;

    double *detect_us = arena_new(survey->arena, double, report->incident_count);
    double *repair_us = arena_new(survey->arena, double, report->incident_count);
    for (size_t i = 0; i < report->incident_count; i++) {
        const struct reported_incident *reported = &report->incidents[i];
        if (!is_fault(reported->incident) || (group && !strings_contain(&reported->groups, group)))
            continue;
        account.open_count += reported->incident->state == INCIDENT_OPEN;
        detect_us[account.fault_count] = reported->detect_us;
        repair_us[account.fault_count++] = reported->repair_us;
    }
    account.detect_us = robust_median(detect_us, account.fault_count);
    account.repair_us =
        robust_median(repair_us, robust_keep_finite(repair_us, account.fault_count, repair_us));
    return account;
}

static void add_accounts(const struct survey *survey, struct report *report,
                         struct outages *outages)
{
    struct strings groups = { 0 };
    for (const struct node *node = survey->cluster.nodes;
         node < survey->cluster.nodes + survey->cluster.count; node++)
        if (is_reported(report, node) && !node->retired && !strings_contain(&groups, node->group))
            strings_add(&groups, survey->arena, node->group);
    hostnames_sort(&groups);
    array_sort(outages->items, outages->count, sizeof *outages->items, by_node_and_start);
    report->total = account_of(survey, report, outages, report->group);
    for (size_t i = 0; i < groups.count; i++)
        *arena_push(survey->arena, report->groups, report->group_count) =
            account_of(survey, report, outages, groups.items[i]);
}

/* ---- Repeat offenders */

static void add_offence(struct map *offenders, const char *name, const struct incident *incident,
                        struct arena *arena)
{
    struct repeat_offender *offender =
        map_slot_name(offenders, arena_printf(arena, "%s %s", scope_names[incident->scope], name));
    offender->name = name;
    offender->scope = incident->scope;
    *arena_push(arena, offender->incidents, offender->count) = incident;
}

static int most_frequent_first(const void *left, const void *right)
{
    const struct repeat_offender *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : hostname_compare(a->name, b->name);
}

static bool lasts_into(const struct incident *incident, int64_t since_us)
{
    return incident->resolved_us == 0 || incident->resolved_us >= since_us;
}

/* The incidents are oldest first. */
static void add_offenders(const struct survey *survey, const struct incident_list *list,
                          struct report *report)
{
    struct map *offenders = map_create(sizeof(struct repeat_offender));
    for (const struct incident *incident = list->items; incident < list->items + list->count;
         incident++) {
        if (!is_fault(incident) || incident->scope == SCOPE_GROUP ||
            incident->scope == SCOPE_CLUSTER)
            continue;
        if (incident->scope != SCOPE_NODE)
            add_offence(offenders, incident->culprit, incident, survey->arena);
        else if (incident->nodes.count <= MAX_OFFENDING_NODES)
            for (size_t i = 0; i < incident->nodes.count; i++)
                add_offence(offenders, incident->nodes.items[i], incident, survey->arena);
    }
    for (size_t i = 0; i < map_count(offenders); i++) {
        const struct repeat_offender *offender = map_value_at(offenders, i);
        if (offender->count > 1 &&
            lasts_into(offender->incidents[offender->count - 1], report->since_us))
            *arena_push(survey->arena, report->offenders, report->offender_count) = *offender;
    }
    map_destroy(offenders);
    array_sort(report->offenders, report->offender_count, sizeof *report->offenders,
               most_frequent_first);
}

/* ---- All together */

static int oldest_first(const void *left, const void *right)
{
    const struct incident *a = left, *b = right;
    return a->began_us != b->began_us ? COMPARE(a->began_us, b->began_us) : COMPARE(a->id, b->id);
}

static int costliest_first(const void *left, const void *right)
{
    const struct reported_incident *a = left, *b = right;
    double of_a = fmax(a->node_hours, -1), of_b = fmax(b->node_hours, -1);
    return of_a != of_b ? COMPARE(of_b, of_a) : oldest_first(a->incident, b->incident);
}

int report_add_faults(struct survey *survey, struct report *report, struct pl_error *err)
{
    struct filter members = { .group = report->group };
    struct incident_list list;
    report->offences_since_us = MAX(report->since_us - OFFENCES_BEFORE_US, 1);
    if (survey_narrow_nodes(survey, &members, err) < 0)
        return -1;
    struct incident_search search = { .ended = true,
                                      .nodes = members.nodes,
                                      .since_us = report->offences_since_us,
                                      .until_us = report->until_us };
    if (incidents_find(survey, &search, &list, err) < 0)
        return -1;
    array_sort(list.items, list.count, sizeof *list.items, oldest_first);

    struct outages outages = { 0 };
    for (size_t i = 0; i < list.count; i++) {
        if (!lasts_into(&list.items[i], report->since_us))
            continue;
        struct reported_incident reported =
            report_incident(survey, report, &list.items[i], &outages);
        *arena_push(survey->arena, report->incidents, report->incident_count) = reported;
    }
    array_sort(report->incidents, report->incident_count, sizeof *report->incidents,
               costliest_first);
    add_accounts(survey, report, &outages);
    add_offenders(survey, &list, report);
    free(outages.items);
    return 0;
}
