#include "render/run_result.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/json.h"
#include <inttypes.h>

/* ---- To JSON */

static json_t *json_figures(const struct run_figures *figures)
{
    json_t *object = json_object();
    json_put_measure(object, &figures->measure);
    json_put(object, "median", json_measured(figures->median));
    json_put(object, "min", json_measured(figures->min));
    json_put(object, "max", json_measured(figures->max));
    json_put(object, "samples", json_integer(figures->samples));
    json_put(object, "failed", json_integer(figures->failed));
    return object;
}

static json_t *json_failure(const struct run *run)
{
    json_t *object = json_object();
    json_put(object, "job", json_integer(run->job));
    json_put(object, "check", json_text(run->check));
    json_put(object, "stack", json_text(run->stack));
    json_put(object, "variant", json_text(run->variant));
    json_put(object, "nodes", json_text(run->nodes));
    json_put(object, "outcome", json_string(outcome_names[run->outcome]));
    json_put(object, "reason", json_text(run->reason));
    return object;
}

const char *run_result_json(const struct run_result *result, struct arena *arena)
{
    json_t *object = json_object();
    json_t *list = json_put_array(object, "results");
    for (size_t i = 0; i < result->figure_count; i++)
        json_push(list, json_figures(&result->figures[i]));
    list = json_put_array(object, "failures");
    for (size_t i = 0; i < result->failures.count; i++)
        json_push(list, json_failure(&result->failures.items[i]));
    json_put(object, "launches", json_integer(result->launches));
    json_put(object, "failed_launches", json_integer(result->failed_launches));
    json_put(object, "measured", json_string(result->measured));
    list = json_put_array(object, "unmeasured");
    for (size_t i = 0; i < result->unmeasured.count; i++)
        json_push(list, json_pack("{so so}", "nodes", json_text(result->unmeasured.items[i].name),
                                  "reason", json_text(result->unmeasured.items[i].value)));
    list = json_put_array(object, "incidents");
    for (size_t i = 0; i < result->incident_count; i++) {
        const struct incident *incident = &result->incidents[i];
        json_push(list, json_pack("{sI ss ss so}", "id", (json_int_t)incident->id, "state",
                                  incident_state_names[incident->state], "severity",
                                  severity_names[incident->severity], "summary",
                                  json_text(incident->summary)));
    }
    json_put(object, "finding", json_boolean(result->has_finding));
    if (result->trouble)
        json_put(object, "trouble", json_text(result->trouble));
    return json_flatten(object, arena);
}

/* ---- From the database */

static struct run_figures parse_figures(const json_t *object, struct arena *arena)
{
    return (struct run_figures){
        .measure = json_get_measure(object, arena),
        .median = json_get_number(object, "median"),
        .min = json_get_number(object, "min"),
        .max = json_get_number(object, "max"),
        .samples = json_get_integer(object, "samples"),
        .failed = json_get_integer(object, "failed"),
    };
}

static struct run parse_failure(const json_t *object, struct arena *arena)
{
    return (struct run){
        .job = json_get_integer(object, "job"),
        .check = json_copy_text(object, "check", arena),
        .variant = json_copy_text(object, "variant", arena),
        .nodes = json_copy_text(object, "nodes", arena),
        .outcome = json_get_word(object, "outcome", outcome_names),
        .reason = json_copy_text(object, "reason", arena),
    };
}

struct run_result run_result_parse(const char *stored, struct arena *arena)
{
    json_t *object = json_loads(stored, 0, NULL);
    struct run_result result = {
        .launches = json_get_integer(object, "launches"),
        .failed_launches = json_get_integer(object, "failed_launches"),
        .measured = json_copy_text(object, "measured", arena),
        .has_finding = json_get_flag(object, "finding"),
        .trouble = arena_strdup(arena, json_string_value(json_object_get(object, "trouble"))),
    };
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(object, "results"), i, item)
        *arena_push(arena, result.figures, result.figure_count) = parse_figures(item, arena);
    json_array_foreach (json_object_get(object, "failures"), i, item)
        *arena_push(arena, result.failures.items, result.failures.count) =
            parse_failure(item, arena);
    json_array_foreach (json_object_get(object, "unmeasured"), i, item)
        *arena_push(arena, result.unmeasured.items, result.unmeasured.count) =
            (struct setting){ json_copy_text(item, "nodes", arena),
                              json_copy_text(item, "reason", arena) };
    json_array_foreach (json_object_get(object, "incidents"), i, item)
        *arena_push(arena, result.incidents, result.incident_count) = (struct incident){
            .id = json_get_integer(item, "id"),
            .state = json_get_word(item, "state", incident_state_names),
            .summary = json_copy_text(item, "summary", arena),
        };
    json_decref(object);
    return result;
}

/* ---- For people */

static void print_figures(const struct run_result *result, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "CHECK|STACK|VARIANT|METRIC|SIZE>|RAIL|NODES>|"
                                                 "RANKS>|MEDIAN>|MIN>|MAX>|UNIT|SAMPLES>|FAILED>");
    for (size_t i = 0; i < result->figure_count; i++) {
        const struct run_figures *figures = &result->figures[i];
        const struct measure *measure = &figures->measure;
        table_text(table, measure->check);
        table_text(table, same(measure->stack, DEFAULT_NAME) ? "" : measure->stack);
        table_text(table, measure->variant);
        table_text(table, measure->metric);
        table_text(table, measure->bytes == NO_BYTES ? "" : bytes_label(measure->bytes).text);
        table_text(table, measure->rail);
        table_cell(table, TONE_PLAIN, "%.0d", measure->node_count);
        table_cell(table, TONE_PLAIN, "%.0d", measure->ranks);
        table_cell(table, TONE_STRONG, "%s", number_label(figures->median).text);
        table_text(table, number_label(figures->min).text);
        table_text(table, number_label(figures->max).text);
        table_text(table, measure->unit);
        table_cell(table, TONE_PLAIN, "%" PRId64, figures->samples);
        table_cell(table, TONE_BAD, "%.0" PRId64, figures->failed);
    }
    table_print(table);
}

static void print_failures(const struct run_result *result, struct terminal *terminal)
{
    terminal_print(terminal, TONE_BAD, "\n%" PRId64 " of %" PRId64 " launches failed",
                   result->failed_launches, result->launches);
    terminal_print(terminal, TONE_PLAIN, "; `plumbline jobs JOB` shows their output.\n");
    struct table *table = table_create(terminal, "JOB>|CHECK|VARIANT|NODES|OUTCOME|REASON");
    for (size_t i = 0; i < result->failures.count; i++) {
        const struct run *run = &result->failures.items[i];
        table_cell(table, TONE_PLAIN, "%" PRId64, run->job);
        table_text(table, run->check);
        table_text(table, run->variant);
        table_text(table, run->nodes);
        table_cell(table, TONE_BAD, "%s", outcome_names[run->outcome]);
        table_text(table, run->reason);
    }
    table_print(table);
}

void run_result_print(const struct run_result *result, struct terminal *terminal)
{
    if (result->figure_count)
        print_figures(result, terminal);
    if (result->failed_launches)
        print_failures(result, terminal);
    terminal_print(terminal, TONE_PLAIN, "\n");
    if (!is_empty(result->trouble))
        terminal_print(terminal, TONE_BAD, "Nothing was measured: %s\n", result->trouble);
    else if (!is_empty(result->measured))
        terminal_print(terminal, TONE_PLAIN, "Ran on %s.\n", result->measured);
    for (size_t i = 0; i < result->unmeasured.count; i++)
        terminal_print(terminal, TONE_WARNING, "Left out %s: %s\n",
                       result->unmeasured.items[i].name, result->unmeasured.items[i].value);
    for (size_t i = 0; i < result->incident_count; i++) {
        const struct incident *incident = &result->incidents[i];
        bool open = incident->state == INCIDENT_OPEN;
        terminal_print(terminal, open ? TONE_BAD : TONE_WARNING, "%s %" PRId64 ":\n",
                       open ? "Open incident" : "Not yet confirmed, suspect", incident->id);
        terminal_paragraph(terminal, 2, incident->summary);
    }
}
