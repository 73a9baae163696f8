/* A check's `sensitivity` and `contrasts`. */
#include "base/memory.h"
#include "base/units.h"
#include "config/fields.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* "50%" is 0.5 and "2x" is 2. NAN for anything else. `*is_factor` says which it was. */
static double parse_proportion(const struct value *value, struct arena *arena, bool *is_factor)
{
    const char *text = value->type == VALUE_SCALAR ? value->text : "";
    double number;
    *is_factor = ends_with(text, "x") || ends_with(text, "X");
    if (!(*is_factor || ends_with(text, "%")) ||
        !parse_number(arena_strndup(arena, text, strlen(text) - 1), &number) || number <= 0)
        return NAN;
    return *is_factor ? number : number / 100;
}

static int add_sensitivity(struct reader *reader, struct value *value, const char *metric,
                           struct judging *judging)
{
    static const struct {
        const char *word;
        double min_change;
    } words[] = { { "high", 0.02 },    { "normal", DEFAULT_MIN_CHANGE },
                  { "low", 0.25 },     { "gross", 1 },
                  { "off", INFINITY }, { "false", INFINITY } };
    bool is_factor;
    double min_change = parse_proportion(value, reader->arena, &is_factor);
    min_change -= is_factor;
    for (size_t i = 0; i < COUNT_OF(words) && value->type == VALUE_SCALAR; i++)
        if (strcasecmp(value->text, words[i].word) == 0)
            min_change = words[i].min_change;
    if (!(min_change > 0))
        return value_refuse(
            reader->err, value,
            "expected high, normal, low, gross or off, or a change such as 10%% or 3x");
    *arena_push(reader->arena, judging->sensitivities, judging->sensitivity_count) =
        (struct sensitivity){ metric, min_change };
    return 0;
}

int read_sensitivity(struct reader *reader, struct value *value, void *target)
{
    if (value->type != VALUE_MAP)
        return add_sensitivity(reader, value, "", target);
    for (size_t i = 0; i < value->count; i++) {
        struct value *item = value->items[i];
        if (item->type != VALUE_NULL &&
            add_sensitivity(reader, item, same(item->key, "default") ? "" : item->key, target) < 0)
            return -1;
    }
    return 0;
}

static int read_against(struct reader *reader, struct value *value, void *target)
{
    static const char *const names[] = { [AGAINST_VARIANT] = "",
                                         [AGAINST_OTHER_STACKS] = "other-stacks",
                                         [AGAINST_ONE_NODE] = "one-node",
                                         [AGAINST_PORT_RATE] = "port-rate" };
    struct contrast *contrast = target;
    if (read_text(reader, value, &contrast->sibling) < 0)
        return -1;
    contrast->yardstick = (enum contrast_kind)MAX(
        word_index(names, COUNT_OF(names), contrast->sibling), AGAINST_VARIANT);
    return 0;
}

static int read_at_least(struct reader *reader, struct value *value, void *target)
{
    bool is_factor;
    *(double *)target = parse_proportion(value, reader->arena, &is_factor);
    if (isnan(*(double *)target))
        return value_refuse(reader->err, value,
                            "expected a speed beside the yardstick's, such as 2x or 50%%");
    return 0;
}

static int read_toy_below(struct reader *reader, struct value *value, void *target)
{
    int64_t duration_us;
    if (read_duration(reader, value, &duration_us) < 0)
        return -1;
    *(double *)target = (double)duration_us;
    return 0;
}

static int read_commands(struct reader *reader, struct value *value, void *target)
{
    size_t count;
    struct value **items = value_items(&value, &count);
    for (size_t i = 0; i < count; i++) {
        const char *command;
        if (read_text(reader, items[i], &command) < 0)
            return -1;
        strings_add(target, reader->arena, command);
    }
    return 0;
}

static int read_message_path(struct reader *reader, struct value *value, void *target)
{
    static const char *const paths[] = { "shm", "native", "tcp" };
    int index;
    if (read_choice(reader, value, paths, COUNT_OF(paths), &index) < 0)
        return -1;
    *(const char **)target = paths[index];
    return 0;
}

static const struct field contrast_fields[] = {
    WHOLE("enabled", read_nothing),
    WHOLE("against", read_against),
    FIELD(struct contrast, "at_least", at_least, read_at_least),
    FIELD(struct contrast, "variant", variant, read_text),
    FIELD(struct contrast, "metric", metric, read_text),
    FIELD(struct contrast, "min_bytes", min_bytes, read_size),
    FIELD(struct contrast, "max_bytes", max_bytes, read_size),
    FIELD(struct contrast, "path", path, read_message_path),
    FIELD(struct contrast, "toy_below", toy_below_us, read_toy_below),
    FIELD(struct contrast, "severity", severity, read_severity),
    FIELD(struct contrast, "means", means, read_text),
    FIELD(struct contrast, "next", next, read_commands),
    { 0 },
};

/* A variant that is turned off is still named here, and only leaves its contrasts idle. */
static int check_variant(struct reader *reader, struct value *contrast, const char *key,
                         const char *name)
{
    const struct value *variants = value_get(contrast->parent->parent, "variants");
    if (is_empty(name) || value_get(variants, name))
        return 0;
    return value_refuse(
        reader->err, value_get(contrast, key), "this check has no variant \"%.60s\"%s", name,
        same(key, "against") ? "; the other yardsticks are other-stacks, one-node and port-rate"
                             : "");
}

static int read_contrast(struct reader *reader, struct value *value, void *target)
{
    struct contrast *contrast = target;
    *contrast = (struct contrast){ .name = contrast->name,
                                   .variant = "",
                                   .metric = "",
                                   .min_bytes = NO_BYTES,
                                   .max_bytes = NO_BYTES,
                                   .severity = SEVERITY_WARNING,
                                   .means = "" };
    int result = read_switchable(reader, value, contrast_fields, contrast);
    if (result != 0)
        return result;
    if (is_empty(contrast->sibling) || contrast->at_least == 0)
        return value_refuse(reader->err, value, "a contrast needs `against` and `at_least`");
    if (contrast->yardstick == AGAINST_VARIANT &&
        check_variant(reader, value, "against", contrast->sibling) < 0)
        return -1;
    return check_variant(reader, value, "variant", contrast->variant);
}

int read_contrasts(struct reader *reader, struct value *value, void *target)
{
    struct judging *judging = target;
    return read_named(reader, value, read_contrast, sizeof *judging->contrasts, &judging->contrasts,
                      &judging->contrast_count);
}
