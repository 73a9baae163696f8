#include "import/import.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "import/dumps.h"
#include "import/intake.h"
#include "render/table.h"
#include <inttypes.h>
#include <unistd.h>

enum { SAMPLES_WORTH_PROGRESS = 100000, MAX_SOURCES_KEPT = 8 };

struct storing {
    struct progress progress;
    int64_t total;
};

static int wait_for_lock(const struct config *config, int *lock, struct pl_error *err)
{
    int64_t started_mono_us = clock_mono_us();
    for (bool told = false;; clock_sleep(50 * MILLISECOND_US)) {
        int taken = store_try_lock(config->state_dir, IMPORT_LOCK, lock, err);
        if (taken)
            return taken < 0 ? -1 : 0;
        int64_t waited_us = clock_mono_us() - started_mono_us;
        if (waited_us > HOUR_US)
            return pl_fail(err, "another import has been running for an hour; try again later");
        if (waited_us > 2 * SECOND_US && !told)
            log_warning("waiting for another import to end");
        told = waited_us > 2 * SECOND_US;
    }
}

static void show_storing(void *context, int64_t done)
{
    struct storing *storing = context;
    if (storing->total >= SAMPLES_WORTH_PROGRESS)
        progress_show(&storing->progress, "%" PRId64 "%% of %" PRId64 " samples done",
                      100 * done / storing->total, storing->total);
}

static const char *describe_sources(struct strings paths, struct arena *arena)
{
    struct text text = { 0 };
    for (size_t i = 0; i < MIN(paths.count, MAX_SOURCES_KEPT); i++)
        text_printf(&text, "%s%s", i ? ", " : "",
                    same(paths.items[i], "-") ? "standard input"
                                              : path_resolve(NULL, paths.items[i], arena));
    if (paths.count > MAX_SOURCES_KEPT)
        text_printf(&text, " and %zu more", paths.count - MAX_SOURCES_KEPT);
    return text_finish(&text, arena);
}

static int store_staged(struct stage *stage, struct import_account *account, struct pl_error *err)
{
    struct storing storing = { .total = stage_summary(stage)->samples };
    int result = stage_store(stage, &account->record, account->dumps, account->dry_run,
                             show_storing, &storing, err);
    progress_end(&storing.progress);
    account->summary = *stage_summary(stage);
    return result < 0 ? pl_context(err, "the import stopped, and can be run again") : 0;
}

int import_files(struct store *store, const struct config *config,
                 const struct import_options *options, struct arena *arena,
                 struct import_account *account, struct pl_error *err)
{
    *account = (struct import_account){
        .record = { .time_us = options->now_us,
                    .who = options->who,
                    .source = describe_sources(options->paths, arena) },
        .dry_run = options->dry_run,
    };
    struct stage *stage = stage_create(store, config, options, arena, err);
    int lock = -1, result = -1;
    if (!stage || intake_read(stage, config, options, arena, account, err) < 0 ||
        dumps_prepare(store, account->dumps, arena, err) < 0 ||
        wait_for_lock(config, &lock, err) < 0)
        goto out;
    result = store_staged(stage, account, err);
out:
    if (lock >= 0)
        close(lock);
    stage_destroy(stage);
    return result;
}

void import_pick_incidents(struct import_account *account, struct incident_list *of_period)
{
    account->incidents = of_period->items;
    account->is_judged = true;
    for (size_t i = 0; i < of_period->count; i++) {
        const struct incident *incident = &of_period->items[i];
        if (!incident->watch && !incident->merged_into &&
            strings_contain(&account->summary.checks, incident->measure.check))
            account->incidents[account->incident_count++] = *incident;
    }
}

int import_undo(struct store *store, const struct config *config, int64_t id, bool dry_run,
                struct arena *arena, struct import_record *undone, struct pl_error *err)
{
    struct import_record *records, *record = NULL;
    size_t count;
    if (store_imports(store, arena, &records, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        record = records[i].id == id ? &records[i] : record;
    if (!record)
        return pl_missing(err, "there is no import %" PRId64 "; see `plumbline import --list`", id);
    if (record->state == IMPORT_UNDONE)
        return pl_refuse(err, "import %" PRId64 " has been undone already", id);

    *undone = *record;
    if ((undone->dumps = dumps_undo(store, config, id, dry_run, err)) < 0)
        return -1;
    if (dry_run)
        return 0;
    int lock;
    if (wait_for_lock(config, &lock, err) < 0)
        return -1;
    int result = store_import_undo(store, config, undone, err);
    close(lock);
    return result;
}
