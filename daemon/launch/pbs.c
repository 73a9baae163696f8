/* PBS Pro (and OpenPBS) and Torque share their commands' names and listings, and differ in how
 * nodes are asked for and taken offline. Neither can exclude nodes. */
#include "base/clock.h"
#include "launch/client.h"
#include "launch/listings.h"
#include "launch/spool.h"
#include "launch/user_jobs.h"
#include <string.h>

static void add_option(struct strings *command, const char *option, const char *value,
                       struct arena *arena)
{
    strings_add(command, arena, option);
    strings_add(command, arena, value);
}

static struct strings start_command(const struct job *job, struct arena *arena)
{
    int seconds = (int)((job->time_limit_us + SECOND_US - 1) / SECOND_US);
    struct strings command = { 0 };
    add_option(&command, "qsub", "-V", arena); /* the clean environment that every child gets */
    add_option(&command, "-N", arena_printf(arena, PBS_NAME_PREFIX "%s", job->token), arena);
    add_option(&command, "-S", "/bin/bash", arena);
    add_option(&command, "-r", "n", arena);
    add_option(&command, "-m", "n", arena);
    add_option(&command, "-j", "oe", arena);
    add_option(&command, "-o", spool_path(job, SPOOL_LOG, arena), arena);
    add_option(&command, "-l",
               arena_printf(arena, "walltime=%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60,
                            seconds % 60),
               arena);
    return command;
}

static struct strings pbs_command(const struct config *config, const struct job *job,
                                  struct arena *arena)
{
    struct strings command = start_command(job, arena);
    const char *hosts = strings_join(&job->nodes, "+1:host=", arena);
    add_option(&command, "-l", arena_printf(arena, "select=1:host=%s", hosts), arena);
    add_option(&command, "-l", "place=scatter:exclhost", arena);
    client_finish_command(&command, config, job, arena);
    if (job->order.reservation) { /* a reservation is a queue, so it must follow the site's */
        const char *script = command.items[--command.count];
        add_option(&command, "-q", job->order.reservation, arena);
        strings_add(&command, arena, script);
    }
    return command;
}

static struct strings torque_command(const struct config *config, const struct job *job,
                                     struct arena *arena)
{
    struct strings command = start_command(job, arena);
    const char *hosts = strings_join(&job->nodes, "+", arena);
    add_option(&command, "-l", arena_printf(arena, "nodes=%s", hosts), arena);
    strings_add(&command, arena, "-n");
    if (job->order.reservation)
        add_option(&command, "-l", arena_printf(arena, "advres=%s", job->order.reservation), arena);
    client_finish_command(&command, config, job, arena);
    return command;
}

static const struct submit_failure failures[] = {
    { "cannot connect to server", SUBMIT_LATER },
    { "Connection refused", SUBMIT_LATER },
    { "would exceed", SUBMIT_LIMITED },
    { "Maximum number of jobs", SUBMIT_LIMITED },
    { "timed out", SUBMIT_UNKNOWN },
    { "End of File", SUBMIT_UNKNOWN },
    { "Premature end of message", SUBMIT_UNKNOWN },
    { "Communication failure", SUBMIT_UNKNOWN },
    { NULL, SUBMIT_REFUSED },
};

static enum submit_result submit(const struct config *config, const struct job *job,
                                 struct arena *arena, const char **id, struct pl_error *err)
{
    struct strings command = scheduler_of(config)->submit_command(config, job, arena);
    return client_submit(command, failures, arena, id, err);
}

/* Without ids, since one unknown id fails the call and a job in doubt has none; and without PBS
 * Pro's -x, which adds two weeks of history. A job that has ended speaks through its journal. */
static int list_jobs(const struct config *config, struct arena *arena, struct queue *queue,
                     struct pl_error *err)
{
    (void)config;
    char *text = client_run(ARGV("qstat", "-f"), arena, err);
    if (!text)
        return -1;
    *queue = parse_qstat(text, arena);
    return 0;
}

static int cancel(const struct config *config, const struct strings *ids, struct arena *arena,
                  struct pl_error *err)
{
    (void)config;
    return client_cancel("qdel", ids, arena, err);
}

static int list_nodes(const struct config *config, struct arena *arena, struct node **nodes,
                      size_t *count, struct pl_error *err)
{
    (void)config;
    char *text = client_run(ARGV("pbsnodes", "-a"), arena, err);
    if (!text)
        return -1;
    *nodes = parse_pbsnodes(text, arena, count);
    return 0;
}

static int pbs_drain(const char *node, const char *reason, struct arena *arena,
                     struct pl_error *err)
{
    const char *comment = arena_strndup(arena, reason, strnlen(reason, 80)); /* PBS's limit */
    return client_run(ARGV("pbsnodes", "-o", "-C", comment, node), arena, err) ? 0 : -1;
}

static int pbs_undrain(const char *node, struct arena *arena, struct pl_error *err)
{
    return client_run(ARGV("pbsnodes", "-r", "-C", "", node), arena, err) ? 0 : -1;
}

static int torque_drain(const char *node, const char *reason, struct arena *arena,
                        struct pl_error *err)
{
    return client_run(ARGV("pbsnodes", "-o", "-N", reason, node), arena, err) ? 0 : -1;
}

/* Here -r would mark the node as down until it answers. */
static int torque_undrain(const char *node, struct arena *arena, struct pl_error *err)
{
    return client_run(ARGV("pbsnodes", "-c", "-N", "", node), arena, err) ? 0 : -1;
}

static const char *const programs[] = { "qsub", "qstat", "qdel", "pbsnodes", NULL };

const struct scheduler pbs_scheduler = {
    .name = "pbs",
    .programs = programs,
    .print_hosts = "hosts_in_node_file",
    .launches_by_host = true,
    .submit_command = pbs_command,
    .submit = submit,
    .list_jobs = list_jobs,
    .cancel = cancel,
    .list_nodes = list_nodes,
    .find_user_jobs = pbs_find_user_jobs,
    .drain = pbs_drain,
    .undrain = pbs_undrain,
};

const struct scheduler torque_scheduler = {
    .name = "torque",
    .programs = programs,
    .submit_command = torque_command,
    .submit = submit,
    .list_jobs = list_jobs,
    .cancel = cancel,
    .list_nodes = list_nodes,
    .find_user_jobs = torque_find_user_jobs,
    .drain = torque_drain,
    .undrain = torque_undrain,
};
