#include "launch/client.h"
#include "base/child.h"
#include "base/clock.h"
#include "launch/spool.h"
#include <ctype.h>
#include <string.h>

/* Three times the wait for an answer that Slurm's clients allow by default. */
#define CLIENT_TIMEOUT_US (30 * SECOND_US)

static int run(const char *const *argv, struct strings env, struct arena *arena,
               struct child_result *result, struct pl_error *err)
{
    struct child_request request = { .argv = argv, .env = env, .timeout_us = CLIENT_TIMEOUT_US };
    *result = (struct child_result){ 0 };
    if (child_run(&request, arena, result, err) < 0)
        return -1;
    if (result->timed_out)
        return pl_fail(err, "%s gave no answer in %s", argv[0],
                       duration_label(CLIENT_TIMEOUT_US).text);
    if (result->truncated)
        return pl_fail(err, "%s printed more than 64 MiB", argv[0]);
    if (result->status == 0)
        return 0;
    const char *complaint = trim(printable(*result->err ? result->err : result->out, false, arena));
    if (is_empty(complaint))
        return pl_fail(err, "%s failed with status %d", argv[0], result->status);
    if (starts_with(complaint, argv[0]))
        return pl_fail(err, "%s", complaint);
    return pl_fail(err, "%s: %s", argv[0], complaint);
}

char *client_run(const char *const *argv, struct arena *arena, struct pl_error *err)
{
    struct child_result result;
    return run(argv, (struct strings){ 0 }, arena, &result, err) < 0 ? NULL : result.out;
}

char *client_run_in_utc(const char *const *argv, struct arena *arena, struct pl_error *err)
{
    const char *zone = "TZ=UTC0";
    struct child_result result;
    return run(argv, (struct strings){ &zone, 1 }, arena, &result, err) < 0 ? NULL : result.out;
}

int client_cancel(const char *program, const struct strings *ids, struct arena *arena,
                  struct pl_error *err)
{
    const char **argv = arena_new(arena, const char *, ids->count + 2);
    argv[0] = program;
    for (size_t i = 0; i < ids->count; i++)
        argv[i + 1] = ids->items[i];
    return client_run(argv, arena, err) ? 0 : -1;
}

struct strings client_site_args(const struct config *config, const char *group, struct arena *arena)
{
    struct strings args = { 0 };
    const struct group *configured = config_group(config, group);
    strings_add_all(&args, arena, &config->cluster.submit_args);
    if (configured)
        strings_add_all(&args, arena, &configured->submit_args);
    return args;
}

void client_finish_command(struct strings *command, const struct strings *site_args,
                           const struct job *job, struct arena *arena)
{
    strings_add_all(command, arena, site_args);
    strings_add(command, arena, spool_path(job, SPOOL_SCRIPT, arena));
}

static const char *printed_id(const char *output, struct arena *arena)
{
    struct strings lines = strings_split(output, "\r\n", arena);
    for (size_t i = lines.count; i-- > 0;)
        if (isdigit((unsigned char)lines.items[i][0]))
            return arena_strndup(arena, lines.items[i], strcspn(lines.items[i], "; \t"));
    return NULL;
}

enum submit_result client_submit(struct strings command, const struct submit_failure *failures,
                                 struct arena *arena, const char **id, struct pl_error *err)
{
    strings_add(&command, arena, NULL);
    struct child_result result;
    if (run(command.items, (struct strings){ 0 }, arena, &result, err) == 0) {
        if ((*id = printed_id(result.out, arena)))
            return SUBMIT_ACCEPTED;
        pl_error_set(err, PL_TROUBLE, "%s printed no job id", command.items[0]);
        return SUBMIT_UNKNOWN;
    }
    if (!result.err)
        return SUBMIT_LATER; /* the command did not even start */
    bool was_killed = result.status > 128 && result.status < 128 + 32;
    if (result.timed_out || was_killed)
        return SUBMIT_UNKNOWN;
    for (; failures->message; failures++)
        if (strcasestr(result.err, failures->message))
            return failures->result;
    return SUBMIT_REFUSED;
}

const char *token_in_name(const char *name, const char *prefix)
{
    return starts_with(name, prefix) ? name + strlen(prefix) : NULL;
}
