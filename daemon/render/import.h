/* import.h - what `import` answers, as JSON and for people. */
#pragma once
#include "model/import.h"
#include "render/table.h"
#include <jansson.h>

void json_put_imports(json_t *answer, const struct import_record *records, size_t count);
void json_put_import_undone(json_t *answer, const struct import_record *undone, bool dry_run);
void json_put_import_account(json_t *answer, const struct import_account *account,
                             int64_t retention_us, struct arena *arena);

void import_account_print(const struct import_account *account, int64_t retention_us,
                          struct terminal *terminal);
void imports_print(const struct import_record *records, size_t count, struct terminal *terminal);
void import_undone_print(const struct import_record *undone, bool dry_run,
                         struct terminal *terminal);
