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
        json_put(change, "affected_with", json_text(hostlist_compress(&who->affected_with, arena)));
        json_put(change, "affected_without",
                 json_text(hostlist_compress(&who->affected_without, arena)));
        json_put(change, "others_with", json_text(hostlist_compress(&who->others_with, arena)));
        json_put(change, "others_without",
                 json_text(hostlist_compress(&who->others_without, arena)));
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
    struct text text = { 0 };
    text_add_json(&text, object);
    json_decref(object);
    return text_finish(&text, arena);
}

/* ---- For people */

static void print_levels(const json_t *evidence, struct terminal *terminal)
{
    static const char *const levels[][2] = { { "before", "Before" },
                                             { "after", "At fault" },
                                             { "peers", "Peers" } };
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        double value = json_get_number(evidence, levels[i][0]);
        if (isnan(value))
            continue;
        terminal_print(terminal, TONE_DIM, "%-11s", levels[i][1]);
        terminal_print(terminal, TONE_PLAIN, "%s %s\n", number_label(value).text,
                       json_get_text(evidence, "unit"));
    }
}

/* NULL, and no heading, unless the list has more than `least` items. */
static struct table *open_table(struct terminal *terminal, const json_t *list, size_t least,
                                const char *title, const char *headings)
{
    if (json_array_size(list) <= least)
        return NULL;
    terminal_print(terminal, TONE_STRONG, "\n%s\n", title);
    return table_create(terminal, headings);
}

static void print_series(const json_t *series, struct terminal *terminal)
{
    struct table *table =
        open_table(terminal, series, 0, "Its latest sweeps", "WHEN|VALUE>|EXPECTED>|VERDICT");
    size_t i;
    const json_t *sample;
    json_array_foreach (series, i, sample) {
        double value = json_get_number(sample, "value");
        bool bad = json_get_flag(sample, "bad");
        table_text(table, time_local(json_get_time(sample, "time")).text);
        table_text(table, number_label(value).text);
        table_text(table, number_label(json_get_number(sample, "expected")).text);
        table_cell(table, bad ? TONE_BAD : TONE_DIM, "%s",
                   isnan(value) ? "failed"
                   : bad        ? "bad"
                                : "good");
    }
    if (table)
        table_print(table);
}

static void print_measures(const json_t *measures, struct terminal *terminal)
{
    struct table *table =
        open_table(terminal, measures, 1, "Measures that show it", "CHANGE>|MEASURE");
    if (!table)
        return;
    size_t i;
    const json_t *measure;
    json_array_foreach (measures, i, measure) {
        double change = json_get_number(measure, "change");
        table_text(table, isnan(change) ? "fails" : change_label(change).text);
        table_text(table, json_get_title(measure, terminal->arena));
    }
    table_print(table);
}

static void print_hardware(const json_t *hardware, struct terminal *terminal)
{
    static const char *const keys[] = { "node", "fact", "expected", "value" };
    struct table *table = open_table(terminal, hardware, 0, "Hardware", "NODE|WHAT|EXPECTED|FOUND");
    for (size_t i = 0; i < 4 * json_array_size(hardware); i++)
        table_text(table, json_get_text(json_array_get(hardware, i / 4), keys[i % 4]));
    if (table)
        table_print(table);
}

static void print_recipients(const json_t *who, struct terminal *terminal)
{
    static const char *const lists[][2] = { { "affected_with", "affected, with it" },
                                            { "affected_without", "affected, without it" },
                                            { "others_with", "well, with it" },
                                            { "others_without", "well, without it" } };
    if (!json_is_string(json_object_get(who, "affected_with")))
        return;
    terminal_print(terminal, TONE_STRONG, "\nWho got the likeliest cause\n");
    struct table *table = table_create(terminal, "WHO|NODES");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *nodes = json_get_text(who, lists[i][0]);
        table_text(table, lists[i][1]);
        table_text(table, is_empty(nodes) ? "none" : nodes);
    }
    table_print(table);
}

void evidence_print(const json_t *evidence, struct terminal *terminal)
{
    print_levels(evidence, terminal);
    print_series(json_object_get(evidence, "series"), terminal);
    print_measures(json_object_get(evidence, "measures"), terminal);
    print_hardware(json_object_get(evidence, "hardware"), terminal);
    print_recipients(json_array_get(json_object_get(evidence, "changes"), 0), terminal);
}
