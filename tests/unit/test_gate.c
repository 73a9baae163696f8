#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/verdict.h"
#include "sim/maintenance.h"
#include "support/unit.h"
#include <string.h>

static struct maintenance *begin(size_t node_count)
{
    return maintenance_create(node_count, 1);
}

static void name_nodes(const struct maintenance *m, struct strings *list, const char *hostlist)
{
    struct pl_error err;
    *list = (struct strings){ 0 };
    assert_int_equal(hostlist_expand(hostlist, m->site->arena, list, &err), 0);
}

/* What the result says of a node, by its index. */
static const char *reason(const struct maintenance *m, size_t node)
{
    const struct verify_result *result = &m->result;
    const struct settings *lines =
        m->verdicts[node].state == VERDICT_FAIL ? &result->fail.reasons : &result->untested.reasons;
    for (size_t i = 0; i < lines->count; i++) {
        struct strings names;
        name_nodes(m, &names, lines->items[i].name);
        if (strings_contain(&names, m->site->cluster.nodes[node].name))
            return lines->items[i].value;
    }
    return "";
}

static const char *faulty_switches(const struct maintenance *m)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < m->result.switches.count; i++)
        strings_add(&names, m->site->arena, m->result.switches.items[i].name);
    return hostlist_compress(&names, m->site->arena);
}

/* Whoever is in neither list has passed. */
#define assert_verdicts(m, failed_, untested_)                      \
    do {                                                            \
        maintenance_verify(m);                                      \
        assert_string_equal((m)->result.fail.nodes, failed_);       \
        assert_string_equal((m)->result.untested.nodes, untested_); \
        for (size_t i_ = 0; i_ < (m)->site->cluster.count; i_++)    \
            assert_true((m)->verdicts[i_].state < NEEDS_VISIT);     \
    } while (0)

TEST(healthy_clusters_pass_at_any_size_and_noise)
{
    const size_t sizes[] = { 3, 4, 7, 40, 200 };
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct maintenance *m = maintenance_create(sizes[seed % COUNT_OF(sizes)], seed);
        m->noise = seed % 3 ? 0.02 : 0.3;
        maintenance_remember(m, seed % 2 ? 10 : 0);
        assert_verdicts(m, "", "");
        maintenance_destroy(m);
    }
}

TEST(a_slow_node_fails_and_its_partners_pass)
{
    const size_t sizes[] = { 3, 4, 5, 40, 200 };
    for (uint64_t seed = 0; seed < 30; seed++) {
        struct maintenance *m = maintenance_create(sizes[seed % COUNT_OF(sizes)], seed);
        m->ailments[1].link = m->site->cluster.count < 10 ? 2 : 1.15;
        assert_verdicts(m, "n2", "");
        assert_contains(reason(m, 1), "is worse than its peers'");
        maintenance_destroy(m);
    }
}

TEST(noise_hides_no_node_that_is_twice_as_slow)
{
    const size_t sizes[] = { 3, 4, 16 };
    int held_back = 0;
    for (uint64_t seed = 0; seed < 18; seed++) {
        struct maintenance *m = maintenance_create(sizes[seed % COUNT_OF(sizes)], seed);
        m->noise = 0.3;
        maintenance_remember(m, seed % 2 ? 10 : 0);
        m->ailments[1].link = 2;
        maintenance_verify(m);
        assert_int_not_equal(m->verdicts[1].state, VERDICT_PASS);
        held_back += strstr(reason(m, 1), "is too noisy to rule out a fault: ") != NULL;
        maintenance_destroy(m);
    }
    assert_true(held_back > 0);
}

TEST(a_third_of_the_nodes_can_be_slow_without_any_history)
{
    struct maintenance *m = begin(120);
    for (size_t i = 0; i < 40; i++)
        m->ailments[i].link = 1.2;
    m->ailments[99].memory = 1.5;
    assert_verdicts(m, "n[1-40,100]", "");
    assert_contains(reason(m, 99), "memory");
    assert_near(m->verdicts[99].complaint.value / m->verdicts[99].complaint.expected, 1 / 1.5,
                0.05);
    maintenance_destroy(m);
}

TEST(a_roll_out_that_slows_every_node_fails_them_all)
{
    struct maintenance *m = begin(100);
    maintenance_remember(m, 8);
    m->request.against_us = GUEST_START_US;
    for (size_t i = 0; i < 100; i++)
        m->ailments[i].link = 1.12;
    assert_verdicts(m, "n[1-100]", "");
    assert_contains(reason(m, 0), "is worse than before the mark");
    maintenance_destroy(m);
}

TEST(a_mark_without_a_past_passes_nobody)
{
    struct maintenance *m = begin(8);
    m->request.against_us = GUEST_START_US;
    assert_verdicts(m, "", "n[1-8]");
    maintenance_destroy(m);
}

TEST(the_ports_rate_catches_what_was_always_wrong)
{
    struct maintenance *m = begin(8);
    m->port_rate = 12500;
    for (size_t i = 0; i < 8; i++)
        m->ailments[i].link = 9;
    maintenance_remember(m, 8);
    assert_verdicts(m, "n[1-8]", "");
    assert_contains(reason(m, 0), "far below the port's rate");
    maintenance_destroy(m);
}

TEST(a_bad_uplink_is_the_fault_of_its_switch_and_of_no_node)
{
    struct maintenance *m = begin(8 * NODES_ON_A_SWITCH);
    for (size_t i = 0; i < NODES_ON_A_SWITCH; i++) {
        m->ailments[i].uplink = 1.5;
        m->ailments[64 + i].loaded_uplink = 2;
    }
    m->ailments[4].link = 2;
    assert_verdicts(m, "n5", "n[1-4,6-32,65-96]");
    assert_string_equal(faulty_switches(m), "s[1,3]");
    assert_contains(reason(m, 0), "its switch s1 is at fault");
    assert_contains(m->result.switches.items[0].value, "paths within switch s1 are normal");
    assert_contains(m->result.switches.items[1].value,
                    "with all switches loaded, 1 MiB bandwidth from switch s3");
    maintenance_destroy(m);
}

TEST(between_two_switches_both_are_named)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct maintenance *m = maintenance_create(4, seed);
        maintenance_wire(m, 2, 0);
        maintenance_remember(m, seed % 2 ? 8 : 0);
        m->ailments[0].uplink = m->ailments[1].uplink = 5;
        assert_verdicts(m, "", "n[1-4]");
        assert_string_equal(faulty_switches(m), "s[1-2]");
        maintenance_destroy(m);
    }
}

TEST(on_three_levels_a_pod_is_told_from_a_leaf)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct maintenance *m = maintenance_create(256, seed);
        maintenance_wire(m, 8, 4);
        maintenance_remember(m, 8);
        for (size_t i = 0; i < 32; i++)
            m->ailments[i].pod_uplink = 1.5;
        for (size_t i = 64; i < 72; i++)
            m->ailments[i].uplink = 1.5;
        assert_verdicts(m, "", "n[1-32,65-72]");
        assert_string_equal(faulty_switches(m), "pod1,s9");
        maintenance_destroy(m);
    }
}

TEST(a_floor_fails_a_fleet_that_was_always_slow)
{
    for (int slow = 0; slow < 2; slow++) {
        struct maintenance *m = begin(8);
        struct floor floor = { "pairs", "", "bandwidth", NO_BYTES, 11000, "MB/s" };
        struct group group = { .name = m->site->cluster.nodes[0].group, .floors = { &floor, 1 } };
        m->site->config->groups = &group;
        m->site->config->group_count = 1;
        for (size_t i = 0; i < 8; i++)
            m->ailments[i].link = 1 + slow;
        maintenance_remember(m, 8);
        assert_verdicts(m, slow ? "n[1-8]" : "", "");
        assert_contains(reason(m, 0), slow ? "is worse than its group's `expect`" : "");
        maintenance_destroy(m);
    }
}

TEST(an_incident_that_was_not_measured_again_holds_its_node_back)
{
    struct maintenance *m = begin(8);
    struct incident measured = { .id = 6, .measure = maintenance_measures[1] }, other = measured;
    other.id = 7;
    other.measure.rail = "mlx5_1";
    m->ailments[0].incident = &measured;
    m->ailments[1].incident = &other;
    assert_verdicts(m, "", "n2");
    assert_contains(reason(m, 1), "incident 7");
    maintenance_destroy(m);
}

TEST(a_node_that_was_erratic_is_tested_for_longer)
{
    int wrong[2] = { 0 };
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct maintenance *m = maintenance_create(8, seed);
        struct incident incident = { .kind = KIND_ERRATIC, .measure = maintenance_measures[1] };
        bool lasts = seed % 2;
        name_nodes(m, &m->request.nodes, "n1");
        maintenance_remember(m, 8);
        m->ailments[0] =
            (struct ailment){ .link = lasts ? 2 : 1, .is_erratic = true, .incident = &incident };
        maintenance_verify(m);
        wrong[lasts] += (m->verdicts[0].state == VERDICT_PASS) == lasts;
        maintenance_destroy(m);
    }
    assert_in_range(wrong[false], 0, 2);
    assert_in_range(wrong[true], 0, 10);
}

/* A pass closes the incident, and the judge sees faults that no single sample shows. */
TEST(a_pass_rules_out_the_slowdown_of_the_nodes_incident)
{
    int wrong[2] = { 0 };
    for (uint64_t seed = 0; seed < 80; seed++) {
        struct maintenance *m = maintenance_create(8, seed);
        struct incident incident = { .kind = KIND_SLOW,
                                     .scope = SCOPE_NODE,
                                     .measure = maintenance_measures[1],
                                     .change = 1 / 1.15 - 1 };
        bool lasts = seed % 2;
        m->noise = 0.1;
        if (seed % 4 < 2)
            name_nodes(m, &m->request.nodes, "n1");
        maintenance_remember(m, 10);
        m->ailments[0] = (struct ailment){ .link = lasts ? 1.15 : 1, .incident = &incident };
        maintenance_verify(m);
        wrong[lasts] += (m->verdicts[0].state == VERDICT_PASS) == lasts;
        maintenance_destroy(m);
    }
    assert_in_range(wrong[false], 0, 2);
    assert_in_range(wrong[true], 0, 2);
}

TEST(most_nodes_slow_is_no_excuse_where_there_is_a_past)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        size_t count = seed % 2 ? 8 : 40, slow = count * (2 + seed % 3) / 5;
        struct maintenance *m = maintenance_create(count, seed);
        maintenance_remember(m, 10);
        for (size_t i = 0; i < slow; i++)
            m->ailments[i].link = 1.3;
        maintenance_verify(m);
        for (size_t i = 0; i < slow; i++)
            assert_int_not_equal(m->verdicts[i].state, VERDICT_PASS);
        maintenance_destroy(m);
    }
}

TEST(a_dead_node_takes_no_other_along)
{
    const size_t sizes[] = { 4, 16, 100 };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct maintenance *m = begin(sizes[i]);
        m->ailments[2].sinks_jobs = true;
        assert_verdicts(m, "", "n3");
        assert_string_equal(reason(m, 2), "the launch hung");
        maintenance_destroy(m);
    }
}

TEST(a_node_whose_pairs_hang_fails)
{
    struct maintenance *m = begin(20);
    m->ailments[4].link = INFINITY;
    assert_verdicts(m, "n5", "");
    assert_contains(reason(m, 4), "hung");
    maintenance_destroy(m);
}

TEST(all_pairs_finds_one_bad_route)
{
    struct maintenance *m = begin(40);
    m->request.all_pairs = true;
    m->ailments[3] = (struct ailment){ .route = 2, .route_to = 36 };
    assert_verdicts(m, "n[4,37]", "");
    assert_contains(reason(m, 3), "with n37 only");
    maintenance_destroy(m);
}

TEST(a_route_that_hangs_fails_both_of_its_ends)
{
    struct maintenance *m = begin(4);
    m->ailments[0] = (struct ailment){ .route = INFINITY, .route_to = 1 };
    assert_verdicts(m, "n[1-2]", "");
    maintenance_destroy(m);
}

TEST(a_single_node_is_given_partners)
{
    const char *partners[] = { "", "n9" };
    for (size_t i = 0; i < 4; i++) {
        struct maintenance *m = begin(40);
        name_nodes(m, &m->request.nodes, "n7");
        name_nodes(m, &m->request.partners, partners[i % 2]);
        m->ailments[6].link = i < 2 ? 1 : 2;
        assert_verdicts(m, i < 2 ? "" : "n7", "");
        assert_string_equal(m->result.pass.nodes, i < 2 ? "n7" : "");
        maintenance_destroy(m);
    }
}

TEST(a_slow_partner_does_not_fail_a_single_node)
{
    struct maintenance *m = begin(40);
    maintenance_remember(m, 8);
    name_nodes(m, &m->request.nodes, "n7");
    m->ailments[0].link = 3;
    assert_verdicts(m, "", "");
    maintenance_destroy(m);
}

TEST(two_suspects_alone_are_measured_until_they_are_decided)
{
    struct maintenance *m = begin(2);
    maintenance_remember(m, 8);
    name_nodes(m, &m->request.nodes, "n1");
    m->ailments[0].link = 2;
    assert_verdicts(m, "n1", "");
    maintenance_destroy(m);
}

TEST(what_cannot_be_compared_does_not_pass)
{
    struct maintenance *m = begin(2);
    assert_verdicts(m, "", "n[1-2]");
    assert_contains(reason(m, 0), "it takes a third node");
    maintenance_destroy(m);

    m = begin(2);
    m->site->cluster.nodes[1].state = NODE_DOWN;
    assert_verdicts(m, "", "n[1-2]");
    assert_contains(reason(m, 0), "it has no partner");
    assert_int_equal(m->job_count, 0);
    maintenance_destroy(m);
}

TEST(fifteen_hundred_nodes_take_under_twenty_minutes)
{
    struct maintenance *m = begin(1500);
    maintenance_remember(m, 4);
    m->ailments[99].link = 1.2;
    m->ailments[699].sinks_jobs = true;
    m->site->cluster.nodes[1199].state = NODE_DOWN;
    assert_verdicts(m, "n100", "n[700,1200]");
    assert_in_range(m->duration_us / MINUTE_US, 1, 19);
    maintenance_destroy(m);
}

TEST(those_that_a_roll_out_passed_by_are_named)
{
    struct maintenance *m = begin(8);
    const struct cluster *cluster = &m->site->cluster;
    struct fact facts[24];
    for (size_t i = 0; i < 8; i++) {
        const char *node = cluster->nodes[i].name;
        /* A roll-back that reached three, a kernel with no history, and one node's new adapter. */
        facts[i] = (struct fact){ 200, node, .name = "bios.version", i < 3 ? "1.9" : "2.0",
                                  i < 3 ? "2.0" : NULL };
        facts[8 + i] = (struct fact){ 200, node, .name = "kernel", i == 0 ? "5.9" : "5.14", NULL };
        facts[16 + i] = (struct fact){ 200, node, .name = "ib0.firmware", i == 1 ? "9" : "8",
                                       i == 1 ? "8" : NULL };
    }
    struct missed_versions missed = gate_missed_rollout(cluster, facts, 24, 100, m->site->arena);
    maintenance_verify(m);
    verdicts_describe(&m->request, cluster, m->verdicts, &missed, m->site->arena, &m->result);
    const struct settings *lines = &m->result.missed_rollout.reasons;
    assert_string_equal(m->result.missed_rollout.nodes, "n[1,4-8]");
    assert_string_equal(lines->items[0].value, "kernel is 5.9, where 7 others have 5.14");
    assert_string_equal(lines->items[1].value, "bios.version is 2.0, where 3 others have 1.9");
    maintenance_destroy(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_clusters_pass_at_any_size_and_noise),
        cmocka_unit_test(a_slow_node_fails_and_its_partners_pass),
        cmocka_unit_test(noise_hides_no_node_that_is_twice_as_slow),
        cmocka_unit_test(a_third_of_the_nodes_can_be_slow_without_any_history),
        cmocka_unit_test(a_roll_out_that_slows_every_node_fails_them_all),
        cmocka_unit_test(a_mark_without_a_past_passes_nobody),
        cmocka_unit_test(the_ports_rate_catches_what_was_always_wrong),
        cmocka_unit_test(a_bad_uplink_is_the_fault_of_its_switch_and_of_no_node),
        cmocka_unit_test(between_two_switches_both_are_named),
        cmocka_unit_test(on_three_levels_a_pod_is_told_from_a_leaf),
        cmocka_unit_test(a_floor_fails_a_fleet_that_was_always_slow),
        cmocka_unit_test(an_incident_that_was_not_measured_again_holds_its_node_back),
        cmocka_unit_test(a_node_that_was_erratic_is_tested_for_longer),
        cmocka_unit_test(a_pass_rules_out_the_slowdown_of_the_nodes_incident),
        cmocka_unit_test(most_nodes_slow_is_no_excuse_where_there_is_a_past),
        cmocka_unit_test(a_dead_node_takes_no_other_along),
        cmocka_unit_test(a_node_whose_pairs_hang_fails),
        cmocka_unit_test(all_pairs_finds_one_bad_route),
        cmocka_unit_test(a_route_that_hangs_fails_both_of_its_ends),
        cmocka_unit_test(a_single_node_is_given_partners),
        cmocka_unit_test(a_slow_partner_does_not_fail_a_single_node),
        cmocka_unit_test(two_suspects_alone_are_measured_until_they_are_decided),
        cmocka_unit_test(what_cannot_be_compared_does_not_pass),
        cmocka_unit_test(fifteen_hundred_nodes_take_under_twenty_minutes),
        cmocka_unit_test(those_that_a_roll_out_passed_by_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
