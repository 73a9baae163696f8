/* watch.c - the step that watches the watcher: steps and channels that keep failing, stale
 * data, missing nodes, the clock and the spool's disk. What the cycle cannot say of itself, such as
 * that it is stuck, is in cli/serve_sentry.c. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "cycle/coverage.h"
#include "cycle/fabric.h"
#include "cycle/own.h"
#include "cycle/steps.h"
#include "launch/scheduler.h"
#include "plan/situation.h"
#include "store/health.h"
#include "store/incidents.h"
#include "store/nodes.h"
#include "store/planning.h"
#include "store/redate.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FAILURES_IN_A_ROW = 3, LIST_LENGTH = 200 };

/* The trouble that lasts while nodes are missing. */
#define FINDING_NODES "finding all nodes"
#define WATCH_FABRIC "fabric"

/* The steps whose failure matters. Where several fail for one reason, as when the controller is
 * down, they share an incident. */
static const struct concern {
    const char *watch;
    const char *steps[3];
    enum severity severity;
    const char *what;
} concerns[] = {
    { "scheduler", { "submit", "poll", "inventory" }, SEVERITY_WARNING, "cannot get its jobs run" },
    { "results", { "collect", "judge" }, SEVERITY_WARNING, "cannot take in its results" },
    { "inbox", { "inbox" }, SEVERITY_WARNING, "cannot take in the nodes' reports" },
    { "planning", { "plan" }, SEVERITY_WARNING, "cannot plan its jobs" },
    { "draining", { "drain", "resume" }, SEVERITY_WARNING, "cannot drain or resume a node" },
    { WATCH_FABRIC,
      { READING_CABLES, READING_ROUTES, READING_ERRORS },
      SEVERITY_WARNING,
      "cannot read the fabric" },
    { "upkeep", { "upkeep", "prune" }, SEVERITY_INFO, "cannot tidy its data" },
};

/* NULL for the trouble of a whole step. */
static const char *group_of(const struct trouble *trouble)
{
    return starts_with(trouble->part, SUBMIT_FOR_GROUP) ? trouble->part + strlen(SUBMIT_FOR_GROUP)
                                                        : NULL;
}

static bool is_of(const struct trouble *trouble, const struct concern *concern)
{
    for (size_t s = 0; s < COUNT_OF(concern->steps); s++)
        if (same(group_of(trouble) ? "submit" : trouble->part, concern->steps[s]))
            return true;
    return false;
}

static int watch_concern(const struct turn *turn, const struct concern *concern,
                         const struct trouble *troubles, size_t count, struct pl_error *err)
{
    const struct trouble *oldest = NULL;
    bool is_troubled = false;
    for (size_t i = 0; i < count && !oldest; i++) {
        is_troubled |= is_of(&troubles[i], concern);
        if (is_of(&troubles[i], concern) && troubles[i].count >= FAILURES_IN_A_ROW)
            oldest = &troubles[i];
    }
    if (!is_troubled)
        return own_incident_clear(turn->store, concern->watch, true, turn->now_us, err);
    if (!oldest || turn->now_us - oldest->since_us < watch_patience_us(turn->config))
        return 0;

    const char *where =
        group_of(oldest) ? arena_printf(turn->arena, " in the group %s", group_of(oldest)) : "";
    const char *summary =
        arena_printf(turn->arena, "plumbline %s%s: %s", concern->what, where, oldest->text);
    struct incident incident =
        own_incident(concern->watch, concern->severity, summary, turn->now_us);
    incident.began_us = oldest->since_us;
    strings_add(&incident.next, turn->arena,
                same(concern->watch, WATCH_FABRIC) ? "plumbline fabric" : "plumbline jobs");
    strings_add(&incident.next, turn->arena, "plumbline doctor");
    return own_incident_raise(turn->store, &incident, true, turn->now_us, err);
}

/* No job will ever end the trouble of a group that has no nodes left. */
static int forget_if_gone(const struct turn *turn, const struct trouble *trouble,
                          struct pl_error *err)
{
    struct cluster cluster;
    if (store_cluster(turn->store, turn->config, turn->arena, &cluster, err) < 0)
        return -1;
    for (size_t i = 0; i < cluster.count; i++)
        if (node_is_watched(&cluster.nodes[i]) && same(cluster.nodes[i].group, group_of(trouble)))
            return 0;
    return store_trouble_report(turn->store, trouble->part, NULL, turn->now_us, err);
}

static int watch_steps(const struct turn *turn, struct pl_error *err)
{
    struct trouble *troubles;
    size_t count;
    if (store_troubles(turn->store, turn->arena, &troubles, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (group_of(&troubles[i]) && forget_if_gone(turn, &troubles[i], err) < 0)
            return -1;
    for (size_t i = 0; i < COUNT_OF(concerns); i++)
        if (watch_concern(turn, &concerns[i], troubles, count, err) < 0)
            return -1;
    return 0;
}

static bool explains_staleness(const struct incident *incident, int64_t stale)
{
    static const char *const unrelated[] = { WATCH_CHANNEL, WATCH_CLOCK, WATCH_DISK, WATCH_FABRIC,
                                             WATCH_MISSING };
    for (size_t i = 0; i < COUNT_OF(unrelated); i++)
        if (same(incident->watch, unrelated[i]))
            return false;
    if (incident->severity == SEVERITY_INFO)
        return false;
    return incident->kind == KIND_SETUP ||
           (incident->kind == KIND_FAILING &&
            (incident->scope != SCOPE_NODE || (int64_t)incident->nodes.count >= stale));
}

/* Stale data is no news if the admin asked for it, has just started the daemon or stepped
 * the clock, or has been told why it is so. */
static int staleness_is_explained(const struct turn *turn, int64_t stale, bool *explained,
                                  struct pl_error *err)
{
    const char *pause;
    struct daemon_health daemon;
    struct incident *open;
    struct jump *jumps;
    size_t count, jump_count;
    int64_t lately_us = turn->now_us - 2 * watch_patience_us(turn->config);
    if (store_jumps(turn->store, lately_us, turn->arena, &jumps, &jump_count, err) < 0 ||
        store_note_get(turn->store, NOTE_PAUSE, turn->arena, &pause, err) < 0 ||
        store_daemon_health(turn->store, turn->config, turn->arena, &daemon, err) < 0 ||
        store_incidents(turn->store, 1U << INCIDENT_OPEN, turn->arena, &open, &count, err) < 0)
        return -1;
    *explained = pause || jump_count || daemon.started_us > lately_us;
    for (size_t i = 0; i < count; i++)
        *explained |= explains_staleness(&open[i], stale);
    return 0;
}

static int raise_stale(const struct turn *turn, const struct coverage *coverage,
                       struct pl_error *err)
{
    const char *summary = arena_printf(
        turn->arena,
        "%zu of %zu node%s in service went unmeasured for over %s, so a fault there "
        "would go unnoticed.",
        (size_t)coverage->stale_in_service,
        (size_t)(coverage->nodes - coverage->stale + coverage->stale_in_service),
        plural((size_t)coverage->nodes), duration_label(coverage->stale_after_us).text);
    struct incident incident = own_incident(WATCH_STALE, SEVERITY_WARNING, summary, turn->now_us);
    incident.kind = KIND_STALE;
    incident.last_good_us = coverage->latest_us;
    strings_add(&incident.next, turn->arena, "plumbline nodes");
    strings_add(&incident.next, turn->arena, "plumbline jobs");
    return own_incident_raise(turn->store, &incident, true, turn->now_us, err);
}

/* On a busy cluster a few nodes are always overdue, which `status` shows and nobody is paged for.
 * The incident opens at a quarter of the nodes, and resolves below a tenth. */
static int watch_staleness(const struct turn *turn, struct pl_error *err)
{
    struct coverage coverage;
    if (cycle_coverage(turn->store, turn->config, turn->now_us, &coverage, err) < 0)
        return -1;
    int64_t stale = coverage.stale_in_service;
    int64_t in_service = coverage.nodes - coverage.stale + stale;
    if (stale == 0 || 10 * stale < in_service)
        return own_incident_clear(turn->store, WATCH_STALE, true, turn->now_us, err);
    int64_t returned = 0; /* from a long repair, say, and not yet given time for a visit */
    if (4 * stale >= in_service &&
        store_returned_count(turn->store, turn->now_us - coverage.stale_after_us, &returned, err) <
            0)
        return -1;
    if (4 * (stale - returned) < in_service)
        return 0;
    bool explained;
    if (staleness_is_explained(turn, stale, &explained, err) < 0)
        return -1;
    return explained ? 0 : raise_stale(turn, &coverage, err);
}

/* The incident goes to every channel, so the working ones tell of the others. */
static int watch_channels(const struct turn *turn, struct pl_error *err)
{
    struct strings failing = { 0 };
    struct channel_health oldest = { .failing_since_us = INT64_MAX };
    for (size_t i = 0; i < turn->config->channel_count; i++) {
        const char *name = turn->config->channels[i].name;
        struct channel_health health;
        if (store_channel_health(turn->store, name, turn->arena, &health, err) < 0)
            return -1;
        if (!health.error ||
            llabs(turn->now_us - health.failing_since_us) < watch_patience_us(turn->config))
            continue;
        strings_add(&failing, turn->arena, name);
        if (health.failing_since_us < oldest.failing_since_us)
            oldest = health;
    }
    if (!failing.count)
        return own_incident_clear(turn->store, WATCH_CHANNEL, true, turn->now_us, err);

    const char *summary =
        arena_printf(turn->arena, "Alerts do not reach the channel%s %s: %s", plural(failing.count),
                     strings_join(&failing, ", ", turn->arena), oldest.error);
    struct incident incident = own_incident(WATCH_CHANNEL, SEVERITY_WARNING, summary, turn->now_us);
    incident.began_us = MIN(oldest.failing_since_us, turn->now_us);
    strings_add(&incident.next, turn->arena, "plumbline notify test");
    return own_incident_raise(turn->store, &incident, true, turn->now_us, err);
}

/* Those that the scheduler has dropped, unless they are retired or not in cluster.nodes.
 */
static int find_missing(const struct turn *turn, struct strings *missing, struct pl_error *err)
{
    const struct strings *ours = &turn->config->cluster.nodes;
    struct strings vanished = { 0 };
    if (!scheduler_of(turn->config)->is_local &&
        store_vanished_nodes(turn->store, turn->arena, &vanished, err) < 0)
        return -1;
    struct map *is_ours = map_of_names(vanished.count ? ours : &vanished);
    for (size_t i = 0; i < vanished.count; i++)
        if (!ours->count || map_find_name(is_ours, vanished.items[i]))
            strings_add(missing, turn->arena, vanished.items[i]);
    map_destroy(is_ours);
    return 0;
}

static int raise_missing(const struct turn *turn, const struct strings *missing, int64_t since_us,
                         struct pl_error *err)
{
    struct arena *arena = turn->arena;
    const char *summary = arena_printf(
        arena,
        "The scheduler no longer lists %zu node%s, so a fault there would go unnoticed: %s. "
        "Retire what is gone for good.",
        missing->count, plural(missing->count), hostlist_fold(missing, LIST_LENGTH, arena));
    struct incident incident = own_incident(WATCH_MISSING, SEVERITY_WARNING, summary, turn->now_us);
    incident.kind = KIND_STALE;
    incident.began_us = since_us;
    const char *list = shell_word(hostlist_compress(missing, arena), arena);
    strings_add(&incident.next, arena, arena_printf(arena, "plumbline nodes retire %s", list));
    return own_incident_raise(turn->store, &incident, true, turn->now_us, err);
}

static int watch_missing(const struct turn *turn, struct pl_error *err)
{
    struct strings missing = { 0 };
    struct trouble *troubles;
    size_t count;
    if (find_missing(turn, &missing, err) < 0 ||
        store_troubles(turn->store, turn->arena, &troubles, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count && missing.count; i++)
        if (same(troubles[i].part, FINDING_NODES))
            return turn->now_us - troubles[i].since_us < watch_patience_us(turn->config)
                       ? 0
                       : raise_missing(turn, &missing, troubles[i].since_us, err);
    const char *text = missing.count ? "the scheduler no longer lists some" : NULL;
    if (store_trouble_report(turn->store, FINDING_NODES, text, turn->now_us, err) < 0)
        return -1;
    return text ? 0 : own_incident_clear(turn->store, WATCH_MISSING, true, turn->now_us, err);
}

/* An hour lets a host that has just booted find its time server. */
static int watch_clock(const struct turn *turn, struct pl_error *err)
{
    const struct cycle_clock *clock = turn->clock;
    if (!clock->behind_us)
        return own_incident_clear(turn->store, WATCH_CLOCK, true, turn->now_us, err);
    if (clock_mono_us() - clock->behind_mono_us < HOUR_US)
        return 0;
    const char *summary = arena_printf(
        turn->arena,
        "This host's clock is %s behind what plumbline has stored. plumbline keeps its own time "
        "for a week, and then takes the clock to be right.",
        duration_label(clock->behind_us).text);
    struct incident incident = own_incident(WATCH_CLOCK, SEVERITY_WARNING, summary, turn->now_us);
    strings_add(&incident.next, turn->arena, "timedatectl");
    return own_incident_raise(turn->store, &incident, true, turn->now_us, err);
}

static int watch_spool(const struct turn *turn, struct pl_error *err)
{
    const char *spool = turn->config->cluster.spool;
    struct stat of_spool, of_state;
    struct disk_room room = { 0 };
    /* The state folder's disk has its own watch, and a spool that is gone fails the next job. */
    if (stat(spool, &of_spool) == 0 && stat(turn->config->state_dir, &of_state) == 0 &&
        of_spool.st_dev != of_state.st_dev && disk_room(spool, &room, err) < 0)
        return -1;
    return watch_disk(turn->store, WATCH_SPOOL, spool, &room, turn->now_us, err);
}

int cycle_watch(const struct turn *turn, struct pl_error *err)
{
    if (turn->mode != CYCLE_DAEMON)
        return 0;
    /* While the database cannot be written everything fails, and one alarm says it all. */
    struct incident alarm;
    if (own_incident_find(turn->store, WATCH_DATABASE, turn->arena, &alarm, err) < 0)
        return -1;
    if (alarm.id)
        return 0;
    if (watch_steps(turn, err) < 0 || watch_staleness(turn, err) < 0 ||
        watch_channels(turn, err) < 0 || watch_missing(turn, err) < 0 || watch_clock(turn, err) < 0)
        return -1;
    return watch_spool(turn, err);
}
