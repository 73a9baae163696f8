/* The judge on simulated clusters. `make bench` scores it on many more seeds.
 * With VERBOSE set, each month that is not wholly right is shown. */
#include "base/memory.h"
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

/* Over several months, each with a seed of its own. */
struct rates {
    double found; /* the share of the faults that gave their one right incident */
    size_t strays;
    double slowest_gross; /* in sweeps */
};

static struct rates rates_of(struct machine_options options, unsigned flaws, enum trial_feed feed,
                             int months)
{
    struct rates rates = { 0 };
    double faults = 0;
    for (int month = 0; month < months; month++, options.seed++) {
        struct trial *trial = trial_of(machine_with(options, flaws), feed);
        struct score score = trial_score(trial);
        for (size_t i = 0; i < trial->machine->flaw_count; i++) {
            faults += trial->machine->flaws[i].kind != FLAW_FASTER;
            rates.found += score.found[trial->machine->flaws[i].kind];
        }
        rates.strays += score.strays;
        rates.slowest_gross = MAX(rates.slowest_gross, score.sweeps[FLAW_GROSS]);
        if (!score.right && getenv("VERBOSE"))
            trial_print(trial);
        trial_destroy(trial);
    }
    rates.found = faults > 0 ? rates.found / faults : 1;
    return rates;
}

static void assert_rates(struct rates rates, unsigned least_percent, size_t most_strays)
{
    assert_in_range((unsigned)(100 * rates.found), least_percent, 100);
    assert_in_range(rates.strays, 0, most_strays);
}

static struct machine_options busy(uint64_t seed, int nodes, enum topology_kind topology)
{
    struct machine_options options = machine_busy(seed);
    options.node_count = nodes;
    options.topology = topology;
    options.measure_count = 3;
    return options;
}

TEST(overlapping_faults_on_three_levels_give_one_incident_each)
{
    assert_rates(rates_of(busy(200, 512, TOPOLOGY_TREE), BUSY_FLAWS, FEED_IMPORT, 5), 90, 3);
}

TEST(so_they_do_with_no_topology)
{
    assert_rates(rates_of(busy(210, 512, TOPOLOGY_NONE), BUSY_FLAWS, FEED_IMPORT, 4), 85, 4);
}

TEST(so_they_do_where_whole_nodes_run_wild_and_congestion_lasts)
{
    struct machine_options options = busy(205, 512, TOPOLOGY_TREE);
    machine_set_weather(&options, WEATHER_STORMY);
    assert_rates(rates_of(options, BUSY_FLAWS, FEED_IMPORT, 3), 85, 2);
}

TEST(so_they_do_where_leaves_are_no_power_of_two)
{
    struct machine_options options = busy(215, 480, TOPOLOGY_NONE);
    options.switch_size = 20;
    assert_rates(rates_of(options, FLAW(LEAF) | FLAW(GROSS) | FLAW(PASSING) | FLAW(FIRMWARE),
                          FEED_IMPORT, 2),
                 90, 1);
}

TEST(so_they_do_under_the_planner)
{
    assert_rates(rates_of(busy(220, 256, TOPOLOGY_TREE), BUSY_FLAWS, FEED_LIVE, 2), 80, 3);
}

/* In how many of so many months the last of these faults gives its one right incident. */
static int months_found(const struct flaw *flaws, size_t count, int months)
{
    int found = 0;
    for (int month = 0; month < months; month++) {
        struct machine *machine = machine_with(busy(260 + (uint64_t)month, 512, TOPOLOGY_TREE), 0);
        for (size_t i = 0; i < count; i++) {
            struct flaw flaw = flaws[i];
            flaw.from_us += machine->options.start_us;
            flaw.until_us += flaw.until_us ? machine->options.start_us : 0;
            machine_add_flaw(machine, flaw);
        }
        struct trial *trial = trial_of(machine, FEED_IMPORT);
        found += trial_score(trial).found[flaws[count - 1].kind];
        if (getenv("VERBOSE"))
            trial_print(trial);
        trial_destroy(trial);
    }
    return found;
}

/* Latency shows only the leaf, which may then pass for a piece of the pod. */
TEST(a_slow_leaf_in_a_slow_pod_has_an_incident_of_its_own)
{
    const struct flaw flaws[] = {
        { FLAW_POD, 12 * DAY_US, .size = 0.2, .first = 0, .last = 63, .spares_latency = true },
        { FLAW_LEAF, 16 * DAY_US, .size = 0.3, .first = 16, .last = 31 },
    };
    assert_in_range(months_found(flaws, COUNT_OF(flaws), 4), 4, 4);
}

TEST(a_node_that_recovers_behind_a_slow_leaf_is_seen_to)
{
    const struct flaw flaws[] = {
        { FLAW_LEAF, 8 * DAY_US, .size = 0.3, .first = 16, .last = 31 },
        { FLAW_PASSING, 16 * DAY_US, 23 * DAY_US, .size = 0.3, .first = 20, .last = 20 },
    };
    assert_in_range(months_found(flaws, COUNT_OF(flaws), 6), 5, 6);
}

TEST(a_slow_link_is_named_where_routes_are_known)
{
    assert_rates(rates_of(busy(230, 256, TOPOLOGY_ROUTES), FLAW(UPLINK), FEED_IMPORT, 6), 80, 1);
}

/* A young yardstick learns from the first half of its life, and an uplink takes longer to prove. */
TEST(an_uplink_that_fails_in_the_first_day_never_becomes_the_normal)
{
    for (int month = 0; month < 10; month++) {
        struct machine_options options = sized(240 + (uint64_t)month, 8 << month % 2, 14);
        options.switch_size = options.node_count / 2;
        struct machine *machine = machine_with(options, 0);
        int64_t from_us = options.start_us + (7 + month / 2 * 4) * HOUR_US;
        machine_add_flaw(machine, (struct flaw){ FLAW_UPLINK, from_us, .size = 1,
                                                 .last = options.switch_size - 1 });
        struct trial *trial = trial_of(machine, FEED_IMPORT);
        if (getenv("VERBOSE"))
            trial_print(trial);
        assert_int_equal(trial->incident_count, 1);
        assert_int_equal(trial->incidents[0].scope, SCOPE_SWITCH);
        assert_contains(trial->incidents[0].summary, "leaf01");
        trial_destroy(trial);
    }
}

TEST(a_healthy_busy_cluster_is_silent_though_half_its_nodes_get_faster)
{
    assert_rates(rates_of(busy(240, 256, TOPOLOGY_TREE), FLAW(FASTER), FEED_IMPORT, 6), 100, 0);
    assert_rates(rates_of(busy(250, 256, TOPOLOGY_NONE), FLAW(FASTER), FEED_IMPORT, 6), 100, 0);
}

TEST(in_sweeps_twelve_faults_give_one_incident_each_and_soon)
{
    struct rates rates = rates_of(sized(260, 128, 24), ALL_FLAWS, FEED_IMPORT, 3);
    assert_rates(rates, 90, 1);
    assert_in_range(rates.slowest_gross, 2, 3);
}

TEST(re_runs_confirm_a_fault_before_the_next_sweep)
{
    struct rates rates = rates_of(sized(270, 64, 15), FLAW(GROSS), FEED_LIVE, 5);
    assert_rates(rates, 100, 0);
    assert_in_range(rates.slowest_gross, 1, 1);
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

TEST(a_healthy_cluster_is_silent_in_any_weather)
{
    for (int weather = WEATHER_USUAL; weather <= WEATHER_NOISY; weather++) {
        struct machine_options options = sized(280, 64, 15);
        machine_set_weather(&options, (enum weather_kind)weather);
        /* In a storm, traffic on several of the four leaves at once may pass for a fault. */
        assert_rates(rates_of(options, 0, FEED_IMPORT, 3), 100, weather == WEATHER_STORMY);
    }
}

/* With four leaves, traffic between two of them is a large share of each one's paths. */
TEST(lasting_traffic_between_two_leaves_seldom_passes_for_a_fault)
{
    struct machine_options options = sized(280, 64, 30);
    options.measure_count = 2;
    machine_set_weather(&options, WEATHER_STORMY);
    assert_rates(rates_of(options, 0, FEED_IMPORT, 20), 100, 2);
}

TEST(one_partner_a_sweep_is_enough)
{
    struct machine_options options = sized(290, 128, 30);
    options.partners = 1;
    assert_rates(rates_of(options, ALL_FLAWS, FEED_IMPORT, 3), 85, 2);
}

TEST(a_few_nodes_are_enough_to_tell_one_from_the_rest)
{
    for (int nodes = 4; nodes <= 16; nodes *= 4) {
        assert_rates(rates_of(sized(300, nodes, 30), 0, FEED_LIVE, 5), 100, 0);
        assert_rates(rates_of(sized(300, nodes, 30), FLAW(PASSING), FEED_LIVE, 5), 100, 0);
    }
}

/* The queue often gives a node the same partner for days. */
TEST(one_of_four_busy_nodes_is_seldom_blamed_with_its_partner)
{
    struct machine_options options = machine_busy(100);
    options.node_count = 4;
    assert_rates(rates_of(options, FLAW(PASSING), FEED_LIVE, 60), 80, 5);
}

/* There are too few samples to find the edges of the leaves soon, or exactly. */
TEST(in_a_small_cluster_with_no_topology_a_long_path_is_seldom_a_fault)
{
    const struct {
        int nodes, switch_size;
    } shapes[] = { { 8, 4 }, { 16, 8 }, { 30, 10 }, { 96, 32 } };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct machine_options options = busy(100, shapes[i].nodes, TOPOLOGY_NONE);
        options.switch_size = shapes[i].switch_size;
        assert_rates(rates_of(options, 0, FEED_LIVE, 20), 100, 2);
        assert_rates(rates_of(options, FLAW(FROM_NEW), FEED_LIVE, 20), 85, 4);
    }
}

TEST(of_two_nodes_neither_is_blamed_alone)
{
    assert_rates(rates_of(sized(107, 2, 30), 0, FEED_IMPORT, 10), 100, 0);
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
    struct trial *trial = trial_of(machine, FEED_IMPORT);
    assert_true(trial_score(trial).right);
    trial_destroy(trial);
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
        cmocka_unit_test(overlapping_faults_on_three_levels_give_one_incident_each),
        cmocka_unit_test(so_they_do_with_no_topology),
        cmocka_unit_test(so_they_do_where_whole_nodes_run_wild_and_congestion_lasts),
        cmocka_unit_test(so_they_do_where_leaves_are_no_power_of_two),
        cmocka_unit_test(so_they_do_under_the_planner),
        cmocka_unit_test(a_slow_leaf_in_a_slow_pod_has_an_incident_of_its_own),
        cmocka_unit_test(a_node_that_recovers_behind_a_slow_leaf_is_seen_to),
        cmocka_unit_test(a_slow_link_is_named_where_routes_are_known),
        cmocka_unit_test(an_uplink_that_fails_in_the_first_day_never_becomes_the_normal),
        cmocka_unit_test(a_healthy_busy_cluster_is_silent_though_half_its_nodes_get_faster),
        cmocka_unit_test(in_sweeps_twelve_faults_give_one_incident_each_and_soon),
        cmocka_unit_test(re_runs_confirm_a_fault_before_the_next_sweep),
        cmocka_unit_test(a_node_is_a_suspect_only_until_it_is_confirmed),
        cmocka_unit_test(a_healthy_cluster_is_silent_in_any_weather),
        cmocka_unit_test(lasting_traffic_between_two_leaves_seldom_passes_for_a_fault),
        cmocka_unit_test(one_partner_a_sweep_is_enough),
        cmocka_unit_test(a_few_nodes_are_enough_to_tell_one_from_the_rest),
        cmocka_unit_test(one_of_four_busy_nodes_is_seldom_blamed_with_its_partner),
        cmocka_unit_test(in_a_small_cluster_with_no_topology_a_long_path_is_seldom_a_fault),
        cmocka_unit_test(of_two_nodes_neither_is_blamed_alone),
        cmocka_unit_test(a_node_that_stays_slow_never_becomes_the_normal),
        cmocka_unit_test(passes_may_be_cut_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
