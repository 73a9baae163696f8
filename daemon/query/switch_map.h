/* switch_map.h - the switches as they stood at one time, and which of them had been measured. */
#pragma once
#include "model/fabric_view.h"
#include "model/switch_map.h"
#include "query/survey.h"

int switch_map_of(struct survey *survey, const struct fabric_view *view, struct switch_map *map,
                  struct pl_error *err);
