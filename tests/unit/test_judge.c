/* The judge on simulated clusters. `make bench` scores it on many more seeds. */
#include "sim/score.h"
#include "support/unit.h"

#include <stdlib.h>

static struct machine *machine_with(struct machine_options options, unsigned flaws)
{
    struct machine *machine = machine_create(&options);
    machine_add_flaws(machine, flaws);
    return machine;
}

static struct machine_options sized(uint64_t seed, int nodes, int days)
{
    struct machine_options options = machine_defaults(seed);
    options.node_count = nodes;
    options.days = days;
    return options;
}

static struct score assert_right(struct machine *machine, enum trial_feed feed)
{
    struct trial *trial = trial_of(machine, feed);
    struct score score = trial_score(trial);
    if (!score.right)
        trial_print(trial);
    trial_destroy(trial);
    assert_true(score.right);
    return score;
}

TEST(each_of_twelve_faults_gives_one_incident_and_soon)
{
    struct score score = assert_right(machine_with(machine_defaults(101), ALL_FLAWS), FEED_IMPORT);
    assert_in_range(score.sweeps[FLAW_PASSING], 2, 2);
    assert_in_range(score.sweeps[FLAW_SLIGHT], 2, 6);
}

TEST(re_runs_confirm_a_fault_before_the_next_sweep)
{
    struct score score = assert_right(machine_with(sized(102, 128, 24), ALL_FLAWS), FEED_LIVE);
    assert_in_range(score.sweeps[FLAW_GROSS], 1, 1);
}

TEST(a_node_is_a_suspect_only_until_it_is_confirmed)
{
    struct machine_options options = sized(111, 16, 10);
    options.measure_count = 1;
    struct trial *trial = trial_of(machine_with(options, 1U << FLAW_GROSS), FEED_SPLIT);
    assert_int_equal(trial->incident_count, 1);
    assert_in_range(trial->suspected, 1, 3);
    trial_destroy(trial);
}

TEST(a_healthy_month_is_silent_in_any_weather)
{
    for (int weather = WEATHER_USUAL; weather <= WEATHER_NOISY; weather++) {
        struct machine_options options = sized(103, 256, 15);
        machine_set_weather(&options, (enum weather_kind)weather);
        assert_right(machine_with(options, 0), FEED_IMPORT);
    }
}

TEST(one_partner_a_sweep_is_enough)
{
    struct machine_options options = machine_defaults(104);
    options.partners = 1;
    assert_right(machine_with(options, ALL_FLAWS), FEED_IMPORT);
}

TEST(a_roll_out_is_found_whole_where_jobs_take_a_few_neighbours)
{
    struct machine_options options = sized(105, 256, 40);
    options.job_nodes = 8;
    options.sweep_us = DAY_US;
    options.spread_us = 22 * HOUR_US;
    assert_right(machine_with(options, 1U << FLAW_FIRMWARE | 1U << FLAW_GROSS), FEED_IMPORT);
}

TEST(a_few_nodes_are_enough_to_tell_one_from_the_rest)
{
    for (int nodes = 4; nodes <= 16; nodes *= 4) {
        assert_right(machine_with(sized(106, nodes, 30), 0), FEED_LIVE);
        assert_right(machine_with(sized(106, nodes, 30), 1U << FLAW_PASSING), FEED_LIVE);
    }
}

TEST(of_two_nodes_neither_is_blamed_alone)
{
    assert_right(machine_with(sized(107, 2, 30), 0), FEED_IMPORT);
    struct trial *trial = trial_of(machine_with(sized(107, 2, 30), 1U << FLAW_GROSS), FEED_IMPORT);
    assert_int_equal(trial->incident_count, 1);
    assert_int_equal(trial->incidents[0].scope, SCOPE_CLUSTER);
    assert_int_equal(trial->incidents[0].nodes.count, 2);
    trial_destroy(trial);
}

TEST(a_node_that_stays_slow_never_becomes_the_normal)
{
    struct machine *machine = machine_with(sized(108, 16, 365), 0);
    machine_add_flaw(machine, (struct flaw){ .kind = FLAW_SLIGHT,
                                             .from_us = machine->options.start_us + 5 * DAY_US,
                                             .size = 0.08,
                                             .first = 3,
                                             .last = 3 });
    assert_right(machine, FEED_IMPORT);
}

TEST(passes_may_be_cut_anywhere)
{
    struct machine_options options = sized(109, 128, 20);
    options.spread_us = 20 * MINUTE_US;
    struct trial *whole = trial_of(machine_with(options, ALL_FLAWS), FEED_IMPORT);
    struct trial *split = trial_of(machine_with(options, ALL_FLAWS), FEED_SPLIT);
    assert_in_range(whole->incident_count, 8, 20);
    assert_int_equal(whole->incident_count, split->incident_count);
    for (size_t i = 0; i < whole->incident_count; i++) {
        assert_string_equal(whole->incidents[i].summary, split->incidents[i].summary);
        assert_int_equal(whole->incidents[i].confirmed_us, split->incidents[i].confirmed_us);
        assert_int_equal(whole->incidents[i].resolved_us, split->incidents[i].resolved_us);
    }
    trial_destroy(whole);
    trial_destroy(split);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_of_twelve_faults_gives_one_incident_and_soon),
        cmocka_unit_test(re_runs_confirm_a_fault_before_the_next_sweep),
        cmocka_unit_test(a_node_is_a_suspect_only_until_it_is_confirmed),
        cmocka_unit_test(a_healthy_month_is_silent_in_any_weather),
        cmocka_unit_test(one_partner_a_sweep_is_enough),
        cmocka_unit_test(a_roll_out_is_found_whole_where_jobs_take_a_few_neighbours),
        cmocka_unit_test(a_few_nodes_are_enough_to_tell_one_from_the_rest),
        cmocka_unit_test(of_two_nodes_neither_is_blamed_alone),
        cmocka_unit_test(a_node_that_stays_slow_never_becomes_the_normal),
        cmocka_unit_test(passes_may_be_cut_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
