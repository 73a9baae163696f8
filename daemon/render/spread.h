/* spread.h - the answers of `curves` and `distribution`. */
#pragma once
#include "model/spread.h"
#include "render/json.h"
#include "render/table.h"

void json_put_curves(json_t *object, const struct spreads *spreads);
void json_put_distribution(json_t *object, const struct spread *spread);
void curves_print(const struct spreads *spreads, struct terminal *terminal);
void distribution_print(const struct spread *spread, struct terminal *terminal);
