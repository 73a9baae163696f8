#include "base/memory.h"
#include "base/random.h"
#include "stats/steps.h"
#include "support/normal.h"
#include "support/unit.h"

#include <stdlib.h>

enum noise_kind {
    LOG_NORMAL,
    WILD,
    EQUALLY_WILD,
    EVEN_HUMPS,
    RARE_HUMP,
    CORRELATED,
    ROUNDED,
    NOISE_KINDS
};
enum { LONG_COUNT = 100000 };

static double values[LONG_COUNT];

/* About 10, with 3% noise. */
static void fill(size_t count, enum noise_kind kind, uint64_t seed)
{
    struct random random = { seed };
    double memory = 0;
    for (size_t i = 0; i < count; i++) {
        memory = (kind == CORRELATED ? 0.6 * memory : 0) + 0.03 * random_normal(&random);
        double chance = random_uniform(&random), value = 10 * exp(memory);
        if (kind == WILD && chance < 0.01)
            value *= exp(7 * random_uniform(&random));
        if (kind == EQUALLY_WILD && chance < 0.01)
            value *= 5;
        if ((kind == EVEN_HUMPS && chance < 0.5) || (kind == RARE_HUMP && chance < 0.1))
            value *= 2;
        values[i] = kind == ROUNDED ? round(value) : value;
    }
}

static void scale(size_t first, size_t end, double factor)
{
    for (size_t i = first; i < end; i++)
        values[i] *= factor;
}

static void shift(size_t first, size_t end, double by)
{
    for (size_t i = first; i < end; i++)
        values[i] += by;
}

/* Returns the number of steps, and sets `last` to the latest, if any. */
static size_t find(size_t count, struct step *last)
{
    struct arena *arena = arena_create();
    struct steps found = steps_find(values, count, arena);
    size_t step_count = found.count;
    if (last)
        *last = step_count ? found.items[step_count - 1] : (struct step){ 0 };
    arena_destroy(arena);
    return step_count;
}

static void assert_one_step(size_t count, size_t index, size_t tolerance)
{
    struct step step;
    assert_int_equal(find(count, &step), 1);
    assert_in_range(step.index, index - tolerance, index + tolerance);
}

TEST(steady_noise_gives_at_most_one_change_in_100000_points)
{
    for (uint64_t seed = 1; seed <= (getenv("SOAK") ? 50 : 1); seed++) {
        for (int kind = 0; kind < NOISE_KINDS; kind++) {
            fill(LONG_COUNT, (enum noise_kind)kind, seed);
            assert_in_range(find(LONG_COUNT, NULL), 0, 1);
        }
    }
}

TEST(a_doubling_after_20_points_is_seen_at_the_third)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        fill(23, LOG_NORMAL, seed);
        scale(20, 23, seed % 2 ? 2 : 0.5);
        assert_int_equal(find(22, NULL), 0);
        assert_one_step(23, 20, 0);
    }
}

TEST(a_wild_run_or_two_are_no_step_wherever_they_fall)
{
    for (size_t count = 6; count <= 40; count++) {
        for (size_t place = 0; place < count; place++) {
            fill(count, LOG_NORMAL, 100 * count + place);
            double factor = count % 2 ? 2 : 1000;
            values[place] *= factor;
            assert_int_equal(find(count, NULL), 0);
            values[(place + 1) % count] *= factor;
            assert_int_equal(find(count, NULL), 0);
        }
    }
}

TEST(a_step_is_found_in_every_kind_of_noise)
{
    for (int kind = 0; kind < NOISE_KINDS; kind++) {
        fill(2000, (enum noise_kind)kind, 7);
        scale(1200, 2000, kind == EVEN_HUMPS ? 3 : 1.3);
        assert_one_step(2000, 1200, 5);
    }
}

TEST(a_step_no_larger_than_the_noise_is_found_in_time)
{
    fill(2000, WILD, 3);
    scale(1000, 2000, 0.97);
    assert_one_step(2000, 1000, 30);
}

TEST(a_slow_drift_is_a_rising_staircase)
{
    fill(300, LOG_NORMAL, 4);
    for (size_t i = 100; i < 300; i++)
        scale(i, 300, 1.002);
    struct step last;
    assert_in_range(find(300, &last), 2, 10);
    assert_true(last.after > last.before && last.after > 13);
}

TEST(neither_unit_nor_offset_nor_sign_matters)
{
    const double factors[] = { 1e-300, 1e-9, 1e12, 1e300, -1 }, offsets[] = { -10, -1000, 1e6 };
    for (size_t i = 0; i < COUNT_OF(factors) + COUNT_OF(offsets); i++) {
        fill(400, LOG_NORMAL, 5);
        scale(250, 400, 1.5);
        if (i < COUNT_OF(factors))
            scale(0, 400, factors[i]);
        else
            shift(0, 400, offsets[i - COUNT_OF(factors)]);
        assert_one_step(400, 250, 0);
    }
}

TEST(constant_values_step_only_when_they_stay_moved)
{
    for (int level = 0; level <= 100; level += 100) {
        memset(values, 0, 60 * sizeof *values);
        shift(0, 60, level);
        assert_int_equal(find(60, NULL), 0);
        values[10] += 1;
        assert_int_equal(find(60, NULL), 0);
        shift(40, 60, 5);
        assert_one_step(60, 40, 0);
    }
}

TEST(gaps_keep_their_index_and_levels_are_medians)
{
    for (size_t i = 0; i < 90; i++)
        values[i] = i % 3 == 0 ? NAN : (i < 45 ? 10 : 20) + (double)(i % 5) / 100;
    values[0] = INFINITY;
    struct step step;
    assert_int_equal(find(90, &step), 1);
    assert_int_equal(step.index, 46);
    assert_near(step.before, 10.02, 1e-9);
    assert_near(step.after, 20.02, 1e-9);
}

TEST(any_values_give_ordered_steps_with_room_for_their_levels)
{
    const double pool[] = { 0, 1, 1, 2, -1, 1e308, -1e308, 5e-324, 1e-300, NAN, INFINITY };
    struct random random = { 8 };
    for (int round = 0; round < 5000; round++) {
        size_t count = random_below(&random, 80), start = 0;
        for (size_t i = 0; i < count; i++)
            values[i] = i > 0 && random_below(&random, 1 + round % 9)
                            ? values[i - 1]
                            : pool[random_below(&random, COUNT_OF(pool))];
        struct arena *arena = arena_create();
        struct steps found = steps_find(values, count, arena);
        for (size_t i = 0; i < found.count; i++) {
            assert_in_range(found.items[i].index, start + STEPS_MIN_POINTS,
                            count - STEPS_MIN_POINTS);
            assert_true(isfinite(found.items[i].before) && isfinite(found.items[i].after));
            start = found.items[i].index;
        }
        arena_destroy(arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_noise_gives_at_most_one_change_in_100000_points),
        cmocka_unit_test(a_doubling_after_20_points_is_seen_at_the_third),
        cmocka_unit_test(a_wild_run_or_two_are_no_step_wherever_they_fall),
        cmocka_unit_test(a_step_is_found_in_every_kind_of_noise),
        cmocka_unit_test(a_step_no_larger_than_the_noise_is_found_in_time),
        cmocka_unit_test(a_slow_drift_is_a_rising_staircase),
        cmocka_unit_test(neither_unit_nor_offset_nor_sign_matters),
        cmocka_unit_test(constant_values_step_only_when_they_stay_moved),
        cmocka_unit_test(gaps_keep_their_index_and_levels_are_medians),
        cmocka_unit_test(any_values_give_ordered_steps_with_room_for_their_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
