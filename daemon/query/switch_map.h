/* switch_map.h - the switches as they stood at one time, and which of them had been measured. */
#pragma once
#include "model/switch_map.h"
#include "query/survey.h"

int switch_map_at(struct survey *survey, int64_t time_us, struct switch_map *map,
                  struct pl_error *err);
