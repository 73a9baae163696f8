#include "base/memory.h"
#include "plan/coverage.h"
#include "plan/pace.h"
#include "sim/queue_guest.h"
#include "support/unit.h"
#include <stdlib.h>

#define SLURM "cluster: {scheduler: slurm}\n"
#define PAIRS_ONLY \
    "builtin_checks: false\nchecks: {pairs: {pattern: latency, layout: pairs, every: 4h}}\n"

static struct guest *idle(size_t node_count, const char *yaml)
{
    return guest_create(&(struct queue_model){ .node_count = node_count }, yaml);
}

static struct plan plan_now(struct guest *guest)
{
    return plan_jobs(guest_situation(guest, guest->arena), 1);
}

/* The node has a baseline, and was last visited this long ago. */
static struct visit *visited(struct guest *guest, size_t node, int64_t age_us)
{
    struct visit *visit = &guest->kept->duties[0].visits[node];
    *visit = (struct visit){ guest->now_us - age_us, guest->now_us - age_us, 20 * SECOND_US,
                             .count = 20 };
    guest->kept->arrived_us[node] = 0;
    return visit;
}

static struct guest *all_fresh(size_t node_count, const char *yaml)
{
    struct guest *guest = idle(node_count, yaml);
    for (size_t i = 0; i < node_count; i++)
        visited(guest, i, 10 * MINUTE_US);
    return guest;
}

TEST(a_new_installation_measures_every_idle_node_at_once)
{
    struct guest *guest = idle(100, SLURM);
    guest_run(guest, 2 * MINUTE_US);
    assert_near(guest_measured_share(guest, HOUR_US), 1, 0);
    for (size_t j = 0; j < guest->job_count; j++)
        assert_in_range(guest->jobs[j].order.node_count, 2, guest->config->cluster.max_job_nodes);
    guest_destroy(guest);
}

TEST(fresh_nodes_are_left_alone_until_they_are_due)
{
    struct guest *guest = all_fresh(10, "cluster: {scheduler: slurm, budget: 5%}\n" PAIRS_ONLY);
    struct plan plan = plan_now(guest);
    assert_int_equal(plan.orders.count, 0);
    assert_int_equal(plan.next_us, guest->now_us + 4 * HOUR_US - 10 * MINUTE_US);
    guest_destroy(guest);
}

TEST(the_stalest_go_first)
{
    struct guest *guest =
        idle(10, "cluster: {scheduler: slurm, max_job_nodes: 2, max_queued_jobs: 1}\n" PAIRS_ONLY);
    for (size_t i = 0; i < 10; i++)
        visited(guest, i, i == 3 || i == 7 ? 2 * DAY_US : DAY_US);
    struct plan plan = plan_now(guest);
    assert_int_equal(plan.orders.count, 1);
    assert_true(strings_contain(&plan.orders.items[0].nodes, "n4"));
    assert_true(strings_contain(&plan.orders.items[0].nodes, "n8"));
    guest_destroy(guest);
}

TEST(two_nodes_that_come_due_together_meet_others_too)
{
    struct guest *guest = all_fresh(4, "cluster: {scheduler: slurm, budget: 5%}\n" PAIRS_ONLY);
    visited(guest, 0, 2 * HOUR_US);
    visited(guest, 3, 2 * HOUR_US);
    guest_run(guest, 2 * DAY_US);
    size_t pairs_alone = 0;
    for (size_t j = 0; j < guest->job_count; j++)
        pairs_alone += guest->jobs[j].order.node_count == 2;
    assert_in_range(guest->job_count, 12, 30);
    assert_in_range(2 * pairs_alone, 0, guest->job_count);
    guest_destroy(guest);
}

TEST(busy_nodes_are_caught_by_a_job_that_excludes_the_fresh_ones)
{
    struct guest *guest = all_fresh(10, SLURM PAIRS_ONLY);
    for (size_t i = 0; i < 6; i++) {
        visited(guest, i, 2 * DAY_US);
        guest->cluster.nodes[i].state = NODE_BUSY;
    }
    struct plan plan = plan_now(guest);
    assert_int_equal(plan.orders.count, 1);
    assert_int_equal(plan.orders.items[0].nodes.count, 0);
    assert_string_equal(strings_join(&plan.orders.items[0].exclude, ",", guest->arena),
                        "n7,n8,n9,n10");
    guest_destroy(guest);
}

TEST(a_suspect_gets_partners_or_is_waited_for)
{
    struct guest *guest = all_fresh(10, SLURM PAIRS_ONLY);
    visited(guest, 4, MINUTE_US)->recall = RECALL_SUSPECT;
    struct job_order order = plan_now(guest).orders.items[0];
    assert_int_equal(order.purpose, PURPOSE_CONFIRM);
    assert_int_equal(order.nodes.count, 4);
    assert_true(strings_contain(&order.nodes, "n5"));

    guest->cluster.nodes[4].state = NODE_BUSY;
    order = plan_now(guest).orders.items[0];
    assert_string_equal(strings_join(&order.nodes, ",", guest->arena), "n5");
    assert_int_equal(order.node_count, 2);
    assert_true(order.patience_us > 2 * DAY_US);
    guest_destroy(guest);
}

TEST(with_no_topology_a_suspect_gets_the_free_node_next_to_it)
{
    struct guest *guest = all_fresh(40, SLURM PAIRS_ONLY);
    visited(guest, 29, MINUTE_US)->recall = RECALL_SUSPECT;
    for (size_t i = 26; i < 31; i++)
        guest->cluster.nodes[i].state = i == 29 ? NODE_IDLE : NODE_BUSY;
    struct job_order order = plan_now(guest).orders.items[0];
    assert_true(strings_contain(&order.nodes, "n30") && strings_contain(&order.nodes, "n32"));
    guest_destroy(guest);
}

TEST(two_suspects_are_not_measured_with_each_other_alone)
{
    for (enum node_state theirs = NODE_IDLE; theirs <= NODE_BUSY; theirs++) {
        struct guest *guest = all_fresh(4, SLURM PAIRS_ONLY);
        for (size_t i = 0; i < 4; i++)
            guest->cluster.nodes[i].state = i < 2 ? theirs : NODE_BUSY;
        visited(guest, 0, MINUTE_US)->recall = RECALL_SUSPECT;
        visited(guest, 1, MINUTE_US)->recall = RECALL_SUSPECT;
        struct orders orders = plan_now(guest).orders;
        assert_int_equal(orders.count, 2);
        assert_string_equal(strings_join(&orders.items[0].exclude, ",", guest->arena), "n2");
        assert_string_equal(strings_join(&orders.items[1].exclude, ",", guest->arena), "n1");
        guest_destroy(guest);
    }
}

TEST(a_node_that_is_back_in_service_is_visited_early)
{
    struct guest *guest = all_fresh(10, SLURM PAIRS_ONLY);
    guest->kept->arrived_us[2] = guest->now_us;
    struct plan plan = plan_now(guest);
    assert_int_equal(plan.orders.count, 1);
    assert_true(strings_contain(&plan.orders.items[0].nodes, "n3"));
    guest_destroy(guest);
}

TEST(no_job_spans_groups_or_takes_a_node_that_is_out_of_service)
{
    struct guest *guest = idle(40, SLURM "groups: {gpu: {nodes: 'n[1-9]'}}");
    const enum node_state away[] = { NODE_DOWN, NODE_DRAINED, NODE_POWERED_OFF, NODE_RESERVED };
    for (size_t i = 0; i < COUNT_OF(away); i++)
        guest->cluster.nodes[20 + i].state = away[i];
    guest_run(guest, DAY_US);
    assert_near(guest_measured_share(guest, DAY_US), 36.0 / 40, 0);
    for (const struct job *job = guest->jobs; job < guest->jobs + guest->job_count; job++) {
        for (size_t i = 0; i < job->nodes.count; i++) {
            const struct node *node = cluster_node_named(&guest->cluster, job->nodes.items[i]);
            assert_string_equal(node->group, job->order.group);
            assert_true(node_is_in_service(node));
        }
    }
    guest_destroy(guest);
}

TEST(nothing_is_planned_in_a_pause_or_in_quiet_hours)
{
    struct guest *guest = idle(10, "cluster: {scheduler: slurm, quiet_hours: ['22:00-06:00']}");
    guest_run(guest, 6 * HOUR_US - MINUTE_US);
    assert_int_equal(guest->job_count, 0);
    guest->paused = true;
    guest_run(guest, HOUR_US);
    assert_int_equal(guest->job_count, 0);
    guest->paused = false;
    guest_run(guest, MINUTE_US);
    assert_true(guest->job_count > 0);
    guest_destroy(guest);
}

TEST(the_budget_wins_over_every)
{
    struct guest *guest = idle(64, SLURM "checks: {pairs: {every: 1m}}");
    guest_run(guest, 7 * DAY_US);
    assert_near(guest_cost_share(guest), 0.004, 0.001);
    assert_near(guest_measured_share(guest, DAY_US), 1, 0);
    guest_destroy(guest);
}

TEST(stale_nodes_say_why)
{
    struct guest *guest = all_fresh(4, SLURM PAIRS_ONLY);
    visited(guest, 0, 4 * DAY_US);
    visited(guest, 1, 4 * DAY_US);
    guest->cluster.nodes[0].state = NODE_BUSY;
    guest->cluster.nodes[1].state = NODE_DRAINED;
    guest->cluster.nodes[1].reason = "bad fan";
    guest->cluster.nodes[2].retired = true;
    struct coverage coverage;
    const struct node_coverage *nodes =
        plan_coverage(guest_situation(guest, guest->arena), &coverage);
    assert_string_equal(nodes[0].why, "busy with other jobs");
    assert_string_equal(nodes[1].why, "drained (bad fan)");
    assert_int_equal(coverage.fresh, 1);
    assert_int_equal(coverage.stale, 2);
    assert_int_equal(coverage.stale_in_service, 1);
    guest_destroy(guest);
}

TEST(a_full_cluster_is_covered_in_three_days_within_its_budget)
{
    struct guest *guest = guest_create(&(struct queue_model){ 1500, 0.95, GUESTS_FIRST, 5 }, SLURM);
    guest_run(guest, 3 * DAY_US);
    assert_near(queue_tally(guest->queue).user_node_us / 1500 / (3 * DAY_US), 0.95, 0.02);
    assert_true(guest_measured_share(guest, 3 * DAY_US) >= 0.99);
    assert_true(guest_cost_share(guest) <= 0.005);
    assert_in_range(guest->most_queued, 1, guest->config->cluster.max_queued_jobs);
    guest_destroy(guest);
}

TEST(the_last_month_costs_no_more_than_the_first)
{
    struct guest *guest = guest_create(&(struct queue_model){ 64, 0.9, GUESTS_FIRST, 1 }, SLURM);
    size_t first_jobs = 0;
    for (int month = 0; month < (getenv("SOAK") ? 12 : 2); month++) {
        size_t before = guest->job_count;
        guest_run(guest, 30 * DAY_US);
        first_jobs = month ? first_jobs : guest->job_count;
        assert_in_range(guest->job_count - before, first_jobs / 2, first_jobs * 5 / 4);
        assert_true(guest_measured_share(guest, 3 * DAY_US) >= 0.98);
        assert_true(guest_cost_share(guest) <= 0.005);
    }
    assert_in_range(guest->most_queued, 1, guest->config->cluster.max_queued_jobs);
    guest_destroy(guest);
}

TEST(where_nodes_must_be_named_busy_ones_are_waited_for_in_pairs_that_share_none)
{
    struct guest *guest = all_fresh(100, SLURM PAIRS_ONLY);
    for (size_t i = 0; i < 100; i++) {
        visited(guest, i, 2 * DAY_US);
        guest->cluster.nodes[i].state = NODE_BUSY;
    }
    struct situation *situation = guest_situation(guest, guest->arena);
    situation->must_name_nodes = true;
    struct orders orders = plan_jobs(situation, 1).orders;
    assert_int_equal(orders.count, guest->config->cluster.max_queued_jobs - 1);
    for (size_t i = 0; i < orders.count; i++) {
        assert_int_equal(orders.items[i].node_count, 2);
        assert_string_equal(strings_join(&orders.items[i].nodes, ",", guest->arena),
                            arena_printf(guest->arena, "n%zu,n%zu", 2 * i + 1, 2 * i + 2));
    }
    guest_destroy(guest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_installation_measures_every_idle_node_at_once),
        cmocka_unit_test(fresh_nodes_are_left_alone_until_they_are_due),
        cmocka_unit_test(the_stalest_go_first),
        cmocka_unit_test(two_nodes_that_come_due_together_meet_others_too),
        cmocka_unit_test(busy_nodes_are_caught_by_a_job_that_excludes_the_fresh_ones),
        cmocka_unit_test(a_suspect_gets_partners_or_is_waited_for),
        cmocka_unit_test(with_no_topology_a_suspect_gets_the_free_node_next_to_it),
        cmocka_unit_test(two_suspects_are_not_measured_with_each_other_alone),
        cmocka_unit_test(a_node_that_is_back_in_service_is_visited_early),
        cmocka_unit_test(no_job_spans_groups_or_takes_a_node_that_is_out_of_service),
        cmocka_unit_test(nothing_is_planned_in_a_pause_or_in_quiet_hours),
        cmocka_unit_test(the_budget_wins_over_every),
        cmocka_unit_test(stale_nodes_say_why),
        cmocka_unit_test(a_full_cluster_is_covered_in_three_days_within_its_budget),
        cmocka_unit_test(the_last_month_costs_no_more_than_the_first),
        cmocka_unit_test(
            where_nodes_must_be_named_busy_ones_are_waited_for_in_pairs_that_share_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
