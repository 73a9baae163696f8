#include "base/memory.h"
#include "model/fabric.h"
#include "support/unit.h"

/* n1 has id 1 and index 0. */
static struct cluster cluster_of(size_t count, struct arena *arena)
{
    struct cluster cluster = { .nodes = arena_new(arena, struct node, count), .count = count };
    for (size_t i = 0; i < count; i++)
        cluster.nodes[i] =
            (struct node){ .id = (int64_t)i + 1, .name = arena_printf(arena, "n%zu", i + 1) };
    cluster_index(&cluster, arena);
    return cluster;
}

static const struct fabric *from_slurm(const char *text, struct arena *arena)
{
    struct cluster cluster = cluster_of(9, arena);
    struct topology topology;
    struct pl_error err;
    assert_int_equal(topology_parse(text, arena, &topology, &err), 0);
    struct wiring wiring = wiring_of_topology(&topology, &cluster, arena);
    return fabric_build(&wiring, &cluster, arena);
}

static const char *way(const struct fabric *fabric, int from, int to, const char *rail,
                       enum direction direction, struct arena *arena)
{
    struct crossing crossing;
    fabric_path(fabric, from - 1, to - 1, rail, direction, &crossing);
    assert_int_equal(crossing.path, fabric_path_class(fabric, from - 1, to - 1, rail));
    struct text text = { 0 };
    text_add(&text, path_names[crossing.path]);
    for (size_t i = 0; i < crossing.count; i++)
        text_printf(&text, " %s", fabric_component(fabric, crossing.components[i])->name);
    return text_finish(&text, arena);
}

static const struct component *switch_named(const struct fabric *fabric, const char *name)
{
    int32_t index = fabric_find(fabric, COMPONENT_SWITCH, name);
    assert_int_not_equal(index, NO_COMPONENT);
    return fabric_component(fabric, index);
}

static void each_level_of_a_tree_is_a_class(void **state)
{
    const struct fabric *fabric =
        from_slurm("SwitchName=top Switches=a[1-2],b\nSwitchName=a1 Switches=s[1-2]\n"
                   "SwitchName=a2 Switches=s[1-2]\nSwitchName=b Switches=s[3-4]\n"
                   "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\n"
                   "SwitchName=s3 Nodes=n[5-6]\nSwitchName=s4 Nodes=n[7-8],stranger",
                   *state);
    assert_string_equal(way(fabric, 1, 1, "", ONE_WAY, *state), "same_node");
    assert_string_equal(way(fabric, 1, 2, "mlx5_1", ONE_WAY, *state), "same_switch s1");
    assert_string_equal(way(fabric, 1, 3, "", ONE_WAY, *state), "across s1 s2 a[1-2]");
    assert_string_equal(way(fabric, 1, 8, "", BOTH_WAYS, *state), "across_3 s1 s4 a[1-2] b top");
    assert_string_equal(way(fabric, 1, 9, "", ONE_WAY, *state), "unknown");
    assert_int_equal(switch_named(fabric, "a2")->nodes.count, 4);
    assert_int_equal(switch_named(fabric, "top")->nodes.count, 8);
    assert_string_equal(fabric_component(fabric, switch_named(fabric, "s2")->parent)->name,
                        "a[1-2]");
}

static void an_empty_block_or_a_node_listed_twice_discards_nothing(void **state)
{
    const struct fabric *fabric = from_slurm(
        "BlockName=b1 Nodes=n[1-3]\nBlockName=b2 Nodes=n[3-4]\nBlockName=b3 BlockSize=2", *state);
    assert_string_equal(way(fabric, 3, 4, "", ONE_WAY, *state), "across b1 b2");
    assert_int_equal(switch_named(fabric, "b2")->nodes.count, 2);
}

static void plug(struct wiring *wiring, int32_t a, int a_port, int32_t b, int b_port,
                 struct arena *arena)
{
    wiring_add_cable(wiring, (struct cable_end){ a, a_port }, (struct cable_end){ b, b_port },
                     "4xEDR", arena);
}

/* Two spines over three leaves, of which the last is empty. Each node's second rail is on the other
 * leaf, and a storage host hangs on a spine. */
static void routes_name_the_links_of_each_direction(void **state)
{
    struct arena *arena = *state;
    struct cluster cluster = cluster_of(4, arena);
    struct wiring wiring = { 0 };
    const char *names[] = { "s1", "s2", "s3", "spine1", "spine2" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        wiring_add_switch(&wiring, names[i], arena);
    for (int leaf = 0; leaf < 3; leaf++)
        for (int spine = 0; spine < 2; spine++)
            plug(&wiring, 3 + spine, 1 + leaf, leaf, 5 + spine, arena);
    int32_t adapters[4];
    for (int i = 0; i < 4; i++) {
        adapters[i] = wiring_add_adapter(&wiring, i + 1, "mlx5_0", arena);
        plug(&wiring, adapters[i], 1, i / 2, 1 + i % 2, arena);
        plug(&wiring, wiring_add_adapter(&wiring, i + 1, "mlx5_1", arena), 1, i % 2, 3 + i / 2,
             arena);
    }
    plug(&wiring, wiring_add_adapter(&wiring, 0, "", arena), 1, 3, 9, arena);

    const struct fabric *fabric = fabric_build(&wiring, &cluster, arena);
    assert_int_equal(fabric_levels(fabric), 2);
    assert_int_equal(switch_named(fabric, "s3")->level, 1);
    assert_int_not_equal(fabric_find(fabric, COMPONENT_LINK, "n1/mlx5_0:1--s1:1"), NO_COMPONENT);
    assert_string_equal(way(fabric, 1, 3, "", ONE_WAY, arena), "across s1 s2 spine[1-2]");
    assert_string_equal(way(fabric, 1, 3, "mlx5_1:1", ONE_WAY, arena), "same_switch s1");
    assert_string_equal(way(fabric, 1, 3, "mlx5_2", ONE_WAY, arena), "unknown");

    wiring_set_route(&wiring, 0, adapters[2], 5, arena);
    wiring_set_route(&wiring, 3, adapters[2], 2, arena);
    wiring_set_route(&wiring, 1, adapters[0], 6, arena);
    wiring_set_route(&wiring, 4, adapters[0], 1, arena);
    wiring_set_route(&wiring, 0, adapters[3], 5, arena);
    wiring_set_route(&wiring, 3, adapters[3], 1, arena);
    fabric = fabric_reroute(fabric, wiring.devices, arena);
    assert_string_equal(way(fabric, 1, 3, "", ONE_WAY, arena),
                        "across s1 s1:5--spine1:1 spine1 s2:5--spine1:2 s2 spine[1-2]");
    assert_contains(way(fabric, 1, 3, "", BOTH_WAYS, arena),
                    "s2:6--spine2:2 spine2 s1:6--spine2:1");
    /* This route runs in a circle. */
    assert_string_equal(way(fabric, 1, 4, "", ONE_WAY, arena), "across s1 s2 spine[1-2]");
}

static void the_earliest_version_covers_earlier_times(void **state)
{
    struct fabric_version versions[] = { { 10, from_slurm("", *state) },
                                         { 20, from_slurm("", *state) } };
    struct fabric_history history = { versions, 2 };
    assert_ptr_equal(fabric_at(&history, 5), versions[0].fabric);
    assert_ptr_equal(fabric_at(&history, 19), versions[0].fabric);
    assert_ptr_equal(fabric_at(&history, 20), versions[1].fabric);
}

int main(void)
{
    struct arena *arena = arena_create();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_level_of_a_tree_is_a_class, arena),
        cmocka_unit_test_prestate(an_empty_block_or_a_node_listed_twice_discards_nothing, arena),
        cmocka_unit_test_prestate(routes_name_the_links_of_each_direction, arena),
        cmocka_unit_test_prestate(the_earliest_version_covers_earlier_times, arena),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_destroy(arena);
    return failures;
}
