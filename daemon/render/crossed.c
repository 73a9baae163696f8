#include "render/crossed.h"

static void put_side(json_t *object, const struct crossed_figures *side)
{
    json_put(object, "count", json_count(side->count));
    json_put(object, "failed", json_count(side->failed));
    json_put(object, "value", json_rounded_value(side->value));
    json_put(object, "distance", json_rounded_distance(side->distance));
    json_t *points = json_put_array(object, "points");
    for (size_t i = 0; i < side->point_count; i++)
        json_push(points, json_pack("[oo]", json_time(side->points[i].time_us),
                                    json_rounded_distance(side->points[i].distance)));
}

void json_put_crossed(json_t *object, const struct crossed *crossed)
{
    static const char *const side_keys[CROSSED_SIDES] = { "crossed", "within", "others" };
    json_put(object, "measure", json_of_measure(crossed->measure));
    json_put(object, "by", json_text(crossed->by));
    json_put(object, "since", json_time(crossed->since_us));
    json_put(object, "counted_since", json_time(crossed->counted_since_us));
    json_put(object, "until", json_time(crossed->until_us));
    for (size_t side = 0; side < CROSSED_SIDES; side++)
        put_side(json_put_object(object, side_keys[side]), &crossed->sides[side]);
    json_put(object, "others_share_nodes", json_boolean(crossed->others_share_nodes));
    json_t *pairs = json_put_array(object, "pairs");
    for (const struct crossed_pair *pair = crossed->pairs;
         pair < crossed->pairs + crossed->pair_count; pair++)
        json_push(pairs, json_pack("{so so so so so so}", "node", json_text(pair->node), "peer",
                                   json_text(pair->peer), "time", json_time(pair->time_us), "value",
                                   json_rounded_value(pair->value), "expected",
                                   json_rounded_value(pair->expected), "distance",
                                   json_rounded_distance(pair->distance)));
}
