#include "render/evidence.h"

#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/json.h"

#include <math.h>

static void put_value(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        json_put(object, key, json_real(value));
}

static json_t *json_launches(const struct evidence_launches *launches)
{
    return json_pack("{so si si si}", "stack", json_text(launches->stack), "total", launches->total,
                     "slow", launches->slow, "failed", launches->failed);
}

static void put_launches(json_t *object, const struct evidence *evidence)
{
    if (evidence->launches_count == 0)
        return;
    json_t *launches = json_launches(&evidence->launches[0]);
    json_put(object, "launches", launches);
    json_put(launches, "worst", json_measured(evidence->worst_launch));
    json_put(launches, "reason", json_text(evidence->failure));
    json_t *others = json_put_array(launches, "others");
    for (size_t i = 1; i < evidence->launches_count; i++)
        json_push(others, json_launches(&evidence->launches[i]));
}

static void put_lists(json_t *object, const struct evidence *evidence)
{
    json_t *series = json_put_array(object, "series");
    for (const struct job_value *sample = evidence->series;
         sample < evidence->series + evidence->series_count; sample++)
        json_push(series, json_pack("{so so so sb}", "time", json_time(sample->time_us), "value",
                                    json_measured(sample->value), "expected",
                                    json_measured(sample->expected), "bad", sample->bad != 0));
    json_t *measures = json_put_array(object, "measures");
    for (size_t i = 0; i < evidence->measure_count; i++) {
        json_t *measure =
            json_pack("{so so}", "measure", json_id(evidence->measures[i].measure->id), "change",
                      json_measured(evidence->measures[i].change));
        json_put_measure(measure, evidence->measures[i].measure);
        json_push(measures, measure);
    }
    json_t *hardware = json_put_array(object, "hardware");
    for (const struct evidence_hardware *found = evidence->hardware;
         found < evidence->hardware + evidence->hardware_count; found++)
        json_push(hardware, json_pack("{so so so so}", "node", json_text(found->node), "fact",
                                      json_text(found->fact), "value", json_text(found->value),
                                      "expected", json_text(found->expected)));
}

static void put_changes(json_t *object, const struct evidence *evidence,
                        const struct incident *incident, struct arena *arena)
{
    json_t *changes = json_put_array(object, "changes");
    for (size_t i = 0; i < incident->cause_count; i++) {
        const struct evidence_change *who = &evidence->changes[i];
        json_t *change = json_object();
        json_put(change, "affected_with", json_hostlist(&who->affected_with, arena));
        json_put(change, "affected_without", json_hostlist(&who->affected_without, arena));
        json_put(change, "others_with", json_hostlist(&who->others_with, arena));
        json_put(change, "others_without", json_hostlist(&who->others_without, arena));
        json_push(changes, change);
    }
}

char *evidence_json(const struct evidence *evidence, const struct incident *incident,
                    struct arena *arena)
{
    json_t *object = json_object();
    json_put(object, "unit", json_text(incident->measure.unit));
    put_value(object, "before", evidence->before);
    put_value(object, "after", evidence->after);
    put_value(object, "peers", evidence->peers);
    json_put(object, "reruns", json_integer(evidence->reruns));
    put_value(object, "share", evidence->share);
    json_put(object, "group", json_text(evidence->group));
    json_put(object, "twins", json_text(evidence->twins));
    put_lists(object, evidence);
    put_launches(object, evidence);
    put_changes(object, evidence, incident, arena);
    const struct evidence_contrast *contrast = &evidence->contrast;
    if (contrast->name)
        json_put(object, "contrast",
                 json_pack("{so so so so so so}", "name", json_text(contrast->name), "against",
                           json_text(contrast->against), "value", json_measured(evidence->after),
                           "yardstick", json_measured(contrast->yardstick), "ratio",
                           json_measured(contrast->ratio), "at_least",
                           json_measured(contrast->at_least)));
    return json_flatten(object, arena);
}

/* ---- From the database */

static struct strings parse_hostlist(const json_t *object, const char *key, struct arena *arena)
{
    struct strings nodes = { 0 };
    struct pl_error ignored;
    if (*json_get_text(object, key))
        hostlist_expand(json_get_text(object, key), arena, &nodes, &ignored);
    return nodes;
}

static void parse_lists(const json_t *object, struct evidence *evidence, struct arena *arena)
{
    size_t i;
    const json_t *item;
    struct job_value *series = NULL;
    json_array_foreach (json_object_get(object, "series"), i, item)
        *arena_push(arena, series, evidence->series_count) =
            (struct job_value){ .time_us = json_get_time(item, "time"),
                                .value = json_get_number(item, "value"),
                                .expected = json_get_number(item, "expected"),
                                .bad = json_get_flag(item, "bad") };
    evidence->series = series;
    json_array_foreach (json_object_get(object, "measures"), i, item) {
        struct measure *measure = arena_new(arena, struct measure, 1);
        *measure = json_get_measure(item, arena);
        *arena_push(arena, evidence->measures, evidence->measure_count) =
            (struct evidence_measure){ measure, .change = json_get_number(item, "change") };
    }
    json_array_foreach (json_object_get(object, "hardware"), i, item)
        *arena_push(arena, evidence->hardware, evidence->hardware_count) =
            (struct evidence_hardware){ json_copy_text(item, "node", arena),
                                        json_copy_text(item, "fact", arena),
                                        json_copy_text(item, "value", arena),
                                        json_copy_text(item, "expected", arena) };
}

/* Only what is printed. `changes` has the likeliest cause's, and is all empty if there is none. */
static struct evidence evidence_parse(const char *stored, struct arena *arena)
{
    json_t *object = json_loads(stored, 0, NULL);
    const json_t *change = json_array_get(json_object_get(object, "changes"), 0);
    struct evidence evidence = { .before = json_get_number(object, "before"),
                                 .after = json_get_number(object, "after"),
                                 .peers = json_get_number(object, "peers"),
                                 .changes = arena_new(arena, struct evidence_change, 1) };
    *evidence.changes = (struct evidence_change){
        .affected_with = parse_hostlist(change, "affected_with", arena),
        .affected_without = parse_hostlist(change, "affected_without", arena),
        .others_with = parse_hostlist(change, "others_with", arena),
        .others_without = parse_hostlist(change, "others_without", arena)
    };
    parse_lists(object, &evidence, arena);
    json_decref(object);
    return evidence;
}

/* ---- For people */

static void print_level(const char *label, double value, const char *unit,
                        struct terminal *terminal)
{
    if (!isnan(value))
        terminal_field(
            terminal, INCIDENT_LABEL_WIDTH, label,
            arena_printf(terminal->arena, "%s %s", number_label(value).text, unit ? unit : ""));
}

static struct table *open_table(struct terminal *terminal, const char *title, const char *headings)
{
    terminal_print(terminal, TONE_STRONG, "\n%s\n", title);
    return table_create(terminal, headings);
}

static void print_series(const struct evidence *evidence, struct terminal *terminal)
{
    struct table *table =
        open_table(terminal, "Its latest jobs", "WHEN|VALUE>|EXPECTED>|SHOWS THIS FAULT");
    for (size_t i = 0; i < evidence->series_count; i++) {
        const struct job_value *job = &evidence->series[i];
        const char *shows = job->bad ? "yes" : "no, or another hides it";
        table_text(table, time_local(job->time_us).text);
        table_text(table, isnan(job->value) ? "failed" : number_label(job->value).text);
        table_text(table, number_label(job->expected).text);
        table_cell(table, job->bad ? TONE_BAD : TONE_DIM, "%s", shows);
    }
    table_print(table);
}

static void print_measures(const struct evidence *evidence, struct terminal *terminal)
{
    struct table *table = open_table(terminal, "Measures that show it", "CHANGE>|MEASURE");
    for (size_t i = 0; i < evidence->measure_count; i++) {
        double change = evidence->measures[i].change;
        table_text(table, isnan(change) ? "fails" : change_label(change).text);
        table_text(table, measure_title(evidence->measures[i].measure, terminal->arena));
    }
    table_print(table);
}

static void print_hardware(const struct evidence *evidence, struct terminal *terminal)
{
    struct table *table = open_table(terminal, "Hardware", "WHERE|WHAT|EXPECTED|FOUND");
    for (size_t i = 0; i < evidence->hardware_count; i++) {
        const struct evidence_hardware *found = &evidence->hardware[i];
        table_text(table, found->node);
        table_text(table, same(found->fact, found->node) ? "" : found->fact);
        table_text(table, found->expected);
        table_text(table, found->value);
    }
    table_print(table);
}

static void add_recipients(struct table *table, const char *who, const struct strings *nodes,
                           struct arena *arena)
{
    table_text(table, who);
    table_text(table, nodes->count ? hostlist_compress(nodes, arena) : "none");
}

static void print_recipients(const struct evidence_change *change, struct terminal *terminal)
{
    struct table *table = open_table(terminal, "Who got the likeliest cause", "WHO|NODES");
    add_recipients(table, "affected, with it", &change->affected_with, terminal->arena);
    add_recipients(table, "affected, without it", &change->affected_without, terminal->arena);
    add_recipients(table, "well, with it", &change->others_with, terminal->arena);
    add_recipients(table, "well, without it", &change->others_without, terminal->arena);
    table_print(table);
}

void evidence_print(const struct incident *incident, struct terminal *terminal)
{
    struct evidence evidence = evidence_parse(incident->evidence, terminal->arena);
    print_level("Before", evidence.before, incident->measure.unit, terminal);
    print_level("At fault", evidence.after, incident->measure.unit, terminal);
    print_level("Peers", evidence.peers, incident->measure.unit, terminal);
    if (evidence.series_count > 0)
        print_series(&evidence, terminal);
    if (evidence.measure_count > 1)
        print_measures(&evidence, terminal);
    if (evidence.hardware_count > 0)
        print_hardware(&evidence, terminal);
    if (evidence.changes->affected_with.count > 0)
        print_recipients(evidence.changes, terminal);
}
