#include "base/memory.h"
#include "config/load.h"
#include "support/unit.h"

static struct config *expecting(const char *expect, struct pl_error *err)
{
    struct text yaml = { 0 };
    text_printf(&yaml,
                "checks:\n"
                "  osu: {command: osu_bw}\n"
                "  own: {command: x, metrics: {time: {match: '(1)', unit: s}}}\n"
                "  gpu: {command: x, groups: [gpu]}\n"
                "groups:\n  cpu:\n    nodes: n1\n    expect: %s\n",
                expect);
    struct config *config = config_parse(yaml.data, ".", err);
    text_free(&yaml);
    return config;
}

/* NAN if it has none. */
static double floor_of(const char *expect, struct measure measure)
{
    struct pl_error err;
    struct config *config = expecting(expect, &err);
    if (!config)
        fail_msg("%s", err.text);
    assert_null(config_floor(config, "other", &measure));
    const struct floor *floor = config_floor(config, "cpu", &measure);
    double value = floor ? floor->value : NAN;
    config_destroy(config);
    return value;
}

static struct measure bandwidth(const char *check, int64_t bytes)
{
    return (struct measure){ .check = check,
                             .metric = "bandwidth",
                             .bytes = bytes,
                             .unit = "MB/s",
                             .better = BETTER_HIGHER };
}

TEST(a_floor_may_be_written_in_any_unit)
{
    const char *spellings[] = { "{pairs: {bandwidth: 23GB/s}}", "{pairs: {bandwidth: 184 Gb/s}}",
                                "{pairs: {'bandwidth:1M': 23000MB/s, latency: 2\u00b5s}}" };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_near(floor_of(spellings[i], bandwidth("pairs", 1 << 20)), 23000, 1e-6);
    assert_near(floor_of("{own: {time: 2min}}",
                         (struct measure){ .check = "own", .metric = "time", .unit = "us" }),
                120e6, 1e-3);
}

TEST(a_floor_is_for_one_size_and_the_first_variant)
{
    const char *expect =
        "{sizes: {bandwidth: 1GB/s}, osu: {'bandwidth:8': 9MB/s, bandwidth: 2GB/s},"
        " pairs: {bandwidth: 3GB/s}}";
    assert_near(floor_of(expect, bandwidth("sizes", 4 << 20)), 1000, 0);
    assert_true(isnan(floor_of(expect, bandwidth("sizes", 8))));
    assert_near(floor_of(expect, bandwidth("osu", 8)), 9, 0);
    assert_near(floor_of(expect, bandwidth("osu", 4096)), 2000, 0);
    struct measure loaded = bandwidth("pairs", 1 << 20);
    loaded.variant = "loaded";
    assert_true(isnan(floor_of(expect, loaded)));
}

TEST(a_floor_that_could_match_nothing_is_refused_with_its_line)
{
    const char *cases[][2] = {
        { "{pair: {bandwidth: 1GB/s}}", "no such check" },
        { "{gpu: {bandwidth: 1GB/s}}", "does not run on cpu" },
        { "{pairs: {bandwith: 1GB/s}}", "can be set for latency, bandwidth" },
        { "{collectives: {latency: 9us}}", "allgather_latency" },
        { "{pairs: {bandwidth: 23}}", "give bandwidth in MB/s" },
        { "{pairs: {bandwidth: 23GB}}", "give bandwidth in MB/s" },
        { "{pairs: {bandwidth: 23gb/s}}", "ambiguous" },
        { "{pairs: {latency: '1,5us'}}", "not a value" },
        { "{pairs: {latency: 0us}}", "not a value" },
        { "{pairs: {'latency:1KiB': 3us}}", "does not measure latency at 1 KiB" },
        { "{own: {rate: 1GB/s}}", "only time" },
        { "{osu: {bandwidth: 5}}", "unit" },
        { "{pairs: 23GB/s}", "give metrics" },
        { "23GB/s", "give checks" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pl_error err;
        assert_null(expecting(cases[i][0], &err));
        assert_contains(err.text, cases[i][1]);
        assert_contains(err.text, "line 8");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_floor_may_be_written_in_any_unit),
        cmocka_unit_test(a_floor_is_for_one_size_and_the_first_variant),
        cmocka_unit_test(a_floor_that_could_match_nothing_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
