#include "base/memory.h"
#include "base/random.h"
#include "stats/comparison.h"
#include "stats/shift.h"
#include "stats/tails.h"
#include "support/normal.h"
#include "support/unit.h"

enum { MAX_LAUNCHES = 100 };

static const struct comparison_rule rule = { BETTER_LOWER, .risk = 0.05, .min_change = 0.02 };

#define VALUES(...) \
    .values = (double[]){ __VA_ARGS__ }, .count = COUNT_OF(((double[]){ __VA_ARGS__ }))
#define BATCH(failed, ...)                                            \
    fail_whole(&(struct launch_batch){ VALUES(__VA_ARGS__) }, failed, \
               (struct failures[MAX_LAUNCHES]){ 0 })

/* Launches of one sample each: one for each value, and so many that failed. */
static const struct launch_batch *fail_whole(struct launch_batch *batch, size_t failed,
                                             struct failures *samples)
{
    batch->samples = samples;
    batch->launch_count = batch->count + failed;
    for (size_t i = 0; i < batch->launch_count; i++)
        samples[i] = (struct failures){ i < failed, 1 };
    return batch;
}

static enum comparison_verdict verdict(const struct launch_batch *a, const struct launch_batch *b)
{
    return comparison_of(a, b, &rule).verdict;
}

/* Skewed, with a second hump and wild runs. */
static struct launch_batch draw(double *values, size_t count, double level, struct random *random)
{
    for (size_t i = 0; i < count; i++) {
        double chance = random_uniform(random), factor = chance < 0.1 ? 2 : 1;
        values[i] = level * exp(0.1 * random_normal(random)) * (chance < 0.01 ? 1000 : factor);
    }
    return (struct launch_batch){ .values = values, .count = count };
}

TEST(without_trimming_the_interval_is_welchs)
{
    /* Each mean has a variance of 1/3, and t with 4 degrees of freedom is 2.776. */
    struct shift shift = shift_between((double[]){ 1, 2, 3 }, 3, (double[]){ 7, 5, 6 }, 3, 0.05);
    assert_near(shift.size, 4, 1e-12);
    assert_near(shift.high, 4 + 2.776 * sqrt(2.0 / 3), 1e-3);
}

TEST(side_by_side_the_interval_holds_and_stays_narrow_while_the_fabric_changes)
{
    enum { COUNT = 28, ROUNDS = 1000 };
    struct comparison_rule together = rule;
    together.side_by_side = true;
    struct random random = { 2 };
    for (int has_step = 0; has_step < 2; has_step++) {
        int misses = 0, found = 0;
        for (int round = 0; round < ROUNDS; round++) {
            double values[2][COUNT];
            int64_t times_us[2][COUNT];
            for (int side = 0; side < 2; side++) {
                for (int i = 0; i < COUNT; i++) {
                    times_us[side][i] = (int64_t)(1e9 * random_uniform(&random));
                    double level = has_step && times_us[side][i] > 6e8 ? 1.2 : 1;
                    values[side][i] =
                        level * (side ? 0.95 : 1) * exp(0.02 * random_normal(&random));
                }
            }
            struct comparison result = comparison_of(
                &(struct launch_batch){ values[0], COUNT, .times_us = times_us[0] },
                &(struct launch_batch){ values[1], COUNT, .times_us = times_us[1] }, &together);
            misses += result.low > 0.95 || result.high < 0.95;
            found += result.verdict == COMPARISON_BETTER;
        }
        assert_in_range(misses, 0, ROUNDS * 6 / 100);
        assert_in_range(found, ROUNDS * 95 / 100, ROUNDS);
    }
}

TEST(the_interval_holds_the_true_ratio_95_times_in_100)
{
    const size_t counts[][2] = { { 3, 3 }, { 5, 40 }, { 12, 12 }, { 100, 100 } };
    struct random random = { 1 };
    double a[MAX_LAUNCHES], b[MAX_LAUNCHES];
    for (size_t shape = 0; shape < COUNT_OF(counts); shape++) {
        int misses = 0;
        for (int round = 0; round < 2000; round++) {
            struct launch_batch first = draw(a, counts[shape][0], 4, &random);
            struct launch_batch second = draw(b, counts[shape][1], 4.6, &random);
            struct comparison result = comparison_of(&first, &second, &rule);
            misses += !(result.low <= 1.15 && 1.15 <= result.high);
        }
        assert_in_range(misses, 10, 125); /* 100, and chance */
    }
}

TEST(the_verdict_follows_the_metrics_direction)
{
    const struct launch_batch *low = BATCH(0, 10, 10.1, 9.9), *high = BATCH(0, 12, 12.1, 11.9);
    assert_int_equal(verdict(low, high), COMPARISON_WORSE);
    assert_int_equal(verdict(high, low), COMPARISON_BETTER);
    assert_int_equal(verdict(low, low), COMPARISON_NO_CHANGE);
    struct comparison_rule other = rule;
    other.better = BETTER_HIGHER;
    assert_int_equal(comparison_of(low, high, &other).verdict, COMPARISON_BETTER);
    other.better = BETTER_NEITHER;
    assert_int_equal(comparison_of(low, high, &other).verdict, COMPARISON_CHANGED);
}

TEST(a_wild_launch_or_a_tiny_shift_is_no_change)
{
    assert_int_equal(verdict(BATCH(0, 5, 5.1, 4.9, 5, 5), BATCH(0, 5, 5.1, 4.9, 5, 10000)),
                     COMPARISON_NO_CHANGE);
    assert_int_equal(verdict(BATCH(0, 100, 100, 100), BATCH(0, 101, 101, 101)),
                     COMPARISON_NO_CHANGE);
}

TEST(few_or_scattered_launches_are_too_little_data)
{
    struct comparison two = comparison_of(BATCH(0, 1, 1), BATCH(0, 9, 9, 9), &rule);
    assert_int_equal(two.verdict, COMPARISON_TOO_LITTLE_DATA);
    assert_near(two.ratio, 9, 1e-9);
    assert_true(isnan(two.low));
    assert_int_equal(verdict(BATCH(0, 1, 2, 4), BATCH(0, 1, 3, 5)), COMPARISON_TOO_LITTLE_DATA);
    assert_int_equal(verdict(BATCH(0, 1, 1, 1), &(struct launch_batch){ 0 }),
                     COMPARISON_TOO_LITTLE_DATA);
}

TEST(failing_launches_are_worse_however_fast_the_rest)
{
    const struct launch_batch *sound = BATCH(0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2);
    assert_int_equal(verdict(sound, BATCH(7, 1, 1, 1)), COMPARISON_WORSE);
    assert_int_equal(verdict(BATCH(7, 2, 2, 2), sound), COMPARISON_BETTER);
    assert_int_equal(verdict(sound, BATCH(1, 2, 2, 2, 2, 2, 2)), COMPARISON_NO_CHANGE);
}

TEST(a_few_launches_that_all_fail_are_worse)
{
    struct launch_batch none = { 0 };
    struct failures samples[4];
    assert_int_equal(verdict(BATCH(0, 2, 2, 2, 2), fail_whole(&none, 4, samples)),
                     COMPARISON_WORSE);
    assert_int_equal(verdict(BATCH(0, 2, 2), fail_whole(&none, 2, samples)),
                     COMPARISON_TOO_LITTLE_DATA);
}

/* Of eight equally fast launches on each side, whose samples fail as given. */
static enum comparison_verdict verdict_of_shares(struct failures a, struct failures b,
                                                 struct failures last_of_b)
{
    const double values[] = { 2, 2, 2, 2, 2, 2, 2, 2 };
    const struct failures of_a[] = { a, a, a, a, a, a, a, a };
    const struct failures of_b[] = { b, b, b, b, b, b, b, last_of_b };
    return verdict(&(struct launch_batch){ values, 8, of_a, 8, NULL },
                   &(struct launch_batch){ values, 8, of_b, 8, NULL });
}

TEST(launches_that_fail_in_part_are_compared_by_their_shares)
{
    const struct failures none = { 0, 48 }, few = { 3, 48 }, half = { 24, 48 }, most = { 47, 48 };
    assert_int_equal(verdict_of_shares(none, half, half), COMPARISON_WORSE);
    assert_int_equal(verdict_of_shares(few, half, half), COMPARISON_WORSE);
    assert_int_equal(verdict_of_shares(none, few, most), COMPARISON_WORSE);
    assert_int_equal(verdict_of_shares(half, few, few), COMPARISON_BETTER);
    assert_int_equal(verdict_of_shares(few, few, few), COMPARISON_NO_CHANGE);
    assert_int_equal(verdict_of_shares(none, none, most), COMPARISON_NO_CHANGE);

    const struct failures small = { 0, 1 }, large = { 1, 1000 };
    assert_int_equal(verdict_of_shares(small, large, large), COMPARISON_NO_CHANGE);
}

TEST(fishers_test_gives_the_tea_tasters_chances)
{
    assert_near(tails_fisher(4, 4, 0, 4), 1.0 / 70, 1e-12);
    assert_near(tails_fisher(3, 4, 1, 4), 17.0 / 70, 1e-12);
    assert_near(tails_fisher(0, 4, 4, 4), 1, 1e-12);
    assert_near(tails_fisher(2, 3, 0, 0), 1, 1e-12);
}

TEST(zeros_are_compared_without_logarithms)
{
    struct comparison from_zero = comparison_of(BATCH(0, 0, 0, 0), BATCH(0, 5, 6, 5), &rule);
    assert_int_equal(from_zero.verdict, COMPARISON_WORSE);
    assert_true(isnan(from_zero.ratio));
    assert_near(comparison_of(BATCH(0, 4, 4, 4), BATCH(0, 0, 1, 2), &rule).ratio, 0.25, 1e-12);
    assert_int_equal(verdict(BATCH(0, 0, 0, 0), BATCH(0, 0, 0, 0)), COMPARISON_NO_CHANGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_trimming_the_interval_is_welchs),
        cmocka_unit_test(the_interval_holds_the_true_ratio_95_times_in_100),
        cmocka_unit_test(side_by_side_the_interval_holds_and_stays_narrow_while_the_fabric_changes),
        cmocka_unit_test(the_verdict_follows_the_metrics_direction),
        cmocka_unit_test(a_wild_launch_or_a_tiny_shift_is_no_change),
        cmocka_unit_test(few_or_scattered_launches_are_too_little_data),
        cmocka_unit_test(failing_launches_are_worse_however_fast_the_rest),
        cmocka_unit_test(a_few_launches_that_all_fail_are_worse),
        cmocka_unit_test(launches_that_fail_in_part_are_compared_by_their_shares),
        cmocka_unit_test(fishers_test_gives_the_tea_tasters_chances),
        cmocka_unit_test(zeros_are_compared_without_logarithms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
