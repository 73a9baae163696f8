#include "cycle/fabric.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "import/dumps.h"
#include "store/health.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LONGEST_WAIT_US SECOND_US /* so that a reload is prompt */
#define MATCH_EVERY_US HOUR_US
/* Leaves room for an hourly cron job. */
#define FILE_FRESH_US (2 * HOUR_US)

enum { MAX_MESSAGE_BYTES = 64 << 10 };

/* The output goes to a file, which may reach 2 GiB, and stays there for whoever wonders. */
static const char script[] = "cd \"$1\" && exec >\"$2\" && ulimit -f 4194304 && eval \"$3\"";

static const char *const parts[DUMP_KINDS] = { READING_CABLES, READING_ROUTES, READING_ERRORS };

struct fabric_thread {
    struct live_config *config;
    struct store *store;
    struct thread *thread;
    atomic_bool must_stop;
    int64_t collected_mono_us;
    int64_t modified_us[DUMP_KINDS]; /* of the files as they were last taken in */
    bool is_failing[DUMP_KINDS];
};

static const char *last_line(const char *text, struct arena *arena)
{
    struct strings lines = strings_split(text, "\n", arena);
    return lines.count ? printable(lines.items[lines.count - 1], false, arena) : "it said nothing";
}

static int run_tool(struct fabric_thread *self, const struct config *config, enum dump_kind kind,
                    const char *path, struct arena *arena, struct child_result *result,
                    struct pl_error *err)
{
    const char *argv[] = {
        "/bin/sh", "-c", script, "sh", config->folder, path, config->fabric.sources[kind].command,
        NULL
    };
    struct child_request request = { .argv = argv,
                                     .timeout_us = config->fabric.timeout_us,
                                     .max_output_bytes = MAX_MESSAGE_BYTES,
                                     .must_stop = &self->must_stop };
    if (child_run(&request, arena, result, err) < 0)
        return -1;
    if (result->timed_out)
        return pl_fail(err, "the command did not end within %s (fabric.timeout)",
                       duration_label(request.timeout_us).text);
    return 0;
}

static int load(const struct config *config, enum dump_kind kind, const char *path,
                struct arena *arena, struct dump *dump, struct pl_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return pl_fail_errno(err, "cannot read %s", path);
    int result = dump_load(file, config, arena, dump, err);
    fclose(file);
    if (result == 0 && dump->kind != kind)
        result = pl_fail(err, "it is the output of %s, which belongs under fabric.%s", dump->format,
                         dump_kind_names[dump->kind]);
    if (result == 0 && dump->is_partial)
        result = pl_fail(err, "the dump is cut off: some links lack their other end");
    return result < 0 ? pl_context(err, "%s", path) : 0;
}

static int dump_by_command(struct fabric_thread *self, const struct config *config,
                           enum dump_kind kind, struct arena *arena, struct dump *dump,
                           struct pl_error *err)
{
    const char *path =
        arena_printf(arena, "%s/fabric-%s.txt", config->state_dir, dump_kind_names[kind]);
    struct child_result result;
    if (run_tool(self, config, kind, path, arena, &result, err) < 0)
        return -1;
    int loaded = load(config, kind, path, arena, dump, err);
    /* ibqueryerrors exits with 1 if it found any. */
    if (result.status && (loaded < 0 || kind != DUMP_ERRORS || result.status != 1))
        return pl_fail(err, "the command exited with %d: %.300s", result.status,
                       last_line(result.err, arena));
    dump->time_us = clock_unix_us();
    return loaded < 0 ? -1 : 1;
}

/* Returns 0 if the file has not been written since it was last taken in. */
static int dump_by_file(const struct fabric_thread *self, const struct config *config,
                        enum dump_kind kind, struct arena *arena, struct dump *dump,
                        struct pl_error *err)
{
    const char *path = config->fabric.sources[kind].file;
    struct stat status;
    if (stat(path, &status) < 0)
        return pl_fail_errno(err, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return pl_fail(err, "%s is not a plain file", path);
    int64_t modified_us = status.st_mtim.tv_sec * SECOND_US + status.st_mtim.tv_nsec / 1000;
    int64_t age_us = clock_unix_us() - modified_us;
    bool is_stale = age_us > MAX(FILE_FRESH_US, 3 * config->fabric.every_us);
    /* Even a stale file gives the cables, the first time. */
    if (modified_us != self->modified_us[kind]) {
        if (load(config, kind, path, arena, dump, err) < 0)
            return -1;
        dump->time_us = modified_us;
        return 1;
    }
    return is_stale ? pl_fail(err, "%s has not been written since %s", path,
                              time_local(modified_us).text)
                    : 0;
}

static int collect(struct fabric_thread *self, const struct config *config, enum dump_kind kind,
                   struct arena *arena, struct pl_error *err)
{
    const struct dump_source *source = &config->fabric.sources[kind];
    bool has_cables =
        config->fabric.sources[DUMP_CABLES].command || config->fabric.sources[DUMP_CABLES].file;
    if (!source->command && !source->file) {
        if (kind == DUMP_ROUTES && has_cables)
            return dumps_forget_routes(self->store, config, clock_unix_us(), err);
        return kind == DUMP_CABLES ? dumps_match(self->store, config, err) : 0;
    }
    struct dump dump;
    struct dump_account account = { 0 };
    int found = (source->file ? dump_by_file(self, config, kind, arena, &dump, err)
                              : dump_by_command(self, config, kind, arena, &dump, err));
    if (found <= 0)
        return found;
    int64_t modified_us = dump.time_us;
    dump.time_us = MIN(dump.time_us, clock_unix_us());
    if (dump_store(self->store, config, &dump, 0, &account, err) < 0)
        return -1;
    /* The clock was set back, and the fabric must not go unwatched until it has caught up. */
    if (account.superseded_us && source->command) {
        dump.time_us = account.superseded_us;
        if (dump_store(self->store, config, &dump, 0, &account, err) < 0)
            return -1;
    }
    self->modified_us[kind] = modified_us;
    return 0;
}

static void collect_all(struct fabric_thread *self, const struct config *config)
{
    for (int kind = 0; kind < DUMP_KINDS; kind++) {
        struct arena *arena = arena_create();
        struct pl_error err, ignored;
        bool has_failed = collect(self, config, kind, arena, &err) < 0;
        arena_destroy(arena);
        if (self->must_stop)
            return;
        if (has_failed)
            pl_error_prefix(&err, "%s", parts[kind]);
        if (has_failed && !self->is_failing[kind])
            log_warning("%s", err.text);
        else if (!has_failed && self->is_failing[kind])
            log_info("%s works again", parts[kind]);
        self->is_failing[kind] = has_failed;
        store_trouble_report(self->store, parts[kind], has_failed ? err.text : NULL,
                             clock_unix_us(), &ignored);
    }
}

static int64_t period_us(const struct fabric_config *fabric)
{
    for (int kind = 0; kind < DUMP_KINDS; kind++)
        if (fabric->sources[kind].command || fabric->sources[kind].file)
            return fabric->every_us;
    return MATCH_EVERY_US;
}

static int64_t step(void *context)
{
    struct fabric_thread *self = context;
    const struct config *config = live_config_hold(self->config);
    int64_t every_us = period_us(&config->fabric);
    if (!self->collected_mono_us || clock_mono_us() >= self->collected_mono_us + every_us) {
        collect_all(self, config);
        self->collected_mono_us = clock_mono_us();
    }
    live_config_release(self->config, config);
    return MIN(LONGEST_WAIT_US, self->collected_mono_us + every_us - clock_mono_us());
}

struct fabric_thread *fabric_thread_start(struct live_config *config, const char *state_dir,
                                          struct pl_error *err)
{
    struct fabric_thread *self = xcalloc(1, sizeof *self);
    self->config = config;
    self->store = store_open(state_dir, STORE_WRITE, err);
    if (self->store && (self->thread = thread_start("fabric", step, self, err)))
        return self;
    fabric_thread_stop(self, 0);
    return NULL;
}

bool fabric_thread_stop(struct fabric_thread *thread, int64_t deadline_mono_us)
{
    if (!thread)
        return true;
    thread->must_stop = true;
    if (!thread_stop(thread->thread, deadline_mono_us))
        return false;
    store_close(thread->store);
    free(thread);
    return true;
}
