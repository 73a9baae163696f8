#include "render/verify_result.h"
#include "render/json.h"

/* ---- JSON */

static json_t *json_reasons(const struct settings *reasons, const char *subject_key)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < reasons->count; i++)
        json_push(lines, json_pack("{so so}", subject_key, json_text(reasons->items[i].name),
                                   "reason", json_text(reasons->items[i].value)));
    return lines;
}

const char *verify_result_json(const struct verify_result *result, struct arena *arena)
{
    json_t *object = json_object();
    json_put(object, "pass", json_string(result->pass.nodes));
    json_put(object, "fail", json_string(result->fail.nodes));
    json_put(object, "untested", json_string(result->untested.nodes));
    json_put(object, "missed_rollout", json_string(result->missed_rollout.nodes));
    json_put(object, "fail_reasons", json_reasons(&result->fail.reasons, "nodes"));
    json_put(object, "untested_reasons", json_reasons(&result->untested.reasons, "nodes"));
    json_put(object, "missed_rollout_reasons",
             json_reasons(&result->missed_rollout.reasons, "nodes"));
    json_put(object, "switch_reasons", json_reasons(&result->switches, "switch"));
    json_put(object, "counts",
             json_pack("{sI sI sI}", "pass", (json_int_t)result->pass.count, "fail",
                       (json_int_t)result->fail.count, "untested",
                       (json_int_t)result->untested.count));
    json_put(object, "checks_run", json_strings(&result->checks));
    json_put(object, "checks_left_out", json_reasons(&result->left_out, "checks"));
    json_put(object, "resumed", json_string(result->resumed));
    json_put(object, "still_drained", json_string(result->still_drained));
    json_put(object, "against", json_time(result->against_us));
    json_put(object, "finding", json_boolean(!verify_result_is_clean(result)));
    if (result->trouble)
        json_put(object, "trouble", json_text(result->trouble));
    return json_flatten(object, arena);
}

static struct settings parse_reasons(const json_t *lines, const char *subject_key,
                                     struct arena *arena)
{
    struct settings reasons = { 0 };
    size_t index;
    const json_t *line;
    json_array_foreach (lines, index, line)
        *arena_push(arena, reasons.items, reasons.count) =
            (struct setting){ json_copy_text(line, subject_key, arena),
                              json_copy_text(line, "reason", arena) };
    return reasons;
}

static struct verdict_list parse_list(const json_t *object, const char *key, struct arena *arena)
{
    const json_t *lines = json_object_get(object, arena_printf(arena, "%s_reasons", key));
    return (struct verdict_list){
        .nodes = json_copy_text(object, key, arena),
        .count = (size_t)json_get_integer(json_object_get(object, "counts"), key),
        .reasons = parse_reasons(lines, "nodes", arena),
    };
}

struct verify_result verify_result_parse(const char *stored, struct arena *arena)
{
    json_t *object = stored ? json_loads(stored, 0, NULL) : NULL;
    struct verify_result result = {
        .pass = parse_list(object, "pass", arena),
        .fail = parse_list(object, "fail", arena),
        .untested = parse_list(object, "untested", arena),
        .missed_rollout = parse_list(object, "missed_rollout", arena),
        .switches = parse_reasons(json_object_get(object, "switch_reasons"), "switch", arena),
        .checks = json_get_strings(object, "checks_run", arena),
        .left_out = parse_reasons(json_object_get(object, "checks_left_out"), "checks", arena),
        .resumed = json_copy_text(object, "resumed", arena),
        .still_drained = json_copy_text(object, "still_drained", arena),
        .against_us = json_get_time(object, "against"),
        .trouble = arena_strdup(arena, json_string_value(json_object_get(object, "trouble"))),
    };
    json_decref(object);
    return result;
}

/* ---- Text */

static void print_reasons(const struct settings *reasons, struct terminal *terminal)
{
    for (size_t i = 0; i < reasons->count; i++)
        terminal_paragraph(terminal, 2,
                           arena_printf(terminal->arena, "%s: %s", reasons->items[i].name,
                                        reasons->items[i].value));
}

static void print_list(const struct verdict_list *list, const char *heading, enum tone tone,
                       struct terminal *terminal)
{
    bool has_nodes = !is_empty(list->nodes);
    terminal_print(terminal, has_nodes ? tone : TONE_DIM, "%-9s %s\n", heading,
                   has_nodes ? list->nodes : "-");
    print_reasons(&list->reasons, terminal);
}

static void print_checks(const struct verify_result *result, struct terminal *terminal)
{
    if (result->checks.count)
        terminal_print(terminal, TONE_PLAIN, "checks:   %s\n",
                       strings_join(&result->checks, ", ", terminal->arena));
    if (result->left_out.count)
        terminal_print(terminal, TONE_PLAIN, "left out:\n");
    print_reasons(&result->left_out, terminal);
}

void verify_result_print(const struct verify_result *result, size_t job_count,
                         struct terminal *terminal)
{
    print_list(&result->pass, "pass:", TONE_GOOD, terminal);
    print_list(&result->fail, "fail:", TONE_BAD, terminal);
    print_list(&result->untested, "untested:", TONE_WARNING, terminal);
    if (result->switches.count)
        terminal_print(terminal, TONE_BAD, "switches at fault:\n");
    print_reasons(&result->switches, terminal);
    if (!is_empty(result->missed_rollout.nodes))
        print_list(&result->missed_rollout, "missed the roll-out:", TONE_WARNING, terminal);
    print_checks(result, terminal);

    size_t all = result->pass.count + result->fail.count + result->untested.count;
    terminal_print(terminal, verify_result_is_clean(result) ? TONE_GOOD : TONE_BAD,
                   "\n%zu of %zu node%s passed, after %zu job%s.\n", result->pass.count, all,
                   plural(all), job_count, plural(job_count));
    if (!is_empty(result->resumed))
        terminal_print(terminal, TONE_GOOD, "Back in service: %s\n", result->resumed);
    if (!is_empty(result->still_drained))
        terminal_print(terminal, TONE_WARNING, "Still drained: %s\n", result->still_drained);
}
