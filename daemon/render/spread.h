/* spread.h - the answers of `curves` and `distribution`. */
#pragma once
#include "model/spread.h"
#include "render/json.h"

void json_put_curves(json_t *object, const struct spreads *spreads);
void json_put_distribution(json_t *object, const struct spread *spread);
