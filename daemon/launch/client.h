/* client.h - running a batch scheduler's commands. For the files of launch/ alone. */
#pragma once
#include "launch/scheduler.h"

/* An argv from words: client_run(ARGV("sinfo", "-h"), ...). */
#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The command's output, or NULL, with its own complaint in the error, unless it exits with 0. */
char *client_run(const char *const *argv, struct arena *arena, struct pl_error *err);

/* Likewise for one that reads or prints times, which schedulers spell without their zone. */
char *client_run_in_utc(const char *const *argv, struct arena *arena, struct pl_error *err);

/* Runs `program` on the ids, for its effect. */
int client_cancel(const char *program, const struct strings *ids, struct arena *arena,
                  struct pl_error *err);

/* The cluster's `submit_args`, and then the group's. */
struct strings client_site_args(const struct config *config, const char *group,
                                struct arena *arena);

/* Adds the site's arguments, which so override ours, and then the script. */
void client_finish_command(struct strings *command, const struct strings *site_args,
                           const struct job *job, struct arena *arena);

/* What a failed submission's message means. A row matches part of it, in any case; a NULL
 * `message` ends the table. A failure that no row explains is a refusal. */
struct submit_failure {
    const char *message;
    enum submit_result result;
};

/* The id is the last line of the output that starts with a digit, up to any semicolon. */
enum submit_result client_submit(struct strings command, const struct submit_failure *failures,
                                 struct arena *arena, const char **id, struct pl_error *err);

#define NAMES_ARE_OURS "plumbline knows its jobs by the names that it gives them"

/* The token in a job's name, or NULL if the name is not one of ours. */
const char *token_in_name(const char *name, const char *prefix);
