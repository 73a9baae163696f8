/* floors.c - a group's `expect`: {CHECK: {METRIC[:SIZE]: VALUE}}. A floor that matched no measure
 * would pass every node in silence, so each is held against its check. */
#include "base/memory.h"
#include "base/units.h"
#include "config/fields.h"
#include "model/pattern.h"
#include <string.h>

static int read_quantity(struct reader *reader, struct value *value, struct floor *floor)
{
    const char *text;
    if (read_text(reader, value, &text) < 0)
        return -1;
    size_t digits = strspn(text, "0123456789.");
    const char *unit = trim(arena_strdup(reader->arena, text + digits));
    if (!parse_number(arena_strndup(reader->arena, text, digits), &floor->value) ||
        floor->value <= 0 || strpbrk(unit, DIGITS))
        return value_refuse(reader->err, value, "\"%.60s\" is not a value such as 23GB/s or 1.5us",
                            text);
    if (unit_check(unit, reader->err) < 0)
        return value_context(reader->err, value);
    double factor;
    floor->unit = unit_normalize(unit, &factor);
    floor->value *= factor;
    return 0;
}

static int check_unit(struct reader *reader, const struct value *value, const struct floor *floor,
                      const char *unit)
{
    double factor;
    if (same(floor->unit, unit_normalize(unit ? unit : "", &factor)))
        return 0;
    if (is_empty(unit))
        return value_refuse(reader->err, value, "%s has no unit", floor->metric);
    return value_refuse(reader->err, value, "give %s in %s, or in a unit like it", floor->metric,
                        unit);
}

static int fit_to_rules(struct reader *reader, const struct value *value, const struct check *check,
                        const struct floor *floor)
{
    struct strings known = { 0 };
    for (size_t i = 0; i < check->metric_count; i++) {
        if (same(check->metrics[i].name, floor->metric))
            return check_unit(reader, value, floor, check->metrics[i].unit);
        strings_add(&known, reader->arena, check->metrics[i].name);
    }
    return value_refuse(reader->err, value, "%s has no metric \"%.60s\", only %s", check->name,
                        floor->metric, strings_join(&known, ", ", reader->arena));
}

/* Where no size is named, it is the one that is quoted for a link: the largest for a bandwidth,
 * and otherwise the smallest. */
static int fit_to_pattern(struct reader *reader, const struct value *value,
                          const struct pattern *pattern, struct floor *floor)
{
    const struct pattern_kind *kind = pattern_kind_named(pattern->name);
    const struct sizes *sizes = &pattern->sizes;
    int64_t usual = sizes->count ? sizes->items[0] : kind->usual_bytes;
    bool has_size = sizes->count == 0;
    for (size_t i = 0; i < sizes->count; i++) {
        usual =
            same(kind->unit, "MB/s") ? MAX(usual, sizes->items[i]) : MIN(usual, sizes->items[i]);
        has_size |= sizes->items[i] == floor->bytes;
    }
    if (floor->bytes == NO_BYTES)
        floor->bytes = usual;
    else if (!has_size)
        return value_refuse(reader->err, value, "%s does not measure %s at %s", floor->check,
                            floor->metric, bytes_label(floor->bytes).text);
    return check_unit(reader, value, floor, kind->unit);
}

static int fit_to_patterns(struct reader *reader, const struct value *value,
                           const struct check *check, struct floor *floor)
{
    struct strings known = { 0 };
    for (size_t i = 0; i < check->pattern_count; i++) {
        const struct pattern_kind *kind = pattern_kind_named(check->patterns[i].name);
        const char *metric = pattern_metric_name(kind, kind->metric, check, reader->arena);
        if (same(metric, floor->metric))
            return fit_to_pattern(reader, value, &check->patterns[i], floor);
        strings_add(&known, reader->arena, metric);
    }
    return value_refuse(reader->err, value, "a floor of %s can be set for %s", check->name,
                        strings_join(&known, ", ", reader->arena));
}

static int read_floor(struct reader *reader, struct value *value, const struct check *check,
                      struct floor *floor)
{
    const char *size = strchr(value->key, ':');
    *floor = (struct floor){
        .check = check->name,
        .variant = check->variants[0].name,
        .metric = arena_strndup(reader->arena, value->key, strcspn(value->key, ":")),
        .bytes = NO_BYTES,
    };
    if (size && bytes_parse(size + 1, &floor->bytes, reader->err) < 0)
        return value_context(reader->err, value);
    if (read_quantity(reader, value, floor) < 0)
        return -1;
    if (check->pattern_count)
        return fit_to_patterns(reader, value, check, floor);
    if (check->metric_count)
        return fit_to_rules(reader, value, check, floor);
    return is_empty(floor->unit) ? value_refuse(reader->err, value, "give its unit too") : 0;
}

static int read_check_floors(struct reader *reader, struct value *value, struct group *group)
{
    const struct config *config = reader->config;
    const struct check *check = config_check(config, value->key);
    if (!check)
        return value_refuse(reader->err, value, "there is no such check; the checks are: %s",
                            config_check_names(config, reader->arena));
    if (!check_runs_on_group(check, group->name))
        return value_refuse(reader->err, value, "this check does not run on %s", group->name);
    if (value->type != VALUE_MAP)
        return value_refuse(reader->err, value, "give metrics, such as {bandwidth: 23GB/s}");
    struct floors *floors = &group->floors;
    for (size_t i = 0; i < value->count; i++)
        if (value->items[i]->type != VALUE_NULL &&
            read_floor(reader, value->items[i], check,
                       arena_push(reader->arena, floors->items, floors->count)) < 0)
            return -1;
    return 0;
}

int read_floors(struct reader *reader, struct value *groups, void *target)
{
    struct config *config = target;
    for (size_t g = 0; g < config->group_count; g++) {
        struct value *checks = value_get(value_get(groups, config->groups[g].name), "expect");
        if (!checks || checks->type == VALUE_NULL)
            continue;
        if (checks->type != VALUE_MAP)
            return value_refuse(reader->err, checks,
                                "give checks, such as {pairs: {bandwidth: 23GB/s}}");
        for (size_t i = 0; i < checks->count; i++)
            if (read_check_floors(reader, checks->items[i], &config->groups[g]) < 0)
                return -1;
    }
    return 0;
}
