#include "base/random.h"
#include "stats/caps.h"
#include "support/normal.h"
#include "support/unit.h"

#include <math.h>

enum { JOBS = 20000, SAMPLES = 4 };

/* A healthy job's sum against a shift of two deviations, when its samples have some luck in common.
 */
static float sum_of_job(struct random *random, double shared)
{
    double luck = shared * random_normal(random), sum = 0;
    for (int i = 0; i < SAMPLES; i++)
        sum += 2 * (luck + sqrt(1 - shared * shared) * random_normal(random)) - 2;
    return (float)sum;
}

static float cap_for(uint64_t seed, double shared)
{
    struct random random = { seed };
    struct flukes flukes = { 0 };
    for (int job = 0; job < JOBS; job++)
        flukes_add(&flukes, sum_of_job(&random, shared));
    return flukes_cap(&flukes, JOBS);
}

TEST(under_its_cap_a_healthy_job_gains_no_odds)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        double shared = 0.5 + 0.04 * (double)seed, odds = 0;
        float cap = cap_for(seed, shared);
        struct random later = { 100 + seed };
        for (int job = 0; job < JOBS; job++)
            odds += expf(fminf(sum_of_job(&later, shared), cap)) / JOBS;
        assert_in_range((unsigned)(100 * odds), 75, 125);
    }
}

TEST(the_more_luck_samples_share_the_less_a_job_proves)
{
    assert_true(cap_for(1, 0) > 7);
    assert_true(cap_for(1, 0.5) < cap_for(1, 0));
    assert_true(cap_for(1, 0.9) < cap_for(1, 0.5));
}

TEST(a_fluke_fades)
{
    struct flukes flukes = { 0 };
    assert_true(isinf(flukes_cap(&flukes, 100)));
    flukes_add(&flukes, 50);
    assert_true(fabsf(flukes_cap(&flukes, 100) - logf(100)) < 0.01F);
    flukes_fade(&flukes, 0.1F);
    assert_true(fabsf(flukes_cap(&flukes, 100) - logf(1000)) < 0.01F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_its_cap_a_healthy_job_gains_no_odds),
        cmocka_unit_test(the_more_luck_samples_share_the_less_a_job_proves),
        cmocka_unit_test(a_fluke_fades),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
