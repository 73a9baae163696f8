/* The planner on a simulated fabric of three levels with known routes. */
#include "sim/machine.h"
#include "sim/queue_guest.h"
#include "support/unit.h"

#include "base/memory.h"

enum { NODES = 128, LEAVES = NODES / 16, SEEDS = 3 };

struct planned_machine {
    struct machine *machine;
    struct guest *guest;
};

static struct planned_machine open_site(uint64_t seed, double load)
{
    struct machine_options options = machine_busy(seed);
    options.node_count = NODES;
    options.topology = TOPOLOGY_ROUTES;
    struct machine *machine = machine_create(&options);
    struct queue_model model = { NODES, load, GUESTS_IN_TURN, seed };
    return (struct planned_machine){ machine, guest_create_on(&model, "cluster: {scheduler: slurm}",
                                                              &machine->cluster, machine->fabric) };
}

static void close_site(struct planned_machine site)
{
    guest_destroy(site.guest);
    machine_destroy(site.machine);
}

static void pass(struct planned_machine site, int64_t duration_us)
{
    for (; duration_us > 0; duration_us -= MINUTE_US)
        guest_step(site.guest, MINUTE_US);
}

static int32_t node_of(struct planned_machine site, const char *name)
{
    return fabric_find(site.machine->fabric, COMPONENT_NODE, name);
}

static struct crossing crossing_of(struct planned_machine site, struct pair pair,
                                   enum direction direction)
{
    struct crossing crossing;
    fabric_path(site.machine->fabric, node_of(site, pair.node), node_of(site, pair.peer), "",
                direction, &crossing);
    return crossing;
}

static bool crosses(struct planned_machine site, struct pair pair, int32_t component,
                    enum direction direction)
{
    struct crossing crossing = crossing_of(site, pair, direction);
    for (size_t i = 0; i < crossing.count && crossing.path > PATH_SAME_SWITCH; i++)
        if (crossing.components[i] == component)
            return true;
    return false;
}

static size_t count_crossing(struct planned_machine site, const struct job_order *order,
                             int32_t component)
{
    size_t count = 0;
    for (size_t i = 0; i < order->pair_count; i++)
        count += crosses(site, order->pairs[i], component, ONE_WAY);
    return count;
}

TEST(the_first_sweep_covers_every_level_and_the_first_hours_every_uplink)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct planned_machine site = open_site(seed, 0);
        const struct guest *guest = site.guest;
        size_t paths[PATH_COUNT] = { 0 };
        pass(site, MINUTE_US);
        for (size_t j = 0; j < guest->job_count; j++)
            for (size_t i = 0; i < guest->jobs[j].order.pair_count; i++)
                paths[crossing_of(site, guest->jobs[j].order.pairs[i], ONE_WAY).path]++;
        for (int path = PATH_SAME_SWITCH; path <= PATH_ACROSS_3; path++)
            assert_true(paths[path] >= NODES / 8);
        pass(site, 8 * HOUR_US);
        for (int32_t c = 0; c < (int32_t)fabric_size(site.machine->fabric); c++) {
            const struct component *link = fabric_component(site.machine->fabric, c);
            size_t count = 0;
            for (size_t j = 0; j < guest->job_count && link->kind == COMPONENT_LINK; j++)
                count += count_crossing(site, &guest->jobs[j].order, c);
            assert_true(link->kind != COMPONENT_LINK || link->level != 1 || count > 0);
        }
        close_site(site);
    }
}

TEST(nodes_of_one_leaf_that_are_due_by_themselves_get_a_partner_beyond_it)
{
    struct planned_machine site = open_site(1, 0);
    pass(site, 2 * DAY_US + HOUR_US);
    size_t before = site.guest->job_count, across = 0;
    for (size_t i = 0; i < 2; i++)
        guest_note_change(site.guest, site.machine->cluster.nodes[i].name);
    pass(site, MINUTE_US);
    assert_int_equal(site.guest->job_count, before + 1);
    const struct job_order *order = &site.guest->jobs[before].order;
    assert_int_equal(order->node_count, 3);
    for (size_t i = 0; i < order->pair_count; i++)
        across += crossing_of(site, order->pairs[i], ONE_WAY).path > PATH_SAME_SWITCH;
    assert_int_equal(across, 2);
    close_site(site);
}

static void assert_tells_apart(struct planned_machine site, const struct job_order *order,
                               int32_t suspect)
{
    assert_in_range(count_crossing(site, order, suspect), 1, 3);
    for (size_t i = 0; i < order->pair_count; i++) {
        const char *ends[] = { order->pairs[i].node, order->pairs[i].peer };
        for (size_t end = 0; end < 2 && crosses(site, order->pairs[i], suspect, ONE_WAY); end++) {
            bool avoids = false;
            for (size_t k = 0; k < order->pair_count; k++)
                avoids |= (same(order->pairs[k].node, ends[end]) ||
                           same(order->pairs[k].peer, ends[end])) &&
                          !crosses(site, order->pairs[k], suspect, BOTH_WAYS);
            assert_true(avoids);
        }
    }
}

TEST(a_suspect_gets_pairs_that_cross_it_and_pairs_of_the_same_nodes_that_do_not)
{
    static const char *const names[] = { "leaf02", "spine[01-04]", "leaf03:34--spine06:1" };
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        struct planned_machine site = open_site(n + 1, 0);
        int32_t suspect =
            fabric_find(site.machine->fabric, n < 2 ? COMPONENT_SWITCH : COMPONENT_LINK, names[n]);
        pass(site, HOUR_US);
        size_t before = site.guest->job_count;
        guest_wish(site.guest, (struct wish){ .check = "pairs", .component = names[n] });
        guest_wish(site.guest, (struct wish){ .check = "pairs", .component = "no such switch" });
        pass(site, MINUTE_US);
        assert_int_equal(site.guest->wish_count, 0);
        assert_int_equal(site.guest->jobs[before].order.purpose, PURPOSE_CONFIRM);
        assert_tells_apart(site, &site.guest->jobs[before].order, suspect);
        close_site(site);
    }
}

TEST(each_leaf_has_all_its_uplinks_loaded_once_a_week)
{
    struct planned_machine site = open_site(1, 0);
    int loads[LEAVES] = { 0 };
    pass(site, 8 * DAY_US);
    for (size_t j = 0; j < site.guest->job_count; j++) {
        const struct job_order *order = &site.guest->jobs[j].order;
        for (int leaf = 0; leaf < LEAVES && same(order->tasks[0].check, "uplinks"); leaf++) {
            assert_int_equal(order->node_count, 2 * UPLINKS);
            loads[leaf] +=
                count_crossing(site, order, fabric_leaf(site.machine->fabric, leaf * 16, "")) ==
                UPLINKS;
        }
    }
    for (int leaf = 0; leaf < LEAVES; leaf++) /* the two GPU leaves are each other's partners */
        assert_in_range(loads[leaf], 2, leaf < 6 ? 2 : 4);
    assert_true(guest_cost_share(site.guest) < site.guest->config->cluster.budget);
    close_site(site);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_sweep_covers_every_level_and_the_first_hours_every_uplink),
        cmocka_unit_test(nodes_of_one_leaf_that_are_due_by_themselves_get_a_partner_beyond_it),
        cmocka_unit_test(
            a_suspect_gets_pairs_that_cross_it_and_pairs_of_the_same_nodes_that_do_not),
        cmocka_unit_test(each_leaf_has_all_its_uplinks_loaded_once_a_week),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
