/* upkeep.h - the answers of `backup`, `upgrade` and `rejudge`. */
#pragma once
#include "model/upkeep.h"
#include "render/json.h"
#include "render/table.h"

void json_put_backup(json_t *object, const char *path, int64_t size_bytes);
void backup_print(const char *path, int64_t size_bytes, struct terminal *terminal);

void json_put_upgrade(json_t *object, const struct upgrade_result *result);
void upgrade_print(const struct upgrade_result *result, struct terminal *terminal);

void json_put_rejudge(json_t *object, const struct rejudge_result *result);
void rejudge_print(const struct rejudge_result *result, struct terminal *terminal);
