#include "render/why.h"

#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/changes.h"
#include "render/incident.h"

#include <inttypes.h>

enum { LONGEST_HOSTLIST = 60, CHANGES_SHOWN = 5, LABEL_WIDTH = 14 };

static const struct {
    const char *name;
    enum tone tone;
} verdicts[] = {
    [WHY_AT_FAULT] = { "at_fault", TONE_BAD },
    [WHY_CLEARED] = { "cleared", TONE_GOOD },
    [WHY_NOT_MEASURED] = { "not_measured", TONE_WARNING },
};

static const struct {
    const char *name, *words;
} bearings[] = {
    [BEARING_AT_FAULT] = { "at_fault", "At fault then" },
    [BEARING_MAY_HAVE_BEGUN] = { "may_have_begun", "Found later, and may have begun by then" },
    [BEARING_SUSPECT] = { "suspect", "Suspected, and not yet confirmed" },
    [BEARING_IF_USED] = { "if_used", "Only if the job used this stack or setting" },
    [BEARING_MINOR] = { "minor", "Of minor weight" },
};

static const char *fold(const struct strings *nodes, struct arena *arena)
{
    return hostlist_fold(nodes, LONGEST_HOSTLIST, arena);
}

static const char *summary_of_why(const struct why *why, struct arena *arena)
{
    const struct strings *unmeasured = &why->unmeasured;
    if (why->verdict == WHY_AT_FAULT)
        return arena_printf(arena, "The fabric was at fault, on %s.", fold(&why->at_fault, arena));
    if (why->verdict == WHY_CLEARED)
        return arena_printf(arena, "No fault was found: %s measured well around then.",
                            why->nodes.count == 1 ? why->nodes.items[0] : "every node");
    if (why->in_doubt.count > 0)
        return arena_printf(arena, "The fabric cannot be cleared: %s may have been at fault.",
                            fold(&why->in_doubt, arena));
    return arena_printf(
        arena, "The fabric cannot be cleared: %s %s not measured near the end of that time.",
        fold(unmeasured, arena), unmeasured->count == 1 ? "was" : "were");
}

static json_t *json_slowest(const struct slowest_node *slowest)
{
    if (!slowest->name)
        return json_null();
    json_t *object = json_object();
    json_put(object, "node", json_text(slowest->name));
    json_put(object, "measure", json_of_measure(slowest->measure));
    json_put(object, "value", json_measured(slowest->value));
    json_put(object, "expected", json_measured(slowest->expected));
    json_put(object, "distance", json_measured(slowest->distance));
    return object;
}

void json_put_why(json_t *object, const struct why *why, struct arena *arena)
{
    json_put(object, "job", json_text(why->job ? why->job->id : NULL));
    json_put(object, "user", json_text(why->job ? why->job->user : NULL));
    json_put(object, "name", json_text(why->job ? why->job->name : NULL));
    json_put(object, "running", json_boolean(why->is_running));
    json_put(object, "nodes", json_strings(&why->nodes));
    json_put(object, "hostlist", json_hostlist(&why->nodes, arena));
    json_put(object, "since", json_time(why->since_us));
    json_put(object, "until", json_time(why->until_us));
    json_put(object, "verdict", json_text(verdicts[why->verdict].name));
    json_put(object, "summary", json_text(summary_of_why(why, arena)));

    json_t *incidents = json_put_array(object, "incidents");
    json_t *related = json_put_array(object, "related");
    for (size_t i = 0; i < why->fault_count; i++) {
        const struct job_fault *fault = &why->faults[i];
        json_t *incident = json_incident(fault->incident, why->dashboard_url);
        json_put(incident, "bearing", json_text(bearings[fault->bearing].name));
        json_put(incident, "job_nodes", json_hostlist(&fault->nodes, arena));
        json_push(fault->bearing == BEARING_AT_FAULT ? incidents : related, incident);
    }
    json_put(object, "slowest", json_slowest(&why->slowest));
    json_put(object, "at_fault", json_strings(&why->at_fault));
    json_put(object, "in_doubt", json_strings(&why->in_doubt));
    json_put(object, "cleared", json_strings(&why->cleared));
    json_put(object, "not_measured", json_strings(&why->unmeasured));
    json_put(object, "unknown_nodes", json_hostlist(&why->unknown, arena));
    json_put(object, "measured_from", json_time(why->measured_from_us));
    json_put(object, "measured_to", json_time(why->measured_to_us));
    json_put(object, "changes", json_changes(&why->changes, arena));
}

static void print_subject(const struct why *why, struct terminal *terminal)
{
    struct arena *arena = terminal->arena;
    const char *nodes = fold(&why->nodes, arena);
    const char *period = arena_printf(arena, "from %s to %s", time_local(why->since_us).text,
                                      why->is_running ? "now" : time_local(why->until_us).text);
    const struct user_job *job = why->job;
    if (!job) {
        terminal_paragraph(terminal, 0, arena_printf(arena, "On %s, %s.", nodes, period));
        return;
    }
    const char *parts =
        why->part_count > 1 ? arena_printf(arena, ", in %zu parts", why->part_count) : "";
    terminal_paragraph(terminal, 0,
                       arena_printf(arena, "Job %s (%s, of %s%s) ran on %s %s.", job->id, job->name,
                                    job->user, parts, nodes, period));
}

static void print_faults(const struct why *why, struct terminal *terminal)
{
    for (size_t i = 0; i < why->fault_count; i++) {
        const struct job_fault *fault = &why->faults[i];
        if (i == 0 || fault->bearing != fault[-1].bearing)
            terminal_print(terminal, TONE_STRONG, "\n%s\n", bearings[fault->bearing].words);
        terminal_paragraph(terminal, 2,
                           arena_printf(terminal->arena, "Incident %" PRId64 ": %s",
                                        fault->incident->id, fault->incident->summary));
    }
}

/* "3 h before the end". */
static const char *beside_end(const struct why *why, int64_t time_us, struct arena *arena)
{
    bool is_after = time_us > why->until_us;
    return arena_printf(
        arena, "%s %s",
        duration_label(is_after ? time_us - why->until_us : why->until_us - time_us).text,
        is_after ? "after" : "before");
}

static void print_nodes(const struct why *why, struct terminal *terminal)
{
    struct arena *arena = terminal->arena;
    const struct slowest_node *slowest = &why->slowest;
    terminal_print(terminal, TONE_PLAIN, "\n");
    if (slowest->name)
        terminal_field(terminal, LABEL_WIDTH, "Slowest node",
                       arena_printf(arena, "%s: %s %s %s where %s is usual (%s)", slowest->name,
                                    measure_quantity(slowest->measure, arena),
                                    number_label(slowest->value).text, slowest->measure->unit,
                                    number_label(slowest->expected).text,
                                    change_label(slowest->distance).text));
    if (why->cleared.count > 0) {
        const char *from = beside_end(why, why->measured_from_us, arena);
        const char *to = beside_end(why, why->measured_to_us, arena);
        terminal_field(
            terminal, LABEL_WIDTH, "Measured well",
            arena_printf(arena, "%s, %s the end", fold(&why->cleared, arena),
                         same(from, to) ? to : arena_printf(arena, "%s to %s", from, to)));
    }
    if (why->in_doubt.count > 0)
        terminal_field(terminal, LABEL_WIDTH, "In doubt", fold(&why->in_doubt, arena));
    if (why->unmeasured.count > 0)
        terminal_field(terminal, LABEL_WIDTH, "Not measured", fold(&why->unmeasured, arena));
    if (why->in_doubt.count > 0 && why->judge_is_behind)
        terminal_field(terminal, LABEL_WIDTH, "Not judged",
                       "some samples; `plumbline rejudge` judges them");
    if (why->unknown.count > 0)
        terminal_field(terminal, LABEL_WIDTH, "Unknown here", fold(&why->unknown, arena));
}

static void print_next(const struct why *why, struct terminal *terminal)
{
    struct strings open = { 0 };
    strings_add_all(&open, terminal->arena, &why->in_doubt);
    for (size_t i = 0; i < why->unmeasured.count; i++)
        if (!strings_contain(&why->unknown, why->unmeasured.items[i]))
            strings_add(&open, terminal->arena, why->unmeasured.items[i]);
    if (why->verdict != WHY_AT_FAULT && open.count == 0)
        return;

    terminal_print(terminal, TONE_STRONG, "\nNext\n");
    if (why->verdict == WHY_AT_FAULT)
        terminal_print(terminal, TONE_PLAIN, "  plumbline incidents %" PRId64 "\n",
                       why->faults[0].incident->id);
    else
        terminal_print(terminal, TONE_PLAIN, "  plumbline verify %s\n",
                       shell_word(hostlist_compress(&open, terminal->arena), terminal->arena));
}

void why_print(const struct why *why, struct terminal *terminal)
{
    print_subject(why, terminal);
    terminal_print(terminal, verdicts[why->verdict].tone, "%s\n",
                   summary_of_why(why, terminal->arena));
    print_faults(why, terminal);
    print_nodes(why, terminal);
    if (why->changes.count > 0) {
        struct change_log latest = why->changes;
        latest.count = MIN(latest.count, CHANGES_SHOWN);
        terminal_print(terminal, TONE_STRONG, "\nChanged shortly before, or meanwhile\n");
        changes_print(&latest, "`plumbline changes` lists all", terminal);
    }
    print_next(why, terminal);
}

/* ---- The jobs that a fault touched */

void json_put_affected_jobs(json_t *object, const struct affected_jobs *affected,
                            struct arena *arena)
{
    json_put(object, "since", json_time(affected->since_us));
    json_put(object, "until", json_time(affected->until_us));
    json_put(object, "node_hours", json_real(affected->node_hours));
    json_t *jobs = json_put_array(object, "jobs");
    for (size_t i = 0; i < affected->job_count; i++) {
        const struct user_job *job = affected->jobs[i].job;
        json_t *row = json_object();
        json_put(row, "job", json_text(job->id));
        json_put(row, "user", json_text(job->user));
        json_put(row, "name", json_text(job->name));
        json_put(row, "state", json_text(job->state));
        json_put(row, "since", json_time(job->start_us));
        json_put(row, "until", json_time(job->end_us));
        json_put(row, "hostlist", json_hostlist(&job->nodes, arena));
        json_put(row, "node_count", json_count(job->nodes.count));
        json_put(row, "at_fault", json_hostlist(&affected->jobs[i].nodes, arena));
        json_put(row, "node_hours", json_real(affected->jobs[i].node_hours));
        json_push(jobs, row);
    }
    json_t *users = json_put_array(object, "users");
    for (size_t i = 0; i < affected->user_count; i++) {
        const struct affected_user *user = &affected->users[i];
        json_t *row = json_object();
        json_put(row, "user", json_text(user->name));
        json_put(row, "jobs", json_count(user->job_count));
        json_put(row, "node_hours", json_real(user->node_hours));
        json_push(users, row);
    }
}

void affected_jobs_print(const struct affected_jobs *affected, struct terminal *terminal)
{
    struct table *jobs = table_create(terminal, "JOB|USER|STARTED|STATE|NODES>|NODE-HOURS>|NAME");
    for (size_t i = 0; i < affected->job_count; i++) {
        const struct user_job *job = affected->jobs[i].job;
        table_text(jobs, job->id);
        table_text(jobs, job->user);
        table_text(jobs, time_local(job->start_us).text);
        table_text(jobs, job->state);
        table_cell(jobs, TONE_PLAIN, "%zu", job->nodes.count);
        table_text(jobs, number_label(affected->jobs[i].node_hours).text);
        table_text(jobs, job->name);
    }
    struct table *users = table_create(terminal, "USER|JOBS>|NODE-HOURS>");
    for (size_t i = 0; i < affected->user_count; i++) {
        table_text(users, affected->users[i].name);
        table_cell(users, TONE_PLAIN, "%zu", affected->users[i].job_count);
        table_text(users, number_label(affected->users[i].node_hours).text);
    }
    if (affected->job_count > 0) {
        table_print(jobs);
        terminal_print(terminal, TONE_PLAIN, "\n");
        table_print(users);
        terminal_print(terminal, TONE_PLAIN, "\n");
    }
    terminal_paragraph(
        terminal, 0,
        arena_printf(terminal->arena,
                     "The scheduler shows %zu job%s on the culprit from %s to %s, with %s "
                     "node-hours in that time.",
                     affected->job_count, plural(affected->job_count),
                     time_local(affected->since_us).text, time_local(affected->until_us).text,
                     number_label(affected->node_hours).text));
}
