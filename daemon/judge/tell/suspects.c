/* Suspects are shown as one incident for the nodes of each check, and one for each switch or link.
 * Nobody is told of them. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "judge/tell/tell.h"

#include <math.h>

static bool is_for(const struct incident *incident, const struct finding *finding,
                   const struct measure *measure)
{
    bool is_part = incident->scope == SCOPE_LINK || incident->scope == SCOPE_SWITCH;
    return incident->state == INCIDENT_SUSPECT && is_part == culprit_is_part(&finding->culprit) &&
           (is_part ? same(incident->culprit, finding->culprit.name)
                    : same(incident->measure.check, measure->check));
}

static struct ruling *ruling_for(struct judge *judge, const struct finding *finding,
                                 const struct measure *measure)
{
    struct judgment *judgment = &judge->judgment;
    for (size_t i = 0; i < judgment->ruling_count; i++)
        if (is_for(&judgment->rulings[i].incident, finding, measure))
            return &judgment->rulings[i];
    struct ruling *ruling = &judgment->rulings[judgment->ruling_count++];
    ruling->incident = (struct incident){ .state = INCIDENT_SUSPECT,
                                          .measure = *measure,
                                          .began_us = INT64_MAX,
                                          .culprit = finding->culprit.name };
    if (culprit_is_part(&finding->culprit))
        ruling->incident.scope = finding->culprit.kind == CULPRIT_LINK ? SCOPE_LINK : SCOPE_SWITCH;
    for (size_t i = 0; i < judge->setting->incident_count; i++)
        if (is_for(&judge->setting->incidents[i], finding, measure))
            ruling->earlier = &judge->setting->incidents[i];
    return ruling;
}

/* The worst suspect gives the figures. */
static void add_suspect(struct judge *judge, struct finding *finding, const struct measure *measure,
                        struct strings names)
{
    struct ruling *ruling = ruling_for(judge, finding, measure);
    struct incident *incident = &ruling->incident;
    bool is_worst = true;
    for (size_t i = 0; i < ruling->findings.count; i++)
        is_worst &= finding->size > ruling->findings.items[i]->size;
    findings_add(&ruling->findings, judge->pass_arena, finding);
    for (size_t i = 0; i < names.count; i++)
        if (!strings_contain(&incident->nodes, names.items[i]))
            strings_add(&incident->nodes, judge->pass_arena, names.items[i]);
    incident->began_us = MIN(incident->began_us, finding->began_us);
    incident->judged_us = MAX(incident->judged_us, finding->judged_us);
    if (!is_worst)
        return;
    incident->kind = finding->kind;
    incident->measure = *measure;
    incident->change = finding_is_failing(finding) ? NAN : change_of_size(measure, finding->size);
    double peers = value_of(measure, slowness_of(measure, finding->value) - finding->size);
    ruling->evidence =
        (struct evidence){ .before = NAN,
                           .after = finding->value,
                           .peers = peers,
                           .worst_launch = NAN,
                           .share = finding->share,
                           .series = finding->jobs,
                           .series_count = finding->job_count,
                           .lacks_topology = finding->culprit.kind == CULPRIT_NEIGHBOURS };
}

void tell_suspects(struct judge *judge, const bool *is_at_fault)
{
    const struct cluster *cluster = judge->setting->cluster;
    struct judgment *judgment = &judge->judgment;
    size_t first = judgment->ruling_count;
    for (size_t i = 0; i < judge->findings.count; i++) {
        struct finding *finding = judge->findings.items[i];
        if (finding->confirmed_us)
            continue;
        const struct measure *measure = measure_of(judge, finding);
        struct strings names = { 0 };
        for (size_t j = 0; j < finding->culprit.member_count; j++) {
            const struct node *node = cluster_node(cluster, finding->culprit.members[j].node);
            if (node && !node->retired &&
                (culprit_is_part(&finding->culprit) || !is_at_fault[node - cluster->nodes]))
                strings_add(&names, judge->pass_arena, node->name);
        }
        if (names.count > 0 && measure && !(finding->live && is_given_up(judge, measure)))
            add_suspect(judge, finding, measure, names);
        else if (finding->id)
            findings_add(&judge->dropped, judge->arena, finding);
    }
    for (struct ruling *ruling = judgment->rulings + first;
         ruling < judgment->rulings + judgment->ruling_count; ruling++) {
        hostnames_sort(&ruling->incident.nodes);
        if (!culprit_is_part(&ruling->findings.items[0]->culprit))
            name_nodes(&ruling->incident, judge->pass_arena);
    }
}
