/* The real cycle, commands and outbox through random actions and mishaps, while one node is grossly
 * slow. SEED=N tells the story of one sequence; SOAK=1 runs 10,000, or SEQUENCES from FIRST_SEED.
 */
#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "cycle/coverage.h"
#include "query/status.h"
#include "render/json.h"
#include "store/samples.h"
#include "support/toy_site.h"
#include "support/unit.h"
#include <inttypes.h>
#include <stdlib.h>

/* What the manual promises under a batch system, and the time for the cycle to notice. */
#define STALE_AFTER_US (3 * DAY_US + SWEEP_US)
enum { ACTIONS = 10, SWEEPS_TO_TELL = 8 };

static struct toy_site *const site = &(struct toy_site){ 0 };

/* One sequence. */
static struct {
    bool has_failed;
    struct toy_node *slow;
    int renames, grouping;
    int64_t onset_us, retention_us, last_import;

    size_t alerts_checked;
    int64_t told; /* the incident by which the channel knows of the slow node, or 0 */
    bool was_told, is_accepted;
} model;

static void expect(bool holds, const char *complaint)
{
    if (!holds && !model.has_failed)
        print_message("SEED=%" PRIu64 " at %s: %s\n", toy.seed, time_iso(toy.true_us).text,
                      complaint);
    model.has_failed |= !holds;
}

static size_t draw(size_t limit)
{
    return random_below(&toy.random, limit);
}

static void load_config(void)
{
    struct text yaml = { 0 };
    text_add(&yaml, TOY_CHECKS);
    if (model.retention_us)
        text_printf(&yaml, "retention: %" PRId64 "d\n", model.retention_us / DAY_US);
    /* Two groups, each of every other node or of every other two. */
    for (int group = 0; model.grouping && group < 2; group++) {
        text_printf(&yaml, "%s  g%d%d: {nodes: '", group ? "" : "groups:\n", model.grouping, group);
        for (int i = 0; i < TOY_NODES; i++)
            if (i / model.grouping % 2 == group)
                text_printf(&yaml, "%s ", toy.nodes[i].name);
        text_add(&yaml, "'}\n");
    }
    site_configure(site, text_finish(&yaml, site->arena));
}

/* ---- What must hold */

/* Returns 0 if none is open. */
static int64_t incident_of_slow_node(void)
{
    struct incident_list list = site_incidents(site, model.slow);
    return list.count ? list.items[0].id : 0;
}

static bool is_about_slow_node(const struct incident *incident)
{
    return incident->nodes.count == 1 && same(incident->nodes.items[0], model.slow->name);
}

/* The fault is told once, its end only when it is accepted or over, and no other fault at all. */
static void check_alerts(void)
{
    for (; model.alerts_checked < site->alert_count; model.alerts_checked++) {
        const struct toy_alert *alert = &site->alerts[model.alerts_checked];
        struct incident incident = site_incident(site, alert->incident);
        if (incident.watch)
            continue;
        expect(is_about_slow_node(&incident), "a healthy node was blamed");
        if (alert->event == EVENT_OPENED) {
            expect(!model.told && (!model.is_accepted || incident.state == INCIDENT_ACCEPTED),
                   "the fault was told again");
            model.told = alert->incident;
            model.was_told = true;
        } else if (alert->event == EVENT_RESOLVED) {
            expect(model.is_accepted || model.slow->slowdown == 1, "a fault that lasts was ended");
            model.told = 0;
        }
    }
}

static void check_status(void)
{
    struct survey survey = site_survey(site);
    struct coverage coverage;
    struct status status;
    struct pl_error err;
    if (cycle_coverage(site->store, site->config, survey.now_us, &coverage, &err) < 0 ||
        query_status(&survey, &coverage, 0, &status, &err) < 0) {
        fail_msg("%s", err.text);
        return;
    }
    for (size_t i = 0; i < status.trouble_count; i++)
        expect(model.slow->is_unlisted, status.troubles[i].text);
    if (status.health != HEALTH_OK)
        return;
    expect(toy.true_us - model.slow->measured_us < STALE_AFTER_US,
           "status is OK, and the node has long gone unmeasured");
    expect(!incident_of_slow_node(), "status is OK, and the node's incident is open");
    expect(!model.was_told || model.is_accepted || model.slow->slowdown == 1,
           "status is OK again, and the node is as slow as when that was told");
}

static int note_value(void *values, const struct sample *sample, struct pl_error *err)
{
    (void)err;
    map_slot(values, &sample->values.median, sizeof(double));
    return 0;
}

static void check_samples(bool are_dates_right)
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
        expect(sample->may_be_gone || map_find(stored, &sample->value, sizeof(double)),
               "a sample inside the retention is lost, or lies in the future");
    map_destroy(stored);
}

/* ---- Time */

static void pass_time(int sweeps)
{
    for (int i = 0; i < sweeps; i++) {
        site_sweep(site, 1);
        check_alerts();
        check_status();
    }
}

/* ---- Actions and mishaps */

/* Two days of the same measure: long past, or up to now and then true to life. */
static void import_history(void)
{
    bool is_recent = draw(2);
    int64_t end_us = clock_unix_us() - (is_recent ? MINUTE_US : 20 * DAY_US);
    int64_t slow_sweeps =
        is_recent ? (end_us - model.onset_us + SWEEP_US) / SWEEP_US : 8 * (int)draw(2);
    model.last_import = site_import(site, "pairs", end_us, 8, (int)MIN(slow_sweeps, 8));
}

static void undo_import(void)
{
    if (model.last_import)
        site_command(site, "import", json_pack("{s:I}", "undo", (json_int_t)model.last_import),
                     NULL);
    model.last_import = 0;
}

static void rejudge(void)
{
    site_command(site, "rejudge", draw(2) ? json_object() : json_pack("{s:s}", "since", "1d"),
                 NULL);
}

static void rename_node(void)
{
    struct toy_node *node = draw(2) ? model.slow : &toy.nodes[draw(TOY_NODES)];
    const char *old_name = arena_strdup(site->arena, node->name);
    snprintf(node->name, sizeof node->name, "new%d", ++model.renames);
    site_command(site, "nodes rename", json_pack("{s:s, s:s}", "old", old_name, "new", node->name),
                 NULL);
    load_config();
}

static void regroup(void)
{
    model.grouping = (int)draw(3);
    site_note(site, "grouping %d", model.grouping);
    load_config();
}

static void change_retention(void)
{
    model.retention_us = (int64_t)draw(4) * DAY_US;
    site_note(site, "reload, with a retention of %s", duration_label(model.retention_us).text);
    load_config();
}

static void accept_fault(void)
{
    int64_t id = incident_of_slow_node();
    if (!id || draw(2))
        return;
    site_command(site, "accept", json_pack("{s:I}", "id", (json_int_t)id), NULL);
    model.is_accepted = true;
}

static void silence(void)
{
    json_t *args =
        draw(2) ? json_pack("{s:b}", "all", true) : json_pack("{s:s}", "nodes", model.slow->name);
    json_put(args, "for", json_string(draw(2) ? "4h" : "1d"));
    site_command(site, "silence", args, NULL);
}

static void restart(void)
{
    site_restart(site, draw(2) ? MINUTE_US : 2 * HOUR_US);
}

static void upgrade(void)
{
    site_upgrade(site);
}

static void step_clock(void)
{
    static const int64_t errors_us[] = { 10 * MINUTE_US, 8 * HOUR_US, 3 * DAY_US, 365 * DAY_US };
    toy.clock_error_us = errors_us[draw(COUNT_OF(errors_us))] * (draw(2) ? 1 : -1);
    site_note(site, "the clock is off by %s", duration_label(toy.clock_error_us).text);
    if (draw(4) == 0)
        restart();
    site_turn(site, 10 * SECOND_US);
    site_turn(site, 10 * SECOND_US);
    pass_time((int)draw(3));
    toy.clock_error_us = 0;
    site_note(site, "the clock is right");
    if (draw(4) == 0)
        restart();
    site_turn(site, 10 * SECOND_US);
}

static void go_unmeasured(void)
{
    bool *cause = draw(2) ? &toy.is_full : &model.slow->is_unlisted;
    site_note(site, cause == &toy.is_full ? "the cluster is full" : "the node vanishes");
    *cause = true;
    site_turn(site, MINUTE_US);
    toy.true_us += 3 * DAY_US;
    pass_time(1);
    *cause = false;
}

static void (*const actions[])(void) = {
    import_history, undo_import, rejudge, rename_node, regroup,       change_retention,
    accept_fault,   silence,     restart, step_clock,  go_unmeasured, upgrade,
};

/* ---- Sequences */

static void await(bool is_told, const char *complaint)
{
    /* Imports may have shown the node slow only at times, and then a good sample proves less. */
    bool is_erratic = model.told && site_incident(site, model.told).kind == KIND_ERRATIC;
    int sweeps = is_erratic ? 2 * SWEEPS_TO_TELL : SWEEPS_TO_TELL;
    for (int i = 0; i < sweeps && !model.is_accepted && (model.told != 0) != is_told; i++)
        pass_time(1);
    expect(model.is_accepted || (model.told != 0) == is_told, complaint);
}

static bool run_sequence(uint64_t seed, bool is_verbose)
{
    memset(&model, 0, sizeof model);
    site_open(site, seed, is_verbose);
    model.slow = &toy.nodes[draw(TOY_NODES)];
    pass_time(1);

    size_t onset = draw(ACTIONS / 2);
    for (size_t i = 0; i < ACTIONS && !model.has_failed; i++) {
        if (i == onset) {
            site_note(site, "%s becomes slow", model.slow->name);
            model.slow->slowdown = 3;
            model.onset_us = toy.true_us;
        }
        actions[draw(COUNT_OF(actions))]();
        pass_time((int)draw(3));
        check_samples(false);
    }
    pass_time(1);
    await(true, "the fault was neither told nor accepted");
    site_note(site, "%s is repaired", model.slow->name);
    model.slow->slowdown = 1;
    await(false, "the repair was not told");
    check_samples(true);
    site_close(site);
    return !model.has_failed;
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
    for (uint64_t seed = first; seed < first + count; seed++)
        failures += !run_sequence(seed, only);
    print_message("%" PRIu64 " of %" PRIu64 " sequences failed\n", failures, count);
    assert_int_equal(failures, 0);
}

/* In this sequence, the slow node's samples are the only past of the group that it is put in. */
TEST(a_regrouping_takes_no_level_from_a_suspect)
{
    assert_true(run_sequence(20982, false));
}

TEST(a_node_three_times_as_slow_is_not_learned_as_a_long_path)
{
    assert_true(run_sequence(40632, false));
}

/* It was renamed, and imported samples from before its incident show it slow. */
TEST(nor_is_one_that_has_a_row_of_names_to_itself)
{
    assert_true(run_sequence(2812, false));
    assert_true(run_sequence(9231, false));
}

/* Retention has taken the node's healthy past, so a rejudging is one job short of proof. */
TEST(a_rejudging_does_not_end_a_fault_that_it_still_suspects)
{
    assert_true(run_sequence(5253, false));
}

/* The node was well for a while within its incident, and a new group's past begins just then. */
TEST(a_regrouping_takes_no_fault_out_of_samples_that_lack_it)
{
    assert_true(run_sequence(40033, false));
}

/* The judge has started afresh when an import shows the node slow before its accepted incident. */
TEST(a_fault_is_no_worse_for_having_begun_earlier)
{
    assert_true(run_sequence(52421, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_node_is_told_and_nothing_is_lost_whatever_the_order),
        cmocka_unit_test(a_regrouping_takes_no_level_from_a_suspect),
        cmocka_unit_test(a_node_three_times_as_slow_is_not_learned_as_a_long_path),
        cmocka_unit_test(nor_is_one_that_has_a_row_of_names_to_itself),
        cmocka_unit_test(a_rejudging_does_not_end_a_fault_that_it_still_suspects),
        cmocka_unit_test(a_regrouping_takes_no_fault_out_of_samples_that_lack_it),
        cmocka_unit_test(a_fault_is_no_worse_for_having_begun_earlier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
