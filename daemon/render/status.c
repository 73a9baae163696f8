#include "render/status.h"
#include "base/clock.h"
#include "base/memory.h"
#include "model/incident.h"
#include "render/json.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *const health_names[] = { "ok", "warning", "critical", "unknown", "stale" };

/* ---- The verdict */

static void say_incidents(const int64_t *open, struct text *line)
{
    int64_t critical = open[SEVERITY_CRITICAL];
    int64_t total = critical + open[SEVERITY_WARNING] + open[SEVERITY_INFO];
    text_printf(line, "%" PRId64 "%s incident%s open", total, critical == total ? " critical" : "",
                total == 1 ? " is" : "s are");
    if (critical && critical < total)
        text_printf(line, ", %" PRId64 " of them critical", critical);
    text_add(line, ".");
}

static void say_coverage(const struct status *status, struct text *line)
{
    const struct coverage *coverage = &status->coverage;
    int64_t notes = status->overview.open[SEVERITY_INFO];
    const char *well = notes ? "Nothing urgent" : "All is well";
    const char *none = notes ? "Nothing urgent is open" : "No incident is open";
    if (coverage->stale == coverage->nodes && coverage->latest_us)
        text_printf(line, "Nothing has been measured for %s.",
                    duration_label(status->time_us - coverage->latest_us).text);
    else if (coverage->stale)
        text_printf(line, "%s, but %" PRId64 " of %" PRId64 " nodes %s stale.", none,
                    coverage->stale, coverage->nodes, coverage->stale == 1 ? "is" : "are");
    else if (status->vigil >= VIGIL_STOPPED)
        text_printf(line, "%s, but a new fault would go unnoticed.", none);
    else if (coverage->fresh && coverage->pending)
        text_printf(line, "%s on the %" PRId64 " of %" PRId64 " nodes measured so far.", well,
                    coverage->fresh, coverage->nodes);
    else if (coverage->fresh > 1)
        text_printf(line, "%s on %" PRId64 " nodes.", well, coverage->fresh);
    else if (coverage->fresh)
        text_printf(line, "%s.", well);
    else if (status->imported_us)
        text_printf(line, "%s in the samples up to %s. No node is being measured.", none,
                    time_local(status->imported_us).text);
    else
        text_add(line, "Nothing has been measured yet.");
    if (notes)
        text_printf(line, " %" PRId64 " incident%s open for information.", notes,
                    notes == 1 ? " is" : "s are");
}

const char *status_verdict(const struct status *status, struct arena *arena)
{
    struct text line = { 0 };
    if (status->health == HEALTH_WARNING || status->health == HEALTH_CRITICAL)
        say_incidents(status->overview.open, &line);
    else
        say_coverage(status, &line);
    if (status->pause.since_us)
        text_add(&line, " plumbline is paused.");
    if (status->vigil == VIGIL_STUCK)
        text_printf(&line, " The daemon has done nothing since %s.",
                    time_local(status->daemon.turned_us).text);
    else if (status->vigil == VIGIL_STOPPED ||
             (status->health == HEALTH_STALE && !status->daemon.running))
        text_add(&line, " The daemon is not running.");
    return text_finish(&line, arena);
}

/* A sentence for each channel and each step of the cycle that is failing. */
static struct strings status_problems(const struct status *status, struct arena *arena)
{
    struct strings problems = { 0 };
    for (size_t i = 0; i < status->config->channel_count; i++) {
        const struct channel_health *health = &status->channels[i];
        if (health->error)
            strings_add(&problems, arena,
                        arena_printf(arena, "The channel %s has been failing since %s: %s",
                                     status->config->channels[i].name,
                                     time_local(health->failing_since_us).text, health->error));
    }
    for (size_t i = 0; i < status->trouble_count; i++) {
        const struct trouble *trouble = &status->troubles[i];
        strings_add(&problems, arena,
                    arena_printf(arena, "Since %s, %s fails: %s",
                                 time_local(trouble->since_us).text, trouble->part, trouble->text));
    }
    return problems;
}

/* ---- Text */

enum { HEADING_WIDTH = 10 };

static void heading(struct terminal *terminal, const char *word)
{
    terminal_print(terminal, TONE_DIM, "\n%-*s", HEADING_WIDTH, word);
}

static struct label age(const struct terminal *terminal, int64_t time_us)
{
    return duration_label(MAX(terminal->now_us - time_us, SECOND_US));
}

static void print_incidents(const struct overview *overview, struct terminal *terminal)
{
    heading(terminal, "Incidents");
    terminal_print(terminal, TONE_PLAIN,
                   "%" PRId64 " critical, %" PRId64 " warning, %" PRId64 " info; %" PRId64
                   " not yet confirmed",
                   overview->open[SEVERITY_CRITICAL], overview->open[SEVERITY_WARNING],
                   overview->open[SEVERITY_INFO], overview->suspects);
    for (size_t i = 0; i < overview->worst_count; i++) {
        const char *number = arena_printf(terminal->arena, "%" PRId64 ": ", overview->worst[i].id);
        heading(terminal, "");
        terminal_print(terminal, TONE_STRONG, "%s", number);
        terminal_wrap(terminal, TONE_PLAIN, HEADING_WIDTH + (int)strlen(number),
                      overview->worst[i].summary);
    }
    int64_t hidden = -(int64_t)overview->worst_count;
    for (size_t severity = 0; severity < COUNT_OF(severity_names); severity++)
        hidden += overview->open[severity];
    if (hidden > 0) {
        heading(terminal, "");
        terminal_print(terminal, TONE_DIM, "and %" PRId64 " more; see `plumbline incidents`",
                       hidden);
    }
}

static void print_coverage(const struct coverage *coverage, struct terminal *terminal)
{
    int64_t away = coverage->stale - coverage->stale_in_service;
    heading(terminal, "Coverage");
    if (coverage->nodes)
        terminal_print(terminal, TONE_PLAIN, "%" PRId64 " of %" PRId64 " nodes fresh",
                       coverage->fresh, coverage->nodes);
    else
        terminal_print(terminal, TONE_WARNING, "no node is being measured");
    if (coverage->stale)
        terminal_print(terminal, TONE_WARNING, ", %" PRId64 " stale", coverage->stale);
    if (away)
        terminal_print(terminal, TONE_PLAIN, " (%" PRId64 " out of service)", away);
    if (coverage->pending)
        terminal_print(terminal, TONE_PLAIN, ", %" PRId64 " still to be visited",
                       coverage->pending);
    if (coverage->latest_us)
        terminal_print(terminal, TONE_PLAIN, "; last measured %s ago",
                       age(terminal, coverage->latest_us).text);
    if (coverage->interval_us > 0) {
        heading(terminal, "");
        terminal_print(terminal, TONE_PLAIN, "due every %s, stale after %s",
                       duration_label(coverage->interval_us).text,
                       duration_label(coverage->stale_after_us).text);
    }
}

static void print_budget(const struct status *status, struct terminal *terminal)
{
    const struct coverage *coverage = &status->coverage;
    heading(terminal, "Budget");
    terminal_print(terminal, TONE_PLAIN, "%.2f node-hours in %s, or %.3f%% of all; ",
                   (double)coverage->spent_node_us / HOUR_US,
                   duration_label(status->period_us).text, 100 * coverage->used);
    if (isinf(coverage->budget))
        terminal_print(terminal, TONE_PLAIN, "no limit");
    else
        terminal_print(terminal, TONE_PLAIN, "the limit is %.3g%%", 100 * coverage->budget);
}

static void print_daemon(const struct status *status, struct terminal *terminal)
{
    const struct pause *pause = &status->pause;
    heading(terminal, "Jobs");
    terminal_print(terminal, TONE_PLAIN, "%" PRId64 " running, %" PRId64 " queued (%s)",
                   status->overview.running_jobs, status->overview.queued_jobs,
                   status->config->cluster.scheduler);
    if (pause->since_us) {
        heading(terminal, "Paused");
        terminal_print(terminal, TONE_WARNING, "by %s since %s%s%s", pause->who,
                       time_local(pause->since_us).text, *pause->reason ? ": " : "", pause->reason);
    }
    heading(terminal, "Daemon");
    if (status->daemon.running)
        terminal_print(terminal, TONE_PLAIN, "up for %s, at %s",
                       age(terminal, status->daemon.started_us).text, status->daemon.url);
    else
        terminal_print(terminal, TONE_WARNING, "not running");
}

void status_print(const struct status *status, struct terminal *terminal)
{
    enum tone tone = status->health == HEALTH_OK         ? TONE_GOOD
                     : status->health == HEALTH_CRITICAL ? TONE_BAD
                                                         : TONE_WARNING;
    if (!is_empty(status->config->label))
        terminal_print(terminal, TONE_STRONG, "%s: ", status->config->label);
    terminal_print(terminal, tone, "%s\n", status_verdict(status, terminal->arena));
    print_incidents(&status->overview, terminal);
    print_coverage(&status->coverage, terminal);
    print_budget(status, terminal);
    print_daemon(status, terminal);
    struct strings problems = status_problems(status, terminal->arena);
    for (size_t i = 0; i < problems.count; i++) {
        heading(terminal, "Problem");
        terminal_wrap(terminal, TONE_WARNING, HEADING_WIDTH, problems.items[i]);
    }
    terminal_print(terminal, TONE_PLAIN, "\n");
}

/* Imported samples have no rhythm by which to go stale, so their incidents alone decide. */
int status_nagios_code(const struct status *status)
{
    if (status->health == HEALTH_UNKNOWN && status->imported_us)
        return HEALTH_OK;
    return status->health == HEALTH_STALE ? HEALTH_WARNING : (int)status->health;
}

const char *status_nagios_line(const struct status *status, struct arena *arena)
{
    static const char *const words[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };
    const struct overview *overview = &status->overview;
    const struct coverage *coverage = &status->coverage;
    struct text said = { 0 };
    if (!is_empty(status->config->label))
        text_printf(&said, "%s: ", status->config->label);
    text_add(&said, status_verdict(status, arena));
    if (overview->worst_count)
        text_printf(&said, " %s", overview->worst[0].summary);
    char *sentence = printable(text_finish(&said, arena), false, arena);
    for (char *c = sentence; *c; c++)
        if (*c == '|') /* which starts the performance data */
            *c = '/';
    return arena_printf(
        arena,
        "PLUMBLINE %s - %s | 'critical'=%" PRId64 ";;;0 'warning'=%" PRId64 ";;;0 'fresh'=%" PRId64
        ";;;0;%" PRId64 " 'stale'=%" PRId64 ";;;0;%" PRId64 " 'node_time'=%.4f%%;;;0",
        words[status_nagios_code(status)], sentence, overview->open[SEVERITY_CRITICAL],
        overview->open[SEVERITY_WARNING], coverage->fresh, coverage->nodes, coverage->stale,
        coverage->nodes, 100 * coverage->used);
}

/* ---- JSON */

static json_t *json_in_units(int64_t duration_us, int64_t unit_us)
{
    return json_real((double)duration_us / (double)unit_us);
}

static void put_incidents(json_t *answer, const struct overview *overview)
{
    json_t *counts = json_put_object(answer, "incidents");
    for (size_t severity = COUNT_OF(severity_names); severity--;)
        json_put(counts, severity_names[severity], json_integer(overview->open[severity]));
    json_put(counts, "suspect", json_integer(overview->suspects));
    json_t *worst = json_put_array(answer, "worst");
    for (size_t i = 0; i < overview->worst_count; i++)
        json_push(worst, json_pack("{sI so}", "id", (json_int_t)overview->worst[i].id, "summary",
                                   json_text(overview->worst[i].summary)));
}

static void put_coverage(json_t *answer, const struct coverage *coverage, int64_t period_us)
{
    json_t *object = json_put_object(answer, "coverage");
    json_put(object, "nodes", json_integer(coverage->nodes));
    json_put(object, "fresh", json_integer(coverage->fresh));
    json_put(object, "pending", json_integer(coverage->pending));
    json_put(object, "stale", json_integer(coverage->stale));
    json_put(object, "stale_in_service", json_integer(coverage->stale_in_service));
    json_put(object, "retired", json_integer(coverage->retired));
    json_put(object, "latest", json_time(coverage->latest_us));
    json_put(object, "interval_s", json_in_units(coverage->interval_us, SECOND_US));
    json_put(object, "stale_after_s", json_in_units(coverage->stale_after_us, SECOND_US));

    object = json_put_object(answer, "budget");
    json_put(object, "limit", isinf(coverage->budget) ? json_null() : json_real(coverage->budget));
    json_put(object, "used", json_real(coverage->used));
    json_put(object, "period_s", json_in_units(period_us, SECOND_US));
    json_put(object, "node_hours", json_in_units(coverage->spent_node_us, HOUR_US));
    json_put(object, "reserved_node_hours", json_in_units(coverage->reserved_node_us, HOUR_US));
    json_put(object, "sweep_node_hours", json_in_units(coverage->sweep_node_us, HOUR_US));
}

static json_t *json_pause(const struct pause *pause)
{
    if (!pause->since_us)
        return json_null();
    return json_pack("{so so so}", "who", json_text(pause->who), "time", json_time(pause->since_us),
                     "reason", json_text(pause->reason));
}

static void put_daemon(json_t *answer, const struct status *status)
{
    const struct config *config = status->config;
    json_put(answer, "paused", json_pause(&status->pause));
    json_put(answer, "scheduler", json_text(config->cluster.scheduler));
    json_put(answer, "jobs",
             json_pack("{sI sI}", "queued", (json_int_t)status->overview.queued_jobs, "running",
                       (json_int_t)status->overview.running_jobs));
    json_t *daemon = json_put_object(answer, "daemon");
    json_put(daemon, "running", json_boolean(status->daemon.running));
    json_put(daemon, "started", json_time(status->daemon.started_us));
    json_put(daemon, "heartbeat", json_time(status->daemon.turned_us));
    json_put(daemon, "url", json_text(status->daemon.url));
    json_t *checks = json_put_array(answer, "checks"), *stacks = json_put_array(answer, "stacks");
    for (size_t c = 0; c < config->check_count; c++)
        json_push(checks, json_text(config->checks[c].name));
    for (size_t s = 0; s < config->stack_count; s++)
        json_push(stacks, json_text(config->stacks[s].name));
}

static json_t *json_channel(const struct channel *channel, const struct channel_health *health)
{
    json_t *object = json_object();
    json_put(object, "name", json_text(channel->name));
    json_put(object, "kind", json_text(channel_kind_names[channel->kind]));
    json_put(object, "waiting", json_integer(health->waiting));
    json_put(object, "delivered", json_time(health->delivered_us));
    json_put(object, "failing_since", json_time(health->failing_since_us));
    json_put(object, "error", json_text(health->error));
    return object;
}

void json_put_status(json_t *object, const struct status *status, struct arena *arena)
{
    json_put(object, "health", json_string(health_names[status->health]));
    json_put(object, "verdict", json_text(status_verdict(status, arena)));
    json_put(object, "label", json_text(status->config->label));
    json_put(object, "version", json_string(PLUMBLINE_VERSION));
    json_put(object, "time", json_time(status->time_us));
    put_incidents(object, &status->overview);
    put_coverage(object, &status->coverage, status->period_us);
    put_daemon(object, status);
    json_t *channels = json_put_array(object, "channels");
    for (size_t i = 0; i < status->config->channel_count; i++)
        json_push(channels, json_channel(&status->config->channels[i], &status->channels[i]));
    struct strings problems = status_problems(status, arena);
    json_put(object, "problems", json_strings(&problems));
}
