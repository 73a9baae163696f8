/* crossed.h - the answer of `crossed`. */
#pragma once
#include "model/crossed.h"
#include "render/json.h"

void json_put_crossed(json_t *object, const struct crossed *crossed);
