/* What a channel hears of a fault, whatever an admin does meanwhile. ONLY=PATTERN picks stories,
 * VERBOSE=1 tells them, and SEED=N draws other noise.
 */
#include "base/clock.h"
#include "base/memory.h"
#include "support/toy_site.h"
#include "support/unit.h"
#include <inttypes.h>
#include <stdlib.h>

#define GROUP(name) "groups: {" name ": {nodes: 'cn[1-8]'}}\n"
#define WITH_WEEKLY_CHECK                                                          \
    "checks: {pairs: {pattern: 'latency:8', layout: pairs, rounds: 3, every: 6h}," \
    " weekly: {pattern: 'latency:8', layout: pairs, rounds: 3, every: 7d}}\n"

static struct toy_site *const site = &(struct toy_site){ 0 };
static struct toy_node *const cn3 = &toy.nodes[2];

static void run_days(int days)
{
    site_sweep(site, days * (int)(DAY_US / SWEEP_US));
}

static int start_healthy(void **state __attribute__((unused)))
{
    const char *seed = getenv("SEED");
    site_open(site, seed ? strtoull(seed, NULL, 10) : 3, getenv("VERBOSE"));
    return 0;
}

static int finish(void **state __attribute__((unused)))
{
    site_close(site);
    return 0;
}

static void slow_all(double slowdown)
{
    for (int i = 0; i < TOY_NODES; i++)
        toy.nodes[i].slowdown = slowdown;
}

/* Every alert so far, as "opened cn3, resolved cn3". */
static const char *heard(void)
{
    struct text text = { 0 };
    for (const struct toy_alert *alert = site->alerts; alert < site->alerts + site->alert_count;
         alert++)
        text_printf(&text, "%s%s %s", text.length ? ", " : "", incident_event_names[alert->event],
                    alert->nodes.count == TOY_NODES
                        ? "all"
                        : strings_join(&alert->nodes, "+", site->arena));
    return text_finish(&text, site->arena);
}

static const struct incident *only_incident(void)
{
    struct incident_list list = site_incidents(site, NULL);
    assert_int_equal(list.count, 1);
    return list.items;
}

static void assert_none_open(void)
{
    struct incident_list list = site_incidents(site, NULL);
    if (list.count > 0)
        fail_msg("still open: %s", list.items->summary);
}

static void accept_it(void)
{
    site_command(site, "accept", json_pack("{s:I}", "id", (json_int_t)only_incident()->id), NULL);
}

static void rejudge(void)
{
    site_command(site, "rejudge", json_object(), NULL);
}

/* ---- However it was opened, it is told */

TEST(an_imported_fault_of_last_year_neither_hides_nor_dates_a_new_one)
{
    run_days(2);
    cn3->slowdown = 1.5;
    site_import(site, "osu_latency", toy.true_us - 380 * DAY_US, 40, 20);
    cn3->slowdown = 1;
    run_days(1);
    assert_string_equal(heard(), "");

    int64_t onset_us = toy.true_us;
    cn3->slowdown = 1.5;
    run_days(2);
    assert_string_equal(heard(), "opened cn3");
    assert_in_range(site_incidents(site, cn3).items->began_us, onset_us, onset_us + DAY_US);
    cn3->slowdown = 1;
    run_days(2);
    assert_string_equal(heard(), "opened cn3, resolved cn3");
}

TEST(an_imported_fault_is_told_once_live_samples_show_it_and_ends_with_them)
{
    cn3->slowdown = 1.5;
    site_import(site, "osu_latency", toy.true_us - HOUR_US, 40, 20);
    int64_t id = only_incident()->id;
    run_days(2);
    assert_string_equal(heard(), "opened cn3");
    assert_int_equal(site->alerts->incident, id);
    cn3->slowdown = 1;
    run_days(2);
    assert_string_equal(heard(), "opened cn3, resolved cn3");
    rejudge();
    run_days(1);
    assert_none_open();
}

TEST(a_fault_that_rejudge_finds_is_told)
{
    site_configure(site, "checks: {pairs: {pattern: 'latency:8', layout: pairs, rounds: 3,"
                         " every: 6h, sensitivity: gross}}\n");
    run_days(2);
    cn3->slowdown = 1.5;
    run_days(1);
    assert_string_equal(heard(), "");
    site_configure(site, TOY_CHECKS);
    rejudge();
    run_days(1);
    assert_string_equal(heard(), "opened cn3");
}

TEST(a_fault_whose_proof_arrives_with_an_upgrade_is_told)
{
    run_days(2);
    cn3->slowdown = 1.5;
    for (int job = 0; job < 4; job++) {
        site_turn(site, SWEEP_US);
        toy_run_jobs();
        site_upgrade(site);
    }
    site_turn(site, MINUTE_US);
    toy.is_full = true;
    site_sweep(site, 1);
    assert_string_equal(heard(), "opened cn3");
}

/* ---- Nothing loses a baseline, an accept or a fault that lasts */

TEST(a_renamed_group_keeps_its_baseline)
{
    site_configure(site, TOY_CHECKS GROUP("a"));
    run_days(3);
    site_configure(site, TOY_CHECKS GROUP("b"));
    slow_all(1.5);
    run_days(3);
    assert_string_equal(heard(), "opened all");
    assert_near(only_incident()->change, 0.5, 0.05);
}

TEST(a_node_that_is_renamed_just_after_the_alert_is_not_told_again)
{
    site_configure(site, TOY_CHECKS "groups: {a: {nodes: 'cn[1-4]'}, b: {nodes: 'cn[5-8]'}}\n");
    site_sweep(site, 1);
    cn3->slowdown = 3;
    for (int sweep = 0; sweep < 8 && site->alert_count == 0; sweep++)
        site_sweep(site, 1);
    snprintf(cn3->name, sizeof cn3->name, "spare");
    site_command(site, "nodes rename", json_pack("{s:s, s:s}", "old", "cn3", "new", "spare"), NULL);
    site_configure(site,
                   TOY_CHECKS "groups: {a: {nodes: 'cn[1-2,4],spare'}, b: {nodes: 'cn[5-8]'}}\n");
    run_days(1);
    assert_string_equal(heard(), "opened cn3");
    assert_string_equal(only_incident()->culprit, "spare");
}

static void upgrade(void)
{
    site_upgrade(site);
}

static void regroup(void)
{
    site_configure(site, TOY_CHECKS "retention: 7d\n"
                                    "groups: {a: {nodes: 'cn[1-4]'}, b: {nodes: 'cn[5-8]'}}\n");
}

/* Each comes after the last healthy sample was pruned. */
static void (*const upheavals[])(void) = { upgrade, rejudge, regroup, rejudge, upgrade };

static void go_through_upheavals(void)
{
    site_configure(site, TOY_CHECKS "retention: 7d\n");
    run_days(10);
    for (size_t i = 0; i < COUNT_OF(upheavals); i++) {
        upheavals[i]();
        run_days(2);
    }
}

TEST(a_fault_of_all_outlasts_the_healthy_samples_and_still_ends)
{
    run_days(3);
    slow_all(1.3);
    go_through_upheavals();
    assert_string_equal(heard(), "opened all");
    assert_near(only_incident()->change, 0.3, 0.05);
    slow_all(1);
    run_days(3);
    assert_string_equal(heard(), "opened all, resolved all");
}

TEST(an_accepted_node_stays_accepted_until_it_gets_worse)
{
    run_days(2);
    cn3->slowdown = 1.3;
    run_days(1);
    accept_it();
    toy.true_us += 70 * DAY_US;
    site_import(site, "pairs", toy.true_us, 280, 280);
    site_upgrade(site);
    go_through_upheavals();
    assert_string_equal(heard(), "opened cn3, resolved cn3");
    assert_none_open();
    cn3->slowdown = 2.6;
    run_days(2);
    assert_string_equal(heard(), "opened cn3, resolved cn3, opened cn3");
    assert_near(only_incident()->change, 1, 0.15);
}

TEST(an_accepted_level_stays_accepted_until_it_gets_worse)
{
    run_days(3);
    slow_all(1.3);
    run_days(2);
    accept_it();
    go_through_upheavals();
    assert_string_equal(heard(), "opened all, resolved all");
    slow_all(1.3 * 1.3);
    run_days(3);
    assert_near(only_incident()->change, 0.3, 0.05);
}

TEST(an_accept_does_not_cover_the_fault_s_return_after_a_repair)
{
    run_days(2);
    cn3->slowdown = 1.5;
    run_days(1);
    accept_it();
    cn3->slowdown = 1;
    run_days(10);
    cn3->slowdown = 1.5;
    run_days(1);
    rejudge();
    run_days(1);
    assert_string_equal(heard(), "opened cn3, resolved cn3, opened cn3");
}

TEST(a_fault_keeps_its_incident_when_older_history_moves_its_onset)
{
    cn3->slowdown = 3;
    site_import(site, "pairs", toy.true_us - 20 * DAY_US, 8, 8);
    run_days(1);
    site_import(site, "pairs", toy.true_us - 15 * DAY_US, 8, 0);
    rejudge();
    run_days(1);
    assert_string_equal(heard(), "opened cn3");
    assert_true(only_incident()->began_us > toy.true_us - 3 * DAY_US);
}

/* ---- Who is blamed */

TEST(a_step_for_all_puts_no_blame_on_a_slow_node_s_partners)
{
    run_days(3);
    cn3->slowdown = 1.5;
    run_days(2);
    slow_all(1.3);
    cn3->slowdown = 1.5 * 1.3;
    run_days(4);
    assert_string_equal(heard(), "opened cn3, opened all");
}

/* ---- Its end */

TEST(it_ends_at_its_first_good_sample)
{
    run_days(2);
    cn3->slowdown = 1.3;
    run_days(2);
    int64_t id = only_incident()->id, first_good_us = toy.true_us + SWEEP_US;
    cn3->slowdown = 1;
    run_days(2);
    assert_in_range(site_incident(site, id).resolved_us, first_good_us - SECOND_US,
                    first_good_us + MINUTE_US);
}

TEST(its_end_does_not_wait_for_a_weekly_check)
{
    site_configure(site, WITH_WEEKLY_CHECK);
    run_days(15);
    cn3->slowdown = 2;
    run_days(15);
    cn3->slowdown = 1;
    run_days(2);
    assert_string_equal(heard(), "opened cn3, resolved cn3");
}

static void assert_it_ends_under(const char *yaml)
{
    only_incident();
    site_configure(site, yaml);
    slow_all(1);
    run_days(3);
    assert_none_open();
    assert_int_equal(site->alert_count, 2);
}

TEST(it_ends_when_its_check_leaves_the_configuration)
{
    run_days(2);
    cn3->slowdown = 1.5;
    run_days(1);
    assert_it_ends_under("checks: {other: {pattern: 'latency:8', layout: pairs, every: 6h}}\n");
}

TEST(it_ends_when_its_stack_leaves_the_configuration)
{
    site_configure(site, TOY_CHECKS "stacks: {old: {probe: /bin/true}}\n");
    run_days(3);
    slow_all(1.5);
    run_days(2);
    assert_it_ends_under(TOY_CHECKS "stacks: {new: {probe: /bin/true}}\n");
}

TEST(it_ends_when_the_nodes_of_a_group_that_is_no_more_are_well)
{
    site_configure(site, TOY_CHECKS GROUP("a"));
    run_days(3);
    slow_all(1.5);
    run_days(2);
    assert_it_ends_under(TOY_CHECKS);
}

#define STORY(name) cmocka_unit_test_setup_teardown(name, start_healthy, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORY(an_imported_fault_of_last_year_neither_hides_nor_dates_a_new_one),
        STORY(an_imported_fault_is_told_once_live_samples_show_it_and_ends_with_them),
        STORY(a_fault_that_rejudge_finds_is_told),
        STORY(a_fault_whose_proof_arrives_with_an_upgrade_is_told),
        STORY(a_renamed_group_keeps_its_baseline),
        STORY(a_node_that_is_renamed_just_after_the_alert_is_not_told_again),
        STORY(a_fault_of_all_outlasts_the_healthy_samples_and_still_ends),
        STORY(an_accepted_node_stays_accepted_until_it_gets_worse),
        STORY(an_accepted_level_stays_accepted_until_it_gets_worse),
        STORY(an_accept_does_not_cover_the_fault_s_return_after_a_repair),
        STORY(a_fault_keeps_its_incident_when_older_history_moves_its_onset),
        STORY(a_step_for_all_puts_no_blame_on_a_slow_node_s_partners),
        STORY(it_ends_at_its_first_good_sample),
        STORY(its_end_does_not_wait_for_a_weekly_check),
        STORY(it_ends_when_its_check_leaves_the_configuration),
        STORY(it_ends_when_its_stack_leaves_the_configuration),
        STORY(it_ends_when_the_nodes_of_a_group_that_is_no_more_are_well),
    };
    if (getenv("ONLY"))
        cmocka_set_test_filter(getenv("ONLY"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
