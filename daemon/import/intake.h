/* intake.h - the first half of an import: reading its files into a stage, and keeping account of
 * what was read, skipped and assumed. */
#pragma once
#include "import/stage.h"

/* Fills in the account's formats, notes and skipped rows. Wrong rows are logged with their lines,
 * and fail the call unless the options say to skip them. */
int intake_read(struct stage *stage, const struct config *config,
                const struct import_options *options, struct arena *arena,
                struct import_account *account, struct pl_error *err);
