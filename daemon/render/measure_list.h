/* measure_list.h - the answer of `measures`. */
#pragma once
#include "model/measure_list.h"
#include "render/json.h"
#include "render/table.h"

void json_put_measure_list(json_t *object, const struct measure_list *list);
void measure_list_print(const struct measure_list *list, struct terminal *terminal);
