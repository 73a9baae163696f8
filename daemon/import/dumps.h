/* dumps.h - compares a dump of the fabric with what is known, and stores what changed. */
#pragma once
#include "model/config.h"
#include "model/import.h"
#include "store/store.h"
#include <stdio.h>

/* Reads a dump, and gives it the names of the configured map. Fails as dump_read does. */
int dump_load(FILE *file, const struct config *config, struct arena *arena, struct dump *dump,
              struct pl_error *err);

/* Puts an import's dumps in their order, and refuses them if none could be stored. */
int dumps_prepare(struct store *store, struct dump_accounts dumps, struct arena *arena,
                  struct pl_error *err);

/* These open their own transactions. `import` is 0 for the daemon's own collection. A dump that is
 * older than the latest of its kind is not taken in. */
int dump_store(struct store *store, const struct config *config, const struct dump *dump,
               int64_t import, struct dump_account *account, struct pl_error *err);
int dumps_store(struct store *store, const struct config *config, struct dump_accounts dumps,
                int64_t import, bool has_new_facts, struct pl_error *err);
/* Matches adapters with the nodes and facts that have become known. */
int dumps_match(struct store *store, const struct config *config, struct pl_error *err);
/* From now on, no routes are known. */
int dumps_forget_routes(struct store *store, const struct config *config, int64_t now_us,
                        struct pl_error *err);
/* See store_dumps_remove. */
int dumps_undo(struct store *store, const struct config *config, int64_t import, bool dry_run,
               struct pl_error *err);
