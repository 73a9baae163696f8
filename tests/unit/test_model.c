/* The real cycle, commands and outbox through random actions and mishaps, while one node is grossly
 * slow. SEED=N tells the story of one sequence; SOAK=1 runs 10,000, or SEQUENCES from FIRST_SEED.
 */
#include "api/api.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"
#include "config/load.h"
#include "cycle/coverage.h"
#include "cycle/cycle.h"
#include "notify/post.h"
#include "query/incidents.h"
#include "query/status.h"
#include "render/json.h"
#include "render/status.h"
#include "store/samples.h"
#include "support/toy_cluster.h"
#include "support/unit.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define SWEEP_US (6 * HOUR_US)
/* What the manual promises under a batch system, and the time for the cycle to notice. */
#define STALE_AFTER_US (3 * DAY_US + SWEEP_US)
enum { ACTIONS = 10, SWEEPS_TO_TELL = 8, MAX_INCIDENTS = 256 };

struct site {
    uint64_t seed;
    struct arena *arena;
    const char *folder;
    struct config *config;
    struct store *store;
    struct cycle *cycle;
    bool has_failed, is_verbose;

    struct toy_node *slow;
    int renames, grouping;
    int64_t retention_us, last_import;

    bool is_heard[MAX_INCIDENTS]; /* by id: the channel last heard that it is open on the slow node
                                   */
    bool was_told, is_accepted;
};

static void PL_PRINTF(2) note(const struct site *site, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (site->is_verbose)
        print_message("%s  %s\n", time_iso(toy.true_us).text,
                      arena_vprintf(site->arena, format, args));
    va_end(args);
}

static void expect(struct site *site, bool holds, const char *complaint)
{
    if (!holds && !site->has_failed)
        print_message("SEED=%" PRIu64 " at %s: %s\n", site->seed, time_iso(toy.true_us).text,
                      complaint);
    site->has_failed |= !holds;
}

static size_t draw(size_t limit)
{
    return random_below(&toy.random, limit);
}

static struct survey survey_of(const struct site *site)
{
    return survey_start(site->store, site->config, clock_unix_us(), site->arena);
}

/* ---- The daemon */

static void load_config(struct site *site)
{
    struct text yaml = { 0 };
    text_add(&yaml, "cluster: {scheduler: slurm, budget: unlimited, spool_keep: 1h}\n"
                    "builtin_checks: false\n"
                    "checks: {pairs: {pattern: 'latency:8', layout: pairs, rounds: 3, every: 6h}}\n"
                    "notify: {pager: {command: 'true'}}\n");
    if (site->retention_us)
        text_printf(&yaml, "retention: %" PRId64 "d\n", site->retention_us / DAY_US);
    /* Two groups, each of every other node or of every other two. */
    for (int group = 0; site->grouping && group < 2; group++) {
        text_printf(&yaml, "%s  g%d%d: {nodes: '", group ? "" : "groups:\n", site->grouping, group);
        for (int i = 0; i < TOY_NODES; i++)
            if (i / site->grouping % 2 == group)
                text_printf(&yaml, "%s ", toy.nodes[i].name);
        text_add(&yaml, "'}\n");
    }
    struct pl_error err;
    struct config *config = config_parse(text_finish(&yaml, site->arena), site->folder, &err);
    if (!config)
        fail_msg("%s", err.text);
    config_destroy(site->config);
    site->config = config;
}

static void start(struct site *site)
{
    struct pl_error err;
    site->store = store_open(site->folder, STORE_WRITE, &err);
    if (!site->store || cycle_open(site->folder, CYCLE_DAEMON, &site->cycle, &err) <= 0)
        fail_msg("%s", err.text);
}

static void stop(struct site *site)
{
    cycle_close(site->cycle);
    store_close(site->store);
}

static void hear(struct site *site, const struct notice *notice)
{
    int64_t id = notice->incident.id;
    assert_in_range(id, 1, MAX_INCIDENTS - 1);
    site->is_heard[id] =
        notice->event != EVENT_RESOLVED &&
        (site->is_heard[id] || strings_contain(&notice->incident.nodes, site->slow->name));
    site->was_told |= site->is_heard[id];
    note(site, "    alert: %" PRId64 " %s: %s", id, incident_event_names[notice->event],
         notice->incident.summary);
}

static void deliver(struct site *site)
{
    const struct channel *channel = site->config->channels;
    for (bool is_holding, more = true; more;) {
        struct message message = { 0 };
        struct pl_error err;
        if (post_next(site->store, site->config, channel, clock_unix_us(), site->arena, &message,
                      &is_holding, &err) < 0 ||
            (message.count &&
             store_outbox_record(site->store, channel->name, &(struct channel_health){ 0 },
                                 OUTBOX_SENT, &err) < 0))
            fail_msg("%s", err.text);
        for (size_t i = 0; i < message.count; i++)
            hear(site, &message.notices[i]);
        more = message.count;
        message_free(&message);
    }
}

/* ---- What must hold */

/* Returns 0 if none is open. */
static int64_t incident_of_slow_node(struct site *site)
{
    struct survey survey = survey_of(site);
    const char *name = site->slow->name;
    struct incident_list list;
    struct pl_error err;
    if (incidents_find(&survey, &(struct incident_search){ .nodes = { &name, 1 } }, &list, &err) <
        0)
        fail_msg("%s", err.text);
    return list.count ? list.items[0].id : 0;
}

static void check_status(struct site *site)
{
    struct survey survey = survey_of(site);
    struct coverage coverage;
    struct status status;
    struct pl_error err;
    if (cycle_coverage(site->store, site->config, survey.now_us, &coverage, &err) < 0 ||
        query_status(&survey, &coverage, 0, &status, &err) < 0) {
        fail_msg("%s", err.text);
        return;
    }
    for (size_t i = 0; i < status.trouble_count; i++)
        expect(site, site->slow->is_unlisted, status.troubles[i].text);
    if (status.health != HEALTH_OK)
        return;
    expect(site, toy.true_us - site->slow->measured_us < STALE_AFTER_US,
           "status is OK, and the node has long gone unmeasured");
    expect(site, !incident_of_slow_node(site), "status is OK, and the node's incident is open");
    expect(site, !site->was_told || site->is_accepted,
           "status is OK again, and the node is as slow as when that was told");
}

static int note_value(void *values, const struct sample *sample, struct pl_error *err)
{
    (void)err;
    map_slot(values, &sample->values.median, sizeof(double));
    return 0;
}

static void check_samples(struct site *site, bool are_dates_right)
{
    struct map *stored = map_create(1);
    struct measure_span *spans = NULL;
    size_t count = 0;
    struct pl_error err;
    assert_int_equal(store_measure_spans(site->store, site->arena, &spans, &count, &err), 0);
    for (size_t i = 0; i < count; i++) {
        int64_t until_us = are_dates_right ? toy.true_us + DAY_US : 0;
        assert_int_equal(
            store_samples(site->store, spans[i].measure, 0, until_us, note_value, stored, &err), 0);
    }
    for (const struct toy_sample *sample = toy.samples; sample < toy.samples + toy.sample_count;
         sample++)
        expect(site, sample->may_be_gone || map_find(stored, &sample->value, sizeof(double)),
               "a sample inside the retention is lost, or lies in the future");
    map_destroy(stored);
}

/* ---- Time */

static void turn(struct site *site, int64_t after_us)
{
    toy.true_us += after_us;
    for (size_t i = 0; site->retention_us && i < toy.sample_count; i++)
        toy.samples[i].may_be_gone |= toy.true_us - toy.samples[i].time_us > site->retention_us;
    cycle_turn(site->cycle, site->store, site->config, clock_unix_us());
}

/* A sweep, and one round of what it made the judge wish for. */
static void pass_time(struct site *site, int sweeps)
{
    for (int i = 0; i < sweeps; i++) {
        turn(site, SWEEP_US);
        for (int round = 0; round < 2 && toy_run_jobs(); round++)
            turn(site, MINUTE_US);
        deliver(site);
        check_status(site);
    }
}

/* ---- Actions and mishaps */

/* Takes over `args`. Returns the answer's member `key`, if that is given. */
static int64_t command(struct site *site, const char *name, json_t *args, const char *key)
{
    struct call call = { .store = site->store,
                         .config = site->config,
                         .now_us = clock_unix_us(),
                         .who = "admin",
                         .arena = site->arena };
    struct reply reply;
    struct pl_error err = { 0 };
    struct text typed = { 0 };
    text_add_json(&typed, args);
    note(site, "plumbline %s %s", name, text_finish(&typed, site->arena));
    expect(site, api_invoke(api_find(name), &call, args, &reply, &err) >= 0, err.text);
    int64_t number = key ? json_get_integer(reply.answer, key) : 0;
    reply_free(&reply);
    json_decref(args);
    return number;
}

/* Some days of the same measure: long past, or up to now and then true to life. */
static void import_history(struct site *site)
{
    bool is_recent = draw(2), shows_fault = is_recent || draw(2);
    int64_t end_us = clock_unix_us() - (is_recent ? MINUTE_US : 20 * DAY_US);
    struct text csv = { 0 };
    text_add(&csv, "time,check,stack,metric,bytes,ranks,threads,node_count,unit,node,peer,value\n");
    for (int sweep = 0; sweep < 8; sweep++) {
        for (int i = 0; i < TOY_NODES; i++) {
            const struct toy_node *a = &toy.nodes[i];
            const struct toy_node *b = &toy.nodes[(i + 1 + sweep % (TOY_NODES - 1)) % TOY_NODES];
            text_printf(&csv, "%s,pairs,default,latency,8,2,1,2,us,%s,%s,%.9f\n",
                        time_iso(end_us - sweep * SWEEP_US).text, a->name, b->name,
                        toy_latency(shows_fault ? MAX(a->slowdown, b->slowdown) : 1));
        }
    }
    const char *path = path_resolve(site->folder, "history.csv", site->arena);
    struct pl_error err;
    assert_int_equal(file_write(path, csv.data, csv.length, 0600, &err), 0);
    text_free(&csv);
    note(site, "history: %s, %s", is_recent ? "recent" : "old", shows_fault ? "as now" : "healthy");
    site->last_import = command(site, "import", json_pack("{s:s}", "files", path), "id");
}

static void undo_import(struct site *site)
{
    if (site->last_import)
        command(site, "import", json_pack("{s:I}", "undo", (json_int_t)site->last_import), NULL);
    site->last_import = 0;
}

static void rejudge(struct site *site)
{
    command(site, "rejudge", draw(2) ? json_object() : json_pack("{s:s}", "since", "1d"), NULL);
}

static void rename_node(struct site *site)
{
    struct toy_node *node = draw(2) ? site->slow : &toy.nodes[draw(TOY_NODES)];
    const char *old_name = arena_strdup(site->arena, node->name);
    snprintf(node->name, sizeof node->name, "new%d", ++site->renames);
    command(site, "nodes rename", json_pack("{s:s, s:s}", "old", old_name, "new", node->name),
            NULL);
    load_config(site);
}

static void regroup(struct site *site)
{
    site->grouping = (int)draw(3);
    note(site, "grouping %d", site->grouping);
    load_config(site);
}

static void change_retention(struct site *site)
{
    site->retention_us = (int64_t)draw(4) * DAY_US;
    note(site, "reload, with a retention of %s", duration_label(site->retention_us).text);
    load_config(site);
}

static void accept_fault(struct site *site)
{
    int64_t id = incident_of_slow_node(site);
    if (!id || draw(2))
        return;
    command(site, "accept", json_pack("{s:I}", "id", (json_int_t)id), NULL);
    site->is_accepted = true;
}

static void silence(struct site *site)
{
    json_t *args =
        draw(2) ? json_pack("{s:b}", "all", true) : json_pack("{s:s}", "nodes", site->slow->name);
    json_put(args, "for", json_string(draw(2) ? "4h" : "1d"));
    command(site, "silence", args, NULL);
}

static void restart(struct site *site)
{
    note(site, "restart");
    stop(site);
    toy.true_us += draw(2) ? MINUTE_US : 2 * HOUR_US;
    start(site);
}

static void step_clock(struct site *site)
{
    static const int64_t errors_us[] = { 10 * MINUTE_US, 8 * HOUR_US, 3 * DAY_US, 365 * DAY_US };
    toy.clock_error_us = errors_us[draw(COUNT_OF(errors_us))] * (draw(2) ? 1 : -1);
    note(site, "the clock is off by %s", duration_label(toy.clock_error_us).text);
    if (draw(4) == 0)
        restart(site);
    turn(site, 10 * SECOND_US);
    turn(site, 10 * SECOND_US);
    pass_time(site, (int)draw(3));
    toy.clock_error_us = 0;
    note(site, "the clock is right");
    if (draw(4) == 0)
        restart(site);
    turn(site, 10 * SECOND_US);
}

static void go_unmeasured(struct site *site)
{
    bool *cause = draw(2) ? &toy.is_full : &site->slow->is_unlisted;
    note(site, cause == &toy.is_full ? "the cluster is full" : "the node vanishes");
    *cause = true;
    turn(site, MINUTE_US);
    toy.true_us += 3 * DAY_US;
    pass_time(site, 1);
    *cause = false;
}

static void (*const actions[])(struct site *) = {
    import_history, undo_import, rejudge, rename_node, regroup,       change_retention,
    accept_fault,   silence,     restart, step_clock,  go_unmeasured,
};

/* ---- Sequences */

static bool is_told_or_accepted(const struct site *site)
{
    return site->is_accepted || memchr(site->is_heard, true, sizeof site->is_heard);
}

static bool run_sequence(uint64_t seed, bool is_verbose)
{
    struct site site = { .seed = seed, .arena = arena_create(), .is_verbose = is_verbose };
    const char *scratch = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
    site.folder = mkdtemp(arena_printf(site.arena, "%s/plumbline-model-XXXXXX", scratch));
    assert_non_null(site.folder);
    toy_reset(seed);
    site.slow = &toy.nodes[draw(TOY_NODES)];
    load_config(&site);
    start(&site);
    pass_time(&site, 1);

    size_t onset = draw(ACTIONS / 2);
    for (size_t i = 0; i < ACTIONS && !site.has_failed; i++) {
        if (i == onset) {
            note(&site, "%s becomes slow", site.slow->name);
            site.slow->slowdown = 3;
        }
        actions[draw(COUNT_OF(actions))](&site);
        pass_time(&site, (int)draw(3));
        check_samples(&site, false);
    }
    pass_time(&site, 1);
    for (int i = 0; i < SWEEPS_TO_TELL && !is_told_or_accepted(&site); i++)
        pass_time(&site, 1);
    expect(&site, is_told_or_accepted(&site), "the fault was neither told nor accepted");
    check_samples(&site, true);

    stop(&site);
    config_destroy(site.config);
    struct pl_error ignored;
    folder_remove(site.folder, &ignored);
    arena_destroy(site.arena);
    return !site.has_failed;
}

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

TEST(a_slow_node_is_told_and_nothing_is_lost_whatever_the_order)
{
    uint64_t only = setting("SEED", 0), first = only ? only : setting("FIRST_SEED", 1);
    uint64_t count = only ? 1 : setting("SEQUENCES", setting("SOAK", 0) ? 10000 : 25), failures = 0;
    log_set_level(only ? LEVEL_INFO : LEVEL_ERROR);
    for (uint64_t seed = first; seed < first + count; seed++)
        failures += !run_sequence(seed, only);
    toy_reset(0);
    print_message("%" PRIu64 " of %" PRIu64 " sequences failed\n", failures, count);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_node_is_told_and_nothing_is_lost_whatever_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
