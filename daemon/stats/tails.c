#include "stats/tails.h"

#include <math.h>

/* More degrees of freedom would only take longer: t is by then within 1% of its limit. */
enum { STUDENT_MAX_FREEDOM = 1000 };

/* P(|T| < t), where angle = atan(t / sqrt(freedom)): a finite series in its cosine. */
static double student_within(double angle, size_t freedom)
{
    size_t odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double tails_student_inverse(double probability, size_t freedom)
{
    if (freedom > STUDENT_MAX_FREEDOM)
        freedom = STUDENT_MAX_FREEDOM;
    double low = 0, high = M_PI_2;
    while (high - low > 1e-13) {
        double middle = (low + high) / 2;
        if (student_within(middle, freedom) < 1 - 2 * probability)
            low = middle;
        else
            high = middle;
    }
    return tan(low) * sqrt((double)freedom);
}

static double log_factorial(size_t n)
{
    int sign; /* plain lgamma writes this to a global */
    return lgamma_r((double)n + 1, &sign);
}

static double log_choose(size_t n, size_t k)
{
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

double tails_fisher(size_t hits, size_t trials, size_t other_hits, size_t other_trials)
{
    size_t all_hits = hits + other_hits;
    double log_ways = log_choose(trials + other_trials, all_hits), sum = 0;
    for (size_t k = hits; k <= trials && k <= all_hits; k++)
        sum += exp(log_choose(trials, k) + log_choose(other_trials, all_hits - k) - log_ways);
    return sum;
}
