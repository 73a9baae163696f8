#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/units.h"
#include "cycle/coverage.h"
#include "cycle/steps.h"
#include "doctor/parts.h"
#include "launch/scheduler.h"
#include "launch/spool.h"
#include "plan/situation.h"
#include "render/node_reasons.h"
#include "store/health.h"
#include "store/node_reports.h"
#include "store/nodes.h"
#include <stdarg.h>

void doctor_note(struct doctor *doctor, enum diagnosis_grade grade, const char *subject,
                 const char *advice, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *detail = arena_vprintf(doctor->arena, format, args);
    va_end(args);
    struct diagnosis *diagnosis = doctor->diagnosis;
    *arena_push(doctor->arena, diagnosis->notes, diagnosis->count) =
        (struct diagnosis_note){ grade, subject, detail, advice };
    diagnosis->failures += grade == GRADE_FAILED;
}

static void examine_this_host(struct doctor *doctor)
{
    const struct config *config = doctor->config;
    doctor_note(doctor, config->check_count ? GRADE_OK : GRADE_WARNING, "configuration",
                config->check_count ? NULL : "Add a check, or set builtin_checks to true.",
                "%s: %zu check%s on %zu stack%s", config->path ? config->path : "built in",
                config->check_count, plural(config->check_count), config->stack_count,
                plural(config->stack_count));
    struct pl_error why;
    if (cycle_preflight(config, &why) < 0 || spool_check_room(config->cluster.spool, &why) < 0 ||
        spool_check_room(config->state_dir, &why) < 0)
        doctor_note(doctor, GRADE_FAILED, "this host", NULL, "%s", why.text);
    else
        doctor_note(doctor, GRADE_OK, "this host", NULL,
                    "has the programs that it needs, and room in the spool %s",
                    config->cluster.spool);
}

static void examine_configured_nodes(struct doctor *doctor)
{
    const struct config *config = doctor->config;
    struct arena *arena = doctor->arena;
    struct map *known = map_of_names(&doctor->listed);
    struct strings unknown = { 0 };
    for (size_t i = 0; i < config->cluster.nodes.count; i++)
        if (!map_find_name(known, config->cluster.nodes.items[i]))
            strings_add(&unknown, arena, config->cluster.nodes.items[i]);
    map_destroy(known);
    if (unknown.count)
        doctor_note(doctor, GRADE_WARNING, "nodes", "Correct cluster.nodes.", "%s does not list %s",
                    config->cluster.scheduler, hostlist_fold(&unknown, 80, arena));
}

static void examine_reach(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    struct node_reasons left_out = { 0 };
    for (size_t i = 0; i < doctor->cluster.count; i++) {
        const struct node *node = &doctor->cluster.nodes[i];
        if (node->state == NODE_UNLISTED && !is_empty(node->reason) && !node->retired)
            node_reasons_add(&left_out, arena, node->name, node->reason);
    }
    struct settings lines = node_reasons_group(&left_out, arena);
    for (size_t i = 0; i < lines.count; i++)
        doctor_note(doctor, GRADE_WARNING, "nodes",
                    "To measure them, give them a group whose submit_args name their partition "
                    "or queue.",
                    "%s will not be measured: %s", lines.items[i].name, lines.items[i].value);
}

static void examine_topology(struct doctor *doctor)
{
    struct map *switches = map_create(1);
    size_t nodes = 0, placed = 0;
    for (size_t i = 0; i < doctor->cluster.count; i++) {
        const struct node *node = &doctor->cluster.nodes[i];
        if (node->state == NODE_UNLISTED)
            continue;
        nodes++;
        if (!is_empty(node->switch_name)) {
            placed++;
            map_slot_name(switches, node->switch_name);
        }
    }
    size_t count = map_count(switches);
    map_destroy(switches);
    if (nodes > 1)
        doctor_note(doctor, placed == nodes ? GRADE_OK : GRADE_WARNING, "topology",
                    placed == nodes ? NULL
                                    : "Without it no switch can be blamed. Name a file in the "
                                      "format of Slurm's topology.conf in cluster.topology.",
                    "%zu of %zu nodes are placed, on %zu switch%s", placed, nodes, count,
                    count == 1 ? "" : "es");
}

static int examine_scheduler(struct doctor *doctor, struct pl_error *err)
{
    const struct scheduler *scheduler = scheduler_of(doctor->config);
    struct turn turn = { doctor->store, doctor->config, CYCLE_BY_HAND, doctor->request->now_us,
                         .arena = doctor->arena };
    struct node *nodes;
    size_t count;
    struct queue queue;
    struct pl_error why;
    if (scheduler->list_nodes(doctor->config, doctor->arena, &nodes, &count, &why) < 0 ||
        scheduler->list_jobs(doctor->config, doctor->arena, &queue, &why) < 0 ||
        cycle_inventory(&turn, &why) < 0) {
        doctor_note(doctor, GRADE_FAILED, "scheduler",
                    "Check that its commands work for the user that plumbline runs as.", "%s",
                    why.text);
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        strings_add(&doctor->listed, doctor->arena, nodes[i].name);
    doctor_note(doctor, GRADE_OK, "scheduler", NULL, "%s lists %zu node%s", scheduler->name, count,
                plural(count));
    if (store_cluster(doctor->store, doctor->config, doctor->arena, &doctor->cluster, err) < 0)
        return -1;
    examine_configured_nodes(doctor);
    examine_reach(doctor);
    examine_topology(doctor);
    return 0;
}

/* Whoever waits for the test jobs has just emptied it. */
static int examine_inbox(struct doctor *doctor, struct pl_error *err)
{
    const char *path = doctor->config->cluster.inbox;
    struct strings reporting, silent = { 0 };
    struct trouble *troubles;
    size_t count;
    if (!path)
        return 0;
    if (store_troubles(doctor->store, doctor->arena, &troubles, &count, err) < 0 ||
        store_reporting_nodes(doctor->store, doctor->request->now_us - HOUR_US, doctor->arena,
                              &reporting, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (same(troubles[i].part, "inbox"))
            doctor_note(doctor, GRADE_FAILED, "inbox", NULL, "%s", troubles[i].text);
    struct map *heard = map_of_names(&reporting);
    for (size_t i = 0; i < doctor->cluster.count; i++) {
        const struct node *node = &doctor->cluster.nodes[i];
        if (node_is_in_service(node) && !node->retired && !map_find_name(heard, node->name))
            strings_add(&silent, doctor->arena, node->name);
    }
    map_destroy(heard);
    if (silent.count)
        doctor_note(doctor, GRADE_WARNING, "inbox",
                    arena_printf(doctor->arena,
                                 "As root on one of them, try: plumbline-facts --inbox %s", path),
                    "no report in the last hour from %s",
                    hostlist_fold(&silent, 80, doctor->arena));
    else
        doctor_note(doctor, GRADE_OK, "inbox", NULL,
                    "every node in service has reported in the last hour");
    return 0;
}

static int examine_budget(struct doctor *doctor, struct pl_error *err)
{
    struct coverage coverage;
    if (cycle_coverage(doctor->store, doctor->config, clock_unix_us(), &coverage, err) < 0)
        return -1;
    double node_hours = (double)coverage.sweep_node_us / (double)HOUR_US;
    doctor->diagnosis->has_budget = true;
    doctor->diagnosis->sweep_node_us = coverage.sweep_node_us;
    doctor->diagnosis->budget_interval_us = coverage.budget_interval_us;

    const char *cost = arena_printf(doctor->arena, "a sweep of %d node%s costs about %s node-hours",
                                    (int)coverage.nodes, plural((size_t)coverage.nodes),
                                    number_label(node_hours).text);
    if (coverage.budget_interval_us)
        doctor_note(
            doctor, GRADE_OK, "budget", NULL,
            "%s; with stack checks and re-runs, the budget of %g%% allows an interval of %s "
            "between sweeps",
            cost, coverage.budget * 100, duration_label(coverage.budget_interval_us).text);
    else
        doctor_note(doctor, GRADE_OK, "budget", NULL, "%s; the budget allows any interval", cost);
    return 0;
}

int doctor_examine(struct store *store, const struct config *config,
                   const struct doctor_request *request, struct arena *arena,
                   struct diagnosis *diagnosis, struct pl_error *err)
{
    *diagnosis = (struct diagnosis){ 0 };
    struct doctor doctor = { store, config, request, arena, .diagnosis = diagnosis };
    examine_this_host(&doctor);
    if (!diagnosis->failures && examine_scheduler(&doctor, err) < 0)
        return -1;
    if (diagnosis->failures)
        return 0;
    if (doctor_run_trials(&doctor, err) < 0 || examine_inbox(&doctor, err) < 0)
        return -1;
    return examine_budget(&doctor, err);
}
