/* upkeep.h - work on the stored data as a whole. All of it is for the command line. */
#pragma once
#include "action/actor.h"
#include "import/import.h"
#include "model/upkeep.h"

/* For these two, the actor's store is open as STORE_ANY_FORMAT. */
int upkeep_backup(const struct actor *actor, const char *path, int64_t *size_bytes,
                  struct pl_error *err);
int upkeep_upgrade(const struct actor *actor, bool dry_run, struct upgrade_result *result,
                   struct pl_error *err);

/* Incidents that ended before `since_us` stay as they are, and are not counted. */
int upkeep_rejudge(const struct actor *actor, int64_t since_us, struct rejudge_result *result,
                   struct pl_error *err);

/* With `judges`, the account also has the incidents that the new samples show. */
int upkeep_import(const struct actor *actor, const struct import_options *options, bool judges,
                  struct import_account *account, struct pl_error *err);
