#include "sim/score.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_of_switch(const struct flaw *flaw)
{
    return flaw->kind == FLAW_LEAF || flaw->kind == FLAW_POD || flaw->kind == FLAW_UPLINK;
}

static size_t count_nodes(const struct flaw *flaw)
{
    size_t count = 0;
    for (int node = flaw->first; node <= flaw->last; node++)
        count += flaw_reaches(flaw, node) != INT64_MAX;
    return count;
}

/* Whether these shares of the incident's nodes have the fault, and of the fault's are named. */
static bool overlaps(const struct machine *machine, const struct incident *incident,
                     const struct flaw *flaw, double of_incident, double of_flaw)
{
    double shared = 0;
    for (size_t i = 0; i < incident->nodes.count; i++) {
        const struct node *node = cluster_node_named(&machine->cluster, incident->nodes.items[i]);
        shared += flaw_reaches(flaw, (int)node->id - 1) != INT64_MAX;
    }
    return shared > 0 && shared >= of_incident * (double)incident->nodes.count &&
           shared >= of_flaw * (double)count_nodes(flaw);
}

static bool has_culprit(const struct machine *machine, const struct incident *incident,
                        const struct flaw *flaw)
{
    if (is_of_switch(flaw) && machine->options.topology == TOPOLOGY_NONE)
        return incident->scope != SCOPE_NODE && incident_lacks_topology(incident) &&
               overlaps(machine, incident, flaw, 0.5, 0);
    if (is_of_switch(flaw))
        return same(incident->culprit, flaw_component(machine, flaw));
    switch (flaw->kind) {
    case FLAW_UPGRADE:
        return incident->scope == SCOPE_STACK && same(incident->culprit, "openmpi");
    case FLAW_LAUNCHES:
        return incident->scope == SCOPE_STACK && same(incident->culprit, "mvapich");
    case FLAW_FIRMWARE: /* on a busy machine a few of its nodes may not have been seen since */
    case FLAW_POWER_CUT:
        return incident->scope == SCOPE_GROUP &&
               overlaps(machine, incident, flaw, 1, flaw->since_us ? 0.9 : 1);
    case FLAW_FASTER:
        return false;
    default:
        break;
    }
    if (machine->cluster.count == 1)
        return true;
    if (machine->cluster.count == 2 && flaw->kind != FLAW_HOST) /* either end may be at fault */
        return incident->scope != SCOPE_NODE;
    return incident->scope == SCOPE_NODE && overlaps(machine, incident, flaw, 1, 1);
}

/* A harmless change that reaches all of an idle machine at the very time of a fault may be named.
 */
static bool has_cause(const struct machine *machine, const struct incident *incident,
                      const struct flaw *flaw)
{
    if (flaw->cause)
        return incident->cause_count && same(incident->causes[0].fact, flaw->cause);
    return !incident->cause_count || !machine->options.busy;
}

/* What is wrong with an incident that has the fault's culprit, or NULL. */
static const char *objection(const struct trial *trial, const struct incident *incident,
                             const struct flaw *flaw)
{
    bool ends = flaw->until_us < machine_end_us(trial->machine);
    bool fails =
        flaw->kind == FLAW_LAUNCHES || flaw->kind == FLAW_POWER_CUT || flaw->kind == FLAW_CRASHER;
    if (incident->merged_into)
        return "merged";
    if (trial->alerts_us[incident->id - 1] < flaw->from_us)
        return "too early";
    if (incident->state != (ends ? INCIDENT_RESOLVED : INCIDENT_OPEN))
        return "wrong state";
    if (fails && incident->kind != KIND_FAILING)
        return "wrong kind";
    return has_cause(trial->machine, incident, flaw) ? NULL : "wrong cause";
}

static void claim_incidents(const struct trial *trial, const struct flaw *flaw,
                            const struct flaw **owners)
{
    int allowed = is_of_switch(flaw) && trial->machine->options.topology == TOPOLOGY_NONE ? 2 : 1;
    for (size_t i = 0; i < trial->incident_count && allowed; i++) {
        const struct incident *incident = &trial->incidents[i];
        if (!owners[i] && has_culprit(trial->machine, incident, flaw) &&
            !objection(trial, incident, flaw)) {
            owners[i] = flaw;
            allowed--;
        }
    }
}

/* For each incident, the fault that it stands for, or NULL. On the heap. A pod chooses last, as an
 * incident on one of its leaves lies within it too. */
static const struct flaw **match(const struct trial *trial)
{
    const struct machine *machine = trial->machine;
    const struct flaw **owners = xcalloc(trial->incident_count + 1, sizeof(const struct flaw *));
    for (int pods = 0; pods <= 1; pods++)
        for (size_t f = 0; f < machine->flaw_count; f++)
            if ((machine->flaws[f].kind == FLAW_POD) == pods)
                claim_incidents(trial, &machine->flaws[f], owners);
    return owners;
}

int64_t flaw_counts_from(const struct flaw *flaw)
{
    int64_t time_us = flaw->from_us - 1;
    for (int rank = 0; rank < 4 && flaw->since_us; rank++) {
        int64_t next_us = INT64_MAX;
        for (int node = flaw->first; node <= flaw->last; node++)
            if (flaw->since_us[node] > time_us)
                next_us = MIN(next_us, flaw->since_us[node]);
        time_us = next_us == INT64_MAX ? time_us : next_us;
    }
    return MAX(time_us, flaw->from_us);
}

struct score trial_score(const struct trial *trial)
{
    const struct machine *machine = trial->machine;
    const struct flaw **owners = match(trial);
    struct score score = { .strays = trial->reopened.count };
    for (size_t i = trial->incident_count; i-- > 0;) {
        score.strays += !owners[i];
        if (!owners[i])
            continue;
        enum flaw_kind kind = owners[i]->kind;
        double delay_us = (double)(trial->alerts_us[i] - flaw_counts_from(owners[i]));
        score.found[kind] = true;
        score.hours[kind] = delay_us / HOUR_US;
        score.sweeps[kind] = ceil(delay_us / (double)machine->options.sweep_us);
    }
    score.right = score.strays == 0;
    for (size_t f = 0; f < machine->flaw_count; f++)
        score.right &= score.found[machine->flaws[f].kind] || machine->flaws[f].kind == FLAW_FASTER;
    free(owners);
    return score;
}

static double day_of(const struct machine *machine, int64_t time_us)
{
    return (double)(time_us - machine->options.start_us) / DAY_US;
}

static void print_flaw(const struct machine *machine, const struct flaw *flaw, bool found)
{
    printf("  %-6s %-9s day %4.1f, %zu of %s..%s",
           found                       ? "found"
           : flaw->kind == FLAW_FASTER ? ""
                                       : "MISSED",
           flaw_names[flaw->kind], day_of(machine, flaw->from_us), count_nodes(flaw),
           machine->cluster.nodes[flaw->first].name, machine->cluster.nodes[flaw->last].name);
    if (is_of_switch(flaw) && flaw_component(machine, flaw))
        printf(" (%s)", flaw_component(machine, flaw));
    if (flaw->job_count > 1)
        printf(", in %d jobs, the second on day %.1f\n", flaw->job_count,
               day_of(machine, flaw->second_us));
    else
        printf(", in %d job%s\n", flaw->job_count, plural((size_t)flaw->job_count));
}

static void print_incident(const struct trial *trial, const struct incident *incident,
                           const struct flaw *owner)
{
    const struct machine *machine = trial->machine;
    printf("  %-9s day %4.1f, %s %s %s, %zu nodes", owner ? flaw_names[owner->kind] : "STRAY",
           day_of(machine, trial->alerts_us[incident->id - 1]),
           incident->merged_into ? "merged" : incident_state_names[incident->state],
           scope_names[incident->scope], incident->culprit, incident->nodes.count);
    if (incident->cause_count)
        printf(", cause %s", incident->causes[0].fact ? incident->causes[0].fact : "a mark");
    for (size_t f = 0; f < machine->flaw_count && !owner; f++) {
        const struct flaw *flaw = &machine->flaws[f];
        const char *wrong = objection(trial, incident, flaw);
        if (has_culprit(machine, incident, flaw))
            printf(" [%s: %s]", flaw_names[flaw->kind], wrong ? wrong : "told again");
    }
    printf(": %.200s\n%s", incident->summary, trial->findings[incident->id - 1]);
}

void trial_print(const struct trial *trial)
{
    const struct machine *machine = trial->machine;
    const struct flaw **owners = match(trial);
    struct score score = trial_score(trial);
    for (size_t f = 0; f < machine->flaw_count; f++)
        print_flaw(machine, &machine->flaws[f], score.found[machine->flaws[f].kind]);
    for (size_t i = 0; i < trial->incident_count; i++)
        print_incident(trial, &trial->incidents[i], owners[i]);
    for (size_t i = 0; i < trial->reopened.count; i++)
        printf("  REOPENED %.200s\n", trial->reopened.items[i]);
    free(owners);
}
