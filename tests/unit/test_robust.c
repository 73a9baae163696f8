#include "base/memory.h"
#include "base/random.h"
#include "stats/robust.h"
#include "stats/summary.h"
#include "stats/tails.h"
#include "support/normal.h"
#include "support/unit.h"

enum { MAX_COUNT = 300, SHAPE_COUNT = 6 };

static double shaped_value(int shape, size_t i, size_t count, struct random *random)
{
    const double shapes[SHAPE_COUNT] = {
        random_normal(random),     (double)random_below(random, 3), 7, (double)i, -(double)i,
        (double)MIN(i, count - i),
    };
    return shapes[shape];
}

TEST(selection_agrees_with_sorting_for_any_order_and_ties)
{
    struct random random = { 1 };
    for (int round = 0; round < 3000; round++) {
        double values[MAX_COUNT] = { 0 }, sorted[MAX_COUNT] = { 0 };
        size_t count = 1 + random_below(&random, MAX_COUNT), rank = random_below(&random, count);
        for (size_t i = 0; i < count; i++)
            values[i] = sorted[i] = shaped_value(round % SHAPE_COUNT, i, count, &random);
        robust_sort(sorted, count);

        assert_near(robust_select(values, count, rank), sorted[rank], 0);
        for (size_t i = 0; i < count; i++)
            assert_true(i < rank ? values[i] <= sorted[rank] : values[i] >= sorted[rank]);
        assert_near(robust_median(values, count), (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                    1e-12);
        robust_sort(values, count);
        assert_memory_equal(values, sorted, count * sizeof *values);
    }
}

TEST(quantiles_interpolate_and_nothing_gives_nan)
{
    double values[] = { 40, NAN, 10, 30, INFINITY, 20, 50 };
    size_t count = robust_keep_finite(values, COUNT_OF(values), values);
    assert_int_equal(count, 5);
    struct summary summary = summary_of(values, count);
    assert_near(summary.min, 10, 0);
    assert_near(summary.p10, 14, 1e-12);
    assert_near(summary.median, 30, 0);
    assert_near(summary.p90, 46, 1e-12);
    assert_near(robust_quantile(values, count, 1), 50, 0);
    assert_true(isnan(robust_median(NULL, 0)));
    assert_true(isnan(summary_of(NULL, 0).max));
}

TEST(spread_is_the_standard_deviation_in_spite_of_wild_values)
{
    static double values[20000];
    struct random random = { 2 };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = i % 100 ? 5 + 2 * random_normal(&random) : 1e9;
    assert_near(robust_spread(values, COUNT_OF(values), 5), 2, 0.08);
}

TEST(a_histogram_counts_every_value_between_its_edges)
{
    double edges[4];
    size_t counts[3];
    summary_histogram((double[]){ 1, 2, 50, 1000, 999 }, 5, 3, edges, counts);
    assert_near(edges[1], 10, 1e-9);
    assert_memory_equal(counts, ((size_t[]){ 2, 1, 2 }), sizeof counts);

    summary_histogram((double[]){ -3, 0, 3 }, 3, 3, edges, counts);
    assert_near(edges[1], -1, 1e-9);
    assert_memory_equal(counts, ((size_t[]){ 1, 1, 1 }), sizeof counts);

    for (int constant = -4; constant <= 4; constant += 4) {
        summary_histogram((double[]){ constant, constant }, 2, 3, edges, counts);
        assert_true(edges[1] < constant && constant < edges[2]);
        assert_int_equal(counts[1], 2);
    }
}

TEST(student_tails_match_the_tables)
{
    assert_near(tails_student_inverse(0.025, 1), 12.706, 1e-3);
    assert_near(tails_student_inverse(0.025, 2), 4.303, 1e-3);
    assert_near(tails_student_inverse(0.005, 5), 4.032, 1e-3);
    assert_near(tails_student_inverse(0.025, 30), 2.042, 1e-3);
    assert_near(tails_student_inverse(0.025, 1000000), 1.96, 3e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selection_agrees_with_sorting_for_any_order_and_ties),
        cmocka_unit_test(quantiles_interpolate_and_nothing_gives_nan),
        cmocka_unit_test(spread_is_the_standard_deviation_in_spite_of_wild_values),
        cmocka_unit_test(a_histogram_counts_every_value_between_its_edges),
        cmocka_unit_test(student_tails_match_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
