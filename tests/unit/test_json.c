/* JSON that is written straight as text is what jansson and strftime would have written. */
#include "base/clock.h"
#include "base/random.h"
#include "render/json.h"
#include "support/unit.h"
#include <math.h>
#include <time.h>

static void assert_spells(struct text *quick, json_t *value)
{
    struct text usual = { 0 };
    text_add_json(&usual, value);
    assert_string_equal(text_string(quick), text_string(&usual));
    text_free(&usual);
    text_free(quick);
    json_decref(value);
}

static void check_number(double value)
{
    struct text text = { 0 };
    text_add_json_measured(&text, value);
    assert_spells(&text, json_measured(value));
}

TEST(numbers_of_any_size_and_length)
{
    static const double edges[] = { 0,   -0.0,        NAN,         INFINITY, 1e-4,  9.9e-5, 1e4,
                                    1e8, 9999.999999, 99999999.99, -1.5,     1e300, 1 / 3.0 };
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        check_number(edges[i]);
    struct random random = { 1 };
    for (int i = 0; i < 50000; i++) {
        double digits = floor(pow(10, 12 * random_uniform(&random)));
        check_number(digits / pow(10, (double)random_below(&random, 12)));
    }
}

TEST(text_with_any_byte)
{
    for (int byte = 0; byte < 256; byte++) {
        const char name[] = { 'n', (char)byte, '1', '\0' };
        for (size_t skip = 0; skip < 2; skip++) {
            struct text text = { 0 };
            text_add_json_text(&text, name + skip);
            assert_spells(&text, json_text(name + skip));
        }
    }
}

TEST(times_of_any_year)
{
    struct random random = { 2 };
    for (int i = 0; i < 10000; i++) {
        time_t seconds = (time_t)random_below(&random, 300000000000) - 30000000000;
        char expected[48];
        strftime(expected, sizeof expected, "%4Y-%m-%dT%H:%M:%SZ",
                 gmtime_r(&seconds, &(struct tm){ 0 }));
        assert_string_equal(time_iso(seconds * SECOND_US + i).text, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_any_size_and_length),
        cmocka_unit_test(text_with_any_byte),
        cmocka_unit_test(times_of_any_year),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
