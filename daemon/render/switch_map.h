/* switch_map.h - the answer of `switches`. */
#pragma once
#include "model/switch_map.h"
#include "render/json.h"

void json_put_switch_map(json_t *object, const struct switch_map *map);
