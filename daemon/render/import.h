/* import.h - what `import` answers, as JSON and for people. */
#pragma once
#include "model/import.h"
#include "render/table.h"
#include <jansson.h>

json_t *json_import(const struct import_record *record);
void json_put_import_account(json_t *answer, const struct import_account *account,
                             int64_t retention_us, struct arena *arena);

/* An account, a list under `imports`, or a record under `undone`. */
void print_import(const json_t *answer, struct terminal *terminal);
