#include "base/clock.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "launch/client.h"
#include "launch/listings.h"
#include "launch/slurm_partitions.h"
#include "launch/spool.h"
#include "launch/user_jobs.h"
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static int64_t whole_minutes(int64_t duration_us)
{
    return (duration_us + MINUTE_US - 1) / MINUTE_US;
}

/* Linux takes 128 KiB in one argument, and names such as x1000c0s0b0n0 do not fold. sbatch reads a
 * value with a slash as a file of names. */
enum { LIST_MAX_BYTES = 16 << 10 };
#define SPOOL_EXCLUDED "excluded"

/* NULL where the job excludes no node. */
static const char *excluded_list(const struct job_order *order, struct arena *arena)
{
    bool has_choice = order->nodes.count < (size_t)order->node_count;
    return has_choice && order->exclude.count ? hostlist_compress(&order->exclude, arena) : NULL;
}

static bool needs_file(const char *list)
{
    return list && strlen(list) > LIST_MAX_BYTES;
}

/* It asks for no memory. Where a partition has a limit, Slurm refuses --mem=0 or never starts it.
 */
static struct strings submit_command(const struct config *config, const struct job *job,
                                     struct arena *arena)
{
    const struct job_order *order = &job->order;
    const char *name = arena_printf(arena, SLURM_NAME_PREFIX "%s", job->token);
    const char *const always[] = {
        "sbatch",
        "--parsable",
        arena_printf(arena, "--job-name=%s", name),
        arena_printf(arena, "--comment=%s", name),
        arena_printf(arena, "--nodes=%d", order->node_count),
        "--exclusive",
        "--no-requeue",
        arena_printf(arena, "--time=%" PRId64, whole_minutes(job->time_limit_us)),
        arena_printf(arena, "--chdir=%s", job->folder),
        ("--output=" SPOOL_LOG),
        "--open-mode=append",
        "--export=ALL", /* of the clean environment that every child gets */
        NULL,
    };
    struct strings command = { 0 };
    for (const char *const *word = always; *word; word++)
        strings_add(&command, arena, *word);
    if (order->nodes.count)
        strings_add(&command, arena,
                    arena_printf(arena, "--nodelist=%s", hostlist_compress(&order->nodes, arena)));
    const char *excluded = excluded_list(order, arena);
    if (needs_file(excluded))
        excluded = spool_path(job, SPOOL_EXCLUDED, arena);
    if (excluded)
        strings_add(&command, arena, arena_printf(arena, "--exclude=%s", excluded));
    if (order->reservation)
        strings_add(&command, arena, arena_printf(arena, "--reservation=%s", order->reservation));
    /* The cycle cancels a job that waits too long. This is for when plumbline is gone. */
    if (order->patience_us)
        strings_add(&command, arena,
                    arena_printf(arena, "--deadline=now+%" PRId64 "minutes",
                                 whole_minutes(order->patience_us + job->time_limit_us) + 5));
    struct strings site = client_site_args(config, job->order.group, arena);
    client_finish_command(&command, &site, job, arena);
    return command;
}

/* With these, a job would be missing from the listing in which plumbline looks for it. */
static const char *objection(const char *word)
{
    if (starts_with(word, "-J") || starts_with(word, "--job"))
        return NAMES_ARE_OURS;
    if (starts_with(word, "-M") ||
        (starts_with(word, "--cluster") && !starts_with(word, "--cluster-")))
        return "plumbline watches one cluster; set SLURM_CONF to reach another";
    return NULL;
}

static const struct submit_failure failures[] = {
    { "timed out", SUBMIT_UNKNOWN },
    { "Zero Bytes were transmitted", SUBMIT_UNKNOWN },
    { "receive failure", SUBMIT_UNKNOWN },
    { "send failure", SUBMIT_UNKNOWN },
    { "Connection reset", SUBMIT_UNKNOWN },
    { "Unexpected message", SUBMIT_UNKNOWN },
    { "Unable to contact slurm controller", SUBMIT_LATER },
    { "temporarily", SUBMIT_LATER },
    { "standby mode", SUBMIT_LATER },
    { "MaxSubmit", SUBMIT_LIMITED },
    { NULL, SUBMIT_REFUSED },
};

static enum submit_result submit(const struct config *config, const struct job *job,
                                 struct arena *arena, const char **id, struct pl_error *err)
{
    if (needs_file(excluded_list(&job->order, arena))) {
        char *lines = arena_printf(arena, "%s\n", strings_join(&job->order.exclude, "\n", arena));
        if (file_write(spool_path(job, SPOOL_EXCLUDED, arena), lines, strlen(lines), 0600, err) < 0)
            return SUBMIT_LATER;
    }
    return client_submit(submit_command(config, job, arena), failures, arena, id, err);
}

static int list_jobs(const struct config *config, struct arena *arena, struct queue *queue,
                     struct pl_error *err)
{
    (void)config;
    const char *user = arena_printf(arena, "%u", (unsigned)geteuid());
    char *text = client_run(
        ARGV("squeue", "-a", "-u", user, "-t", "all", "-h", "-o", SQUEUE_FORMAT), arena, err);
    if (!text)
        return -1;
    *queue = parse_squeue(text, arena);
    return 0;
}

static int cancel(const struct config *config, const struct strings *ids, struct arena *arena,
                  struct pl_error *err)
{
    (void)config;
    return client_cancel("scancel", ids, arena, err);
}

static int list_nodes(const struct config *config, struct arena *arena, struct node **nodes,
                      size_t *count, struct pl_error *err)
{
    char *text = client_run(ARGV("sinfo", "-a", "-N", "-h", "-o", SINFO_FORMAT), arena, err);
    if (!text)
        return -1;
    struct sinfo sinfo = parse_sinfo(text, arena);
    partitions_leave_out(&sinfo, config, arena);
    *nodes = sinfo.nodes;
    *count = sinfo.count;
    return 0;
}

static int read_topology(struct arena *arena, struct topology *topology, struct pl_error *err)
{
    const char *text = client_run(ARGV("scontrol", "show", "topology"), arena, err);
    if (!text)
        return -1;
    if (topology_parse(text, arena, topology, err) < 0)
        return pl_context(err, "scontrol show topology");
    return 0;
}

static int reserved_nodes(const char *reservation, struct arena *arena, struct strings *nodes,
                          struct pl_error *err)
{
    char *text = client_run(ARGV("scontrol", "-o", "show", "reservation"), arena, err);
    if (!text)
        return -1;
    struct settings reservations = parse_reservations(text, arena);
    struct strings names = { 0 };
    for (size_t i = 0; i < reservations.count; i++) {
        if (same(reservations.items[i].name, reservation))
            return hostlist_expand(reservations.items[i].value, arena, nodes, err);
        strings_add(&names, arena, reservations.items[i].name);
    }
    return pl_missing(err, "there is no reservation %s; Slurm lists %s", reservation,
                      names.count ? strings_join(&names, ", ", arena) : "none");
}

static int drain(const char *node, const char *reason, struct arena *arena, struct pl_error *err)
{
    const char *name = arena_printf(arena, "NodeName=%s", node);
    const char *why = arena_printf(arena, "Reason=%s", reason);
    return client_run(ARGV("scontrol", "update", name, "State=DRAIN", why), arena, err) ? 0 : -1;
}

/* RESUME would also revive a node that is down. */
static int undrain(const char *node, struct arena *arena, struct pl_error *err)
{
    const char *name = arena_printf(arena, "NodeName=%s", node);
    return client_run(ARGV("scontrol", "update", name, "State=UNDRAIN"), arena, err) ? 0 : -1;
}

const struct scheduler slurm_scheduler = {
    .name = "slurm",
    .programs = ARGV("sbatch", "squeue", "sinfo", "scancel", "scontrol"),
    .picks_nodes = true,
    .print_nodes = "scontrol show hostnames \"$SLURM_JOB_NODELIST\"",
    .print_hosts = "timeout 20 sinfo -a -N -h -n \"$SLURM_JOB_NODELIST\" -o '%N %n'",
    .objection = objection,
    .submit_command = submit_command,
    .submit = submit,
    .list_jobs = list_jobs,
    .cancel = cancel,
    .list_nodes = list_nodes,
    .topology = read_topology,
    .reserved_nodes = reserved_nodes,
    .find_user_jobs = slurm_find_user_jobs,
    .drain = drain,
    .undrain = undrain,
    .resumer = &slurm_resumer,
};
