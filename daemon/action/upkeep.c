#include "action/upkeep.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/memory.h"
#include "cycle/judge.h"
#include "query/incidents.h"
#include "store/backup.h"
#include "store/incidents.h"
#include "store/upgrade.h"
#include <sys/stat.h>

int upkeep_backup(const struct actor *actor, const char *path, int64_t *size_bytes,
                  struct pl_error *err)
{
    const char *database = path_resolve(actor->config->state_dir, "plumbline.db", actor->arena);
    struct stat status;
    /* A mistyped --state must not replace last night's backup with an empty one. */
    if (stat(database, &status) < 0)
        return pl_fail_errno(err, "cannot back up %s", database);
    identity_use_own_files(true);
    int result = store_backup(actor->store, path, err);
    if (result == 0 && stat(path, &status) < 0)
        result = pl_fail_errno(err, "cannot find %s again", path);
    identity_use_own_files(false);
    *size_bytes = status.st_size;
    return result;
}

int upkeep_upgrade(const struct actor *actor, bool dry_run, struct upgrade_result *result,
                   struct pl_error *err)
{
    struct upgrade_cost cost;
    if (store_upgrade_cost(actor->store, &cost, err) < 0)
        return -1;
    *result = (struct upgrade_result){ actor->config->state_dir, cost.is_due,
                                       cost.is_due && !dry_run, cost.samples, cost.needed_bytes };
    if (!result->is_done)
        return 0;
    struct store *upgraded = store_open(result->state_dir, STORE_WRITE, err);
    if (!upgraded)
        return -1;
    store_close(upgraded);
    return 0;
}

int upkeep_rejudge(const struct actor *actor, int64_t since_us, struct rejudge_result *result,
                   struct pl_error *err)
{
    struct incident *incidents;
    size_t count;
    if (rejudge_stored(actor->store, actor->config, since_us, actor->now_us, err) < 0 ||
        store_judged_incidents(actor->store, since_us, actor->arena, &incidents, &count, err) < 0)
        return -1;
    *result = (struct rejudge_result){ 0 };
    for (size_t i = 0; i < count; i++) {
        result->open += incidents[i].state == INCIDENT_OPEN;
        result->ended += incidents[i].resolved_us >= MAX(since_us, 1) &&
                         incidents[i].state != INCIDENT_DISMISSED;
    }
    return 0;
}

int upkeep_import(const struct actor *actor, const struct import_options *options, bool judges,
                  struct import_account *account, struct pl_error *err)
{
    if (import_files(actor->store, actor->config, options, actor->arena, account, err) < 0)
        return -1;
    if (!judges || options->dry_run)
        return 0;
    struct survey survey = survey_start(actor->store, actor->config, actor->now_us, actor->arena);
    struct incident_search search = { .ended = true,
                                      .suspects = true,
                                      .since_us = account->summary.first_us,
                                      .until_us = account->summary.last_us };
    struct incident_list found;
    if (judge_stored(actor->store, actor->config, clock_unix_us(), err) < 0 ||
        incidents_find(&survey, &search, &found, err) < 0)
        return pl_context(err, "imported, but not judged");
    import_pick_incidents(account, &found);
    return 0;
}
