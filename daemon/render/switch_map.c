#include "render/switch_map.h"

void json_put_switch_map(json_t *object, const struct switch_map *map)
{
    json_put(object, "since", json_time(map->since_us));
    json_t *switches = json_put_array(object, "switches");
    for (const struct mapped_switch *row = map->switches; row < map->switches + map->switch_count;
         row++)
        json_push(switches,
                  json_pack("{so si sI so sI}", "name", json_text(row->component->name), "level",
                            row->component->level, "nodes", (json_int_t)row->component->nodes.count,
                            "rails", json_strings(&row->rails), "samples",
                            (json_int_t)row->samples));
    json_t *trunks = json_put_array(object, "trunks");
    for (const struct trunk *trunk = map->trunks; trunk < map->trunks + map->trunk_count; trunk++)
        json_push(trunks, json_pack("[III]", (json_int_t)trunk->lower, (json_int_t)trunk->upper,
                                    (json_int_t)trunk->cables));
}
