#include "base/clock.h"
#include "base/map.h"
#include "render/standing.h"

/* Names that are listed once, and referred to by index. */
struct legend {
    struct map *indices;
    json_t *names;
};

static json_t *legend_index(struct legend *legend, const char *name)
{
    size_t *index = map_slot_name(legend->indices, name);
    if (map_count(legend->indices) > json_array_size(legend->names)) {
        *index = json_array_size(legend->names);
        json_push(legend->names, *name ? json_text(name) : json_string(""));
    }
    return json_count(*index);
}

static void put_places(json_t *object, const struct node_map *map)
{
    struct legend groups = { map_create(sizeof(size_t)), json_put_array(object, "groups") };
    struct legend switches = { map_create(sizeof(size_t)), json_put_array(object, "switches") };
    json_t *names = json_put_array(object, "names"), *group = json_put_array(object, "group");
    json_t *switch_index = json_put_array(object, "switch");
    for (size_t i = 0; i < map->shown_count; i++) {
        json_push(names, json_text(map->shown[i]->name));
        json_push(group, legend_index(&groups, map->shown[i]->group));
        json_push(switch_index, legend_index(&switches, map->shown[i]->switch_name));
    }
    map_destroy(groups.indices);
    map_destroy(switches.indices);
}

void json_put_node_map(json_t *object, const struct node_map *map)
{
    json_put(object, "measure", json_of_measure(map->measure));
    json_put(object, "time", json_time(map->time_us));
    put_places(object, map);
    json_t *value = json_put_array(object, "value"), *distance = json_put_array(object, "distance");
    json_t *age_s = json_put_array(object, "age_s"), *failed = json_put_array(object, "failed");
    json_t *incident = json_put_array(object, "incident");
    json_t *at_times = json_put_array(object, "at_times");
    for (size_t i = 0; i < map->shown_count; i++) {
        const struct node_standing *own = &map->standings[map->shown[i] - map->cluster->nodes];
        json_push(value, json_rounded_value(own->value));
        json_push(distance, json_rounded_distance(own->distance));
        json_push(age_s, own->samples ? json_integer((map->time_us - own->last_us) / SECOND_US)
                                      : json_null());
        json_push(failed, json_integer(own->failed));
        json_push(at_times, json_integer(own->at_times));
        json_push(incident, json_id(own->incident));
    }
}

void json_put_matrix(json_t *object, const struct pair_matrix *matrix)
{
    static const char *const grain_names[] = { "node", "switch", "block" };
    json_put(object, "measure", json_of_measure(matrix->measure));
    json_put(object, "since", json_time(matrix->since_us));
    json_put(object, "time", json_time(matrix->time_us));
    json_put(object, "by", json_text(grain_names[matrix->grain]));
    json_t *names = json_put_array(object, "names"), *switches = json_put_array(object, "switches");
    for (size_t i = 0; i < matrix->line_count; i++) {
        json_push(names, json_text(matrix->lines[i].name));
        json_push(switches, json_text(matrix->lines[i].switch_name));
    }
    json_t *cells = json_put_array(object, "cells"), *samples = json_put_array(object, "samples");
    json_t *incidents = json_put_array(object, "incidents");
    for (const struct matrix_cell *cell = matrix->cells; cell < matrix->cells + matrix->cell_count;
         cell++) {
        json_push(cells,
                  json_pack("[iioo]", cell->row, cell->column, json_rounded_value(cell->value),
                            json_rounded_distance(cell->distance)));
        json_push(samples, json_count(cell->samples));
        json_t *met = json_array();
        for (size_t i = 0; i < cell->incident_count; i++)
            json_push(met, json_integer(cell->incidents[i]));
        json_push(incidents, met);
    }
}

static json_t *json_standing(const struct measure_standing *row)
{
    const struct node_standing *standing = &row->standing;
    json_t *object = json_of_measure(row->measure);
    json_put(object, "value", json_measured(standing->value));
    json_put(object, "peers", json_measured(standing->expected));
    json_put(object, "distance", json_rounded_distance(standing->distance));
    json_put(object, "samples", json_count(standing->samples));
    json_put(object, "last", json_time(standing->last_us));
    json_put(object, "failed", json_boolean(standing->failed));
    json_put(object, "at_times", json_boolean(standing->at_times));
    json_put(object, "incident", json_id(standing->incident));
    return object;
}

static json_t *json_fact(const struct compared_fact *row)
{
    json_t *object = json_object();
    json_put(object, "fact", json_text(row->fact.name));
    json_put(object, "stack", json_text(row->fact.stack));
    json_put(object, "check", json_text(row->fact.check));
    json_put(object, "variant", json_text(row->fact.variant));
    json_put(object, "value", json_text(row->fact.value));
    json_put(object, "since", json_time(row->fact.time_us));
    json_put(object, "usual", json_text(row->usual));
    json_put(object, "share", json_measured(row->share));
    return object;
}

void json_put_portrait(json_t *object, const struct node_portrait *portrait)
{
    json_put(object, "name", json_text(portrait->node->name));
    json_put(object, "group", json_text(portrait->node->group));
    json_put(object, "switch", json_text(portrait->node->switch_name));
    json_t *measures = json_put_array(object, "measures");
    for (size_t i = 0; i < portrait->measure_count; i++)
        json_push(measures, json_standing(&portrait->measures[i]));
    json_t *facts = json_put_array(object, "facts"), *counters = json_put_array(object, "counters");
    for (size_t i = 0; i < portrait->fact_count; i++)
        json_push(facts, json_fact(&portrait->facts[i]));
    for (const struct counter *counter = portrait->counters;
         counter < portrait->counters + portrait->counter_count; counter++)
        json_push(counters,
                  json_pack("{so sI so}", "name", json_text(counter->name), "delta",
                            (json_int_t)counter->delta, "time", json_time(counter->time_us)));
}
