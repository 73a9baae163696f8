/* checks.c - the section `checks`. */
#include "base/memory.h"
#include "base/units.h"
#include "config/fields.h"
#include "model/pattern.h"
#include <regex.h>
#include <string.h>

enum { MAX_SIZES = 64, MAX_REGEX_LENGTH = 1000 };

/* One size, or a doubling range such as 1..4MiB. */
static int add_size(const char *word, struct sizes *sizes, struct arena *arena,
                    struct pl_error *err)
{
    /* YAML reads [100,000] as two numbers. */
    if (word[0] == '0' && strspn(word, DIGITS) > 1)
        return pl_refuse(
            err, "\"%.60s\" looks like part of a number; write sizes without a thousands separator",
            word);
    const char *dots = strstr(word, "..");
    int64_t low, high;
    if (bytes_parse(dots ? arena_strndup(arena, word, (size_t)(dots - word)) : word, &low, err) <
            0 ||
        bytes_parse(dots ? dots + 2 : word, &high, err) < 0)
        return -1;
    if (high < low)
        return pl_refuse(err, "the range %.60s runs backwards", word);
    for (int64_t size = low; size <= high; size = MAX(2 * size, 1))
        *arena_push(arena, sizes->items, sizes->count) = size;
    return 0;
}

static int add_sizes(struct reader *reader, const struct value *value, const struct strings *words,
                     struct sizes *sizes)
{
    *sizes = (struct sizes){ 0 };
    for (size_t i = 0; i < words->count && sizes->count <= MAX_SIZES; i++)
        if (add_size(words->items[i], sizes, reader->arena, reader->err) < 0)
            return value_context(reader->err, value);
    if (sizes->count == 0 || sizes->count > MAX_SIZES)
        return value_refuse(reader->err, value, "give from 1 to %d sizes", MAX_SIZES);
    return 0;
}

static int read_pattern(struct reader *reader, const struct value *value, const char *word,
                        struct check *check)
{
    struct pattern *pattern = arena_push(reader->arena, check->patterns, check->pattern_count);
    const char *colon = strchrnul(word, ':');
    pattern->name = arena_strndup(reader->arena, word, (size_t)(colon - word));

    const struct pattern_kind *kind = pattern_kind_named(pattern->name);
    if (!kind) {
        struct strings names = pattern_names(reader->arena);
        return value_refuse(reader->err, value, "\"%.60s\" is not one of %s", pattern->name,
                            strings_join(&names, ", ", reader->arena));
    }
    if (check->pattern_count == 1)
        check->layout = pattern_layout(kind);
    struct strings sizes = strings_split(colon, ":,", reader->arena);
    return *colon ? add_sizes(reader, value, &sizes, &pattern->sizes) : 0;
}

static int read_patterns(struct reader *reader, struct value *value, void *check)
{
    struct strings words;
    if (read_words(reader, value, &words) < 0)
        return -1;
    for (size_t i = 0; i < words.count; i++)
        if (read_pattern(reader, value, words.items[i], check) < 0)
            return -1;
    return 0;
}

/* A pattern's own sizes come first, unless the pattern is built in and these are the site's. */
static int read_sizes(struct reader *reader, struct value *value, void *target)
{
    struct check *check = target;
    struct strings words;
    struct sizes sizes;
    if (value->type == VALUE_SCALAR)
        words = strings_split(value->text, ",", reader->arena);
    else if (read_words(reader, value, &words) < 0)
        return -1;
    if (add_sizes(reader, value, &words, &sizes) < 0)
        return -1;
    const struct value *patterns = value_get(value->parent, "pattern");
    bool overrides =
        patterns && patterns->file != value->file && value->file == value->parent->file;
    for (size_t i = 0; i < check->pattern_count; i++)
        if (overrides || check->patterns[i].sizes.count == 0)
            check->patterns[i].sizes = sizes;
    return 0;
}

static int read_probe_word(struct reader *reader, struct value *value, const char **text)
{
    static const char *const transports[] = { "mpi", "ofi" };
    static const char *const levels[] = { "single", "funneled", "serialized", "multiple" };
    bool is_level = same(value->key, "thread_level");
    if (!is_level && !same(value->key, "transport"))
        return read_text(reader, value, text);
    const char *const *choices = is_level ? levels : transports;
    int index;
    if (read_choice(reader, value, choices, is_level ? COUNT_OF(levels) : COUNT_OF(transports),
                    &index) < 0)
        return -1;
    *text = choices[index];
    return 0;
}

/* `threads: 8` is the probe's --threads 8. */
static int read_probe_option(struct reader *reader, struct value *value, void *args)
{
    const char *text;
    int count;
    bool is_count = same(value->key, "threads") || same(value->key, "window");
    if (read_probe_word(reader, value, &text) < 0 ||
        (is_count && read_count(reader, value, &count) < 0))
        return -1;
    char *option = arena_printf(reader->arena, "--%s", value->key),
         *underscore = strchr(option, '_');
    if (underscore)
        *underscore = '-';
    strings_add(args, reader->arena, option);
    strings_add(args, reader->arena, text);
    return 0;
}

#define PROBE_OPTIONS(type)                                                                 \
    FIELD(type, "args", args, read_words), FIELD(type, "threads", args, read_probe_option), \
        FIELD(type, "window", args, read_probe_option),                                     \
        FIELD(type, "transport", args, read_probe_option),                                  \
        FIELD(type, "provider", args, read_probe_option),                                   \
        FIELD(type, "thread_level", args, read_probe_option)

static const struct field variant_fields[] = {
    WHOLE("enabled", read_nothing),
    FIELD(struct variant, "env", env, read_env),
    FIELD(struct variant, "features", features, read_names),
    PROBE_OPTIONS(struct variant),
    { 0 },
};

static int read_variant(struct reader *reader, struct value *value, void *target)
{
    return read_switchable(reader, value, variant_fields, target);
}

static int read_variants(struct reader *reader, struct value *value, void *target)
{
    struct check *check = target;
    return read_named(reader, value, read_variant, sizeof *check->variants, &check->variants,
                      &check->variant_count);
}

/* Past the bracket expression that starts here, in which a ] may come first. */
static const char *skip_brackets(const char *at)
{
    at += 1 + (at[1] == '^');
    const char *end = *at ? strchr(at + 1, ']') : NULL;
    return end ? end + 1 : at;
}

static bool has_lazy_repeat(const char *pattern)
{
    for (const char *at = pattern; *at && at[1];) {
        if (strchr("*+?}", *at) && at[1] == '?')
            return true;
        at = *at == '[' ? skip_brackets(at) : at + 1 + (*at == '\\');
    }
    return false;
}

static int read_regex(struct reader *reader, struct value *value, void *target)
{
    if (read_text(reader, value, target) < 0)
        return -1;
    if (strlen(value->text) > MAX_REGEX_LENGTH)
        return value_refuse(reader->err, value, "a regular expression has at most %d characters",
                            MAX_REGEX_LENGTH);
    /* POSIX would take these silently, as something else. */
    if (strstr(value->text, "\\d") || strstr(value->text, "(?"))
        return value_refuse(reader->err, value,
                            "this is a POSIX extended regular expression, which has no \\d or "
                            "(?...); write [0-9] and plain groups");
    if (has_lazy_repeat(value->text))
        return value_refuse(reader->err, value,
                            "this is a POSIX extended regular expression, in which *? and +? take "
                            "all that they can; write [^0-9]* to reach a number");
    regex_t regex;
    int code = regcomp(&regex, value->text, REG_EXTENDED);
    if (code) {
        char problem[128];
        regerror(code, &regex, problem, sizeof problem);
        return value_refuse(reader->err, value, "this is not a regular expression: %s", problem);
    }
    size_t groups = regex.re_nsub;
    regfree(&regex);
    return groups ? 0 : value_refuse(reader->err, value, "put the part to keep in parentheses");
}

static int read_better(struct reader *reader, struct value *value, void *target)
{
    return read_choice(reader, value, better_names, COUNT_OF(better_names), target);
}

static const struct field metric_fields[] = {
    FIELD(struct metric_rule, "match", match, read_regex),
    FIELD(struct metric_rule, "unit", unit, read_text),
    FIELD(struct metric_rule, "better", better, read_better),
    { 0 },
};

static int read_metric(struct reader *reader, struct value *value, void *target)
{
    struct metric_rule *rule = target;
    rule->unit = "";
    if (read_fields(reader, value, metric_fields, rule) < 0)
        return -1;
    if (!rule->match)
        return value_refuse(reader->err, value, "a metric needs `match`");
    if (unit_check(rule->unit, reader->err) < 0)
        return value_context(reader->err, value_get(value, "unit"));
    const struct value *better = value_get(value, "better");
    if (!better || better->type == VALUE_NULL) {
        rule->better =
            better_guess(rule->name, rule->unit) == BETTER_HIGHER ? BETTER_HIGHER : BETTER_LOWER;
        value_set(value, "better", better_names[rule->better], reader->arena);
    }
    return 0;
}

static int read_metrics(struct reader *reader, struct value *value, void *target)
{
    struct check *check = target;
    return read_named(reader, value, read_metric, sizeof *check->metrics, &check->metrics,
                      &check->metric_count);
}

static int read_fact(struct reader *reader, struct value *value, void *target)
{
    return read_regex(reader, value, &((struct setting *)target)->value);
}

static int read_facts(struct reader *reader, struct value *value, void *target)
{
    struct settings *facts = target;
    return read_named(reader, value, read_fact, sizeof *facts->items, &facts->items, &facts->count);
}

static int read_scope(struct reader *reader, struct value *value, void *target)
{
    static const char *const names[] = { [CHECK_OF_NODES] = "nodes", [CHECK_OF_STACKS] = "stacks" };
    return read_choice(reader, value, names, COUNT_OF(names), target);
}

static int read_layout(struct reader *reader, struct value *value, void *target)
{
    static const char *const names[] = {
        [LAYOUT_EACH] = "each",
        [LAYOUT_PAIRS] = "pairs",
        [LAYOUT_TOGETHER] = "together",
        [LAYOUT_SCALING] = "scaling",
    };
    return read_choice(reader, value, names, COUNT_OF(names), target);
}

static int read_every(struct reader *reader, struct value *value, void *target)
{
    if (read_duration(reader, value, target) < 0)
        return -1;
    return *(int64_t *)target >= SECOND_US ? 0
                                           : value_refuse(reader->err, value, "the shortest is 1s");
}

static int read_ranks_per_node(struct reader *reader, struct value *value, void *target)
{
    *(int *)target = 0;
    return same(value->text, "all") ? 0 : read_count(reader, value, target);
}

static int read_stack_names(struct reader *reader, struct value *value, void *target)
{
    struct strings *names = target;
    if (read_names(reader, value, names) < 0)
        return -1;
    for (size_t i = 0; i < names->count; i++)
        if (!config_stack(reader->config, names->items[i]))
            return value_refuse(reader->err, value, "there is no \"%.60s\" under `stacks`",
                                names->items[i]);
    return 0;
}

static const struct field check_fields[] = {
    WHOLE("enabled", read_nothing),
    WHOLE("pattern", read_patterns),
    WHOLE("sizes", read_sizes),
    PROBE_OPTIONS(struct check),
    FIELD(struct check, "command", command, read_text),
    WHOLE("metrics", read_metrics),
    FIELD(struct check, "facts", facts, read_facts),
    FIELD(struct check, "scope", scope, read_scope),
    FIELD(struct check, "layout", layout, read_layout),
    FIELD(struct check, "loads_uplinks", loads_uplinks, read_flag),
    FIELD(struct check, "every", every_us, read_every),
    FIELD(struct check, "timeout", timeout_us, read_duration),
    FIELD(struct check, "launches", launches, read_count),
    FIELD(struct check, "node_count", node_count, read_count),
    FIELD(struct check, "ranks_per_node", ranks_per_node, read_ranks_per_node),
    FIELD(struct check, "rounds", rounds, read_count),
    FIELD(struct check, "stacks", stacks, read_stack_names),
    FIELD(struct check, "groups", groups, read_names),
    WHOLE("variants", read_variants),
    FIELD(struct check, "sensitivity", judging, read_sensitivity),
    FIELD(struct check, "contrasts", judging, read_contrasts),
    { 0 },
};

static int read_check(struct reader *reader, struct value *value, void *target)
{
    struct check *check = target;
    check->layout = LAYOUT_TOGETHER;
    check->node_count = 2;
    check->ranks_per_node = 1;
    check->rounds = 3;
    int result = read_switchable(reader, value, check_fields, check);
    if (result != 0)
        return result;

    if (is_empty(check->command) == (check->pattern_count == 0))
        return value_refuse(
            reader->err, value,
            check->command ? "a check has a `pattern` or a `command`, not both"
                           : "this is no built-in check, so it needs a `pattern` or a `command`");
    if (!check->command && (check->metric_count || check->facts.count))
        return value_refuse(reader->err, value, "`metrics` and `facts` go with a `command`");
    if (check->loads_uplinks &&
        (check->command || check->scope != CHECK_OF_STACKS || check->layout != LAYOUT_PAIRS))
        return value_refuse(
            reader->err, value,
            "`loads_uplinks` needs a `pattern`, `scope: stacks` and `layout: pairs`");
    if (vet_check(reader, value, check) < 0)
        return -1;
    if (check->layout == LAYOUT_EACH && !value_get(value, "ranks_per_node"))
        check->ranks_per_node = 0;
    if (check->variant_count == 0) {
        check->variants = arena_new(reader->arena, struct variant, 1);
        check->variants[check->variant_count++].name = "";
    }
    return 0;
}

int read_checks(struct reader *reader, struct value *value, void *target)
{
    struct config *config = target;
    return read_named(reader, value, read_check, sizeof *config->checks, &config->checks,
                      &config->check_count);
}
