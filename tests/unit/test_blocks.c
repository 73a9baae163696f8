#include "base/memory.h"
#include "base/random.h"
#include "stats/blocks.h"
#include "support/normal.h"
#include "support/unit.h"

#include <math.h>

enum { PAIRS = 600, NODES = 720 };
static const struct blocks from_one = { .first_number = 1 };

TEST(a_seat_is_the_last_number_in_a_name)
{
    assert_int_equal(seat_of("cn017").number, 17);
    assert_int_equal(seat_of("r2n05-ib").number, 5);
    assert_int_equal(seat_of("login").number, 0);
    assert_int_equal(seat_of("ip-99999999999999999999").number, 999999);
    assert_int_equal(seat_of("cn9").row, seat_of("cn010").row);
    assert_int_not_equal(seat_of("r1n05").row, seat_of("r2n05").row);
}

/* As jobs have them: half of the pairs are near in name. */
static struct blocks learn(uint64_t seed, int leaf, int pod, double step, int slow_node)
{
    struct random random = { seed };
    struct seated_pair pairs[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        int a = (int)random_below(&random, NODES);
        int b = (a + 1 + (int)random_below(&random, i % 2 ? 12 : 300)) % NODES;
        double slowness =
            step * ((a / leaf != b / leaf) + (a / pod != b / pod)) + 0.02 * random_normal(&random);
        slowness += (i % 100 == 0) + (a == slow_node || b == slow_node);
        pairs[i] = (struct seated_pair){ { 1, a + 1 }, { 1, b + 1 }, slowness };
    }
    return blocks_learn(pairs, PAIRS, from_one);
}

TEST(leaves_and_pods_of_any_width_are_found)
{
    for (int leaf = 8; leaf <= 40; leaf++) {
        struct blocks blocks = learn((uint64_t)leaf, leaf, 6 * leaf, 0.2, -1);
        assert_int_equal(blocks.count, 2);
        assert_int_equal(blocks.cuts[0].width, leaf);
        assert_int_equal(blocks.cuts[0].phase, 1);
        assert_int_equal(blocks.cuts[1].width, 6 * leaf);
        assert_true(fabs(blocks.steps[2] - blocks.steps[0] - 0.4) < 0.02);
    }
}

TEST(leaves_are_found_though_few_pairs_lie_within_one)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct random random = { seed };
        struct seated_pair pairs[1000];
        for (size_t i = 0; i < COUNT_OF(pairs); i++) {
            int a = (int)random_below(&random, 1024);
            int b = (a + 1 + (int)random_below(&random, 1023)) % 1024;
            double slowness = 0.2 * ((a / 16 != b / 16) + (a / 128 != b / 128));
            pairs[i] = (struct seated_pair){ { 1, a + 1 },
                                             { 1, b + 1 },
                                             slowness + 0.03 * random_normal(&random) };
        }
        struct blocks blocks = blocks_learn(pairs, COUNT_OF(pairs), from_one);
        assert_int_equal(blocks.count, 2);
        assert_int_equal(blocks.cuts[0].width, 16);
        assert_int_equal(blocks.cuts[1].width, 128);
    }
}

TEST(noise_and_a_slow_node_make_no_blocks)
{
    for (uint64_t seed = 0; seed < 30; seed++)
        assert_int_equal(learn(seed, 16, 128, 0, 0).count, 0);
    assert_int_equal(blocks_learn(NULL, 0, from_one).count, 0);
}

TEST(nor_does_the_first_of_eight_nodes_though_it_has_a_quarter_of_the_pairs)
{
    struct random random = { 1 };
    struct seated_pair pairs[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        int a = (int)random_below(&random, 8), b = (a + 1 + (int)random_below(&random, 7)) % 8;
        double slowness = 0.3 * (a == 0 || b == 0) + 0.02 * random_normal(&random);
        pairs[i] = (struct seated_pair){ { 1, a + 1 }, { 1, b + 1 }, slowness };
    }
    assert_int_equal(blocks_learn(pairs, PAIRS, from_one).count, 0);
}

/* Two leaves of six, and a slow node that has a row of names to itself. */
TEST(a_slow_node_beyond_the_leaves_is_no_further_level)
{
    struct random random = { 1 };
    struct seated_pair pairs[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        int a = (int)random_below(&random, 12), b = (a + 1 + (int)random_below(&random, 11)) % 12;
        pairs[i] = (struct seated_pair){ { 1, a + 1 }, { 1, b + 1 }, 0.2 * (a / 6 != b / 6) };
        if (i % 5 == 0)
            pairs[i] = (struct seated_pair){ { 1, a + 1 }, { 2, 1 }, 1.2 };
        pairs[i].slowness += 0.02 * random_normal(&random);
    }
    struct blocks blocks = blocks_learn(pairs, PAIRS, from_one);
    assert_int_equal(blocks.count, 1);
    assert_int_equal(blocks.cuts[0].width, 6);
    assert_true(fabs(blocks.steps[1] - blocks.steps[0] - 0.2) < 0.02);
}

/* Few pairs have a node at a leaf's edge, so cuts a node or two off fit about as well. */
TEST(of_cuts_that_fit_alike_the_one_from_the_first_name_is_taken)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random random = { seed };
        struct seated_pair pairs[60];
        for (size_t i = 0; i < COUNT_OF(pairs); i++) {
            int a = (int)random_below(&random, 96),
                b = (a + 1 + (int)random_below(&random, 40)) % 96;
            double slowness = 0.2 * (a / 32 != b / 32) + 0.03 * random_normal(&random);
            pairs[i] = (struct seated_pair){ { 1, a + 1 }, { 1, b + 1 }, slowness };
        }
        struct blocks blocks = blocks_learn(pairs, COUNT_OF(pairs), from_one);
        assert_int_equal(blocks.count, 1);
        assert_int_equal(blocks.cuts[0].phase, 1);
        assert_in_range(blocks.cuts[0].width, 31, 32);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seat_is_the_last_number_in_a_name),
        cmocka_unit_test(leaves_and_pods_of_any_width_are_found),
        cmocka_unit_test(leaves_are_found_though_few_pairs_lie_within_one),
        cmocka_unit_test(of_cuts_that_fit_alike_the_one_from_the_first_name_is_taken),
        cmocka_unit_test(noise_and_a_slow_node_make_no_blocks),
        cmocka_unit_test(nor_does_the_first_of_eight_nodes_though_it_has_a_quarter_of_the_pairs),
        cmocka_unit_test(a_slow_node_beyond_the_leaves_is_no_further_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
