/* config.h - the configuration in force, with its secrets hidden. */
#pragma once
#include "model/config.h"
#include "render/json.h"
#include "render/table.h"

void json_put_config(json_t *object, const struct config *config);

/* As YAML that could be loaded again. */
void config_print(const struct config *config, struct terminal *terminal);
