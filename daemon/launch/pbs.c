/* PBS Pro (and OpenPBS) and Torque share their commands' names and listings, and differ in how
 * nodes are asked for and taken offline. Neither can exclude nodes. */
#include "base/clock.h"
#include "base/memory.h"
#include "launch/client.h"
#include "launch/pbs_queues.h"
#include "launch/spool.h"
#include "launch/user_jobs.h"
#include <inttypes.h>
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

/* PBS refuses these beside `select`, so where `submit_args` has them they go into each chunk. */
static const char *const chunk_resources[] = { "ncpus", "mpiprocs", "ompthreads",    "mem",
                                               "vmem",  "ngpus",    "naccelerators", "arch" };

/* By index in chunk_resources; NULL for one that is not asked for. */
struct chunk {
    const char *values[COUNT_OF(chunk_resources)];
};
enum { NCPUS, MPIPROCS, MEM = 3 };

/* Returns the rest of a list such as ncpus=4,walltime=60. */
static const char *take_chunk_resources(const char *list, struct chunk *chunk, struct arena *arena)
{
    struct strings items = strings_split(list, ",", arena), rest = { 0 };
    for (size_t i = 0; i < items.count; i++) {
        size_t length = strcspn(items.items[i], "=");
        int index = word_index(chunk_resources, COUNT_OF(chunk_resources),
                               arena_strndup(arena, items.items[i], length));
        if (index >= 0 && items.items[i][length])
            chunk->values[index] = items.items[i] + length + 1;
        else
            strings_add(&rest, arena, items.items[i]);
    }
    return strings_join(&rest, ",", arena);
}

static struct strings without_chunk_resources(const struct strings *args, struct chunk *chunk,
                                              struct arena *arena)
{
    struct strings rest = { 0 };
    for (size_t i = 0; i < args->count; i++) {
        const char *word = args->items[i];
        if (!starts_with(word, "-l")) {
            strings_add(&rest, arena, word);
            continue;
        }
        const char *list = !word[2] && i + 1 < args->count ? args->items[++i] : word + 2;
        if (*(list = take_chunk_resources(list, chunk, arena)))
            add_option(&rest, "-l", list, arena);
    }
    return rest;
}

static struct node placed_node(const struct job *job, size_t index)
{
    return job->placed ? job->placed[index] : (struct node){ .name = job->nodes.items[index] };
}

/* An exclusive job gets only the CPUs and memory that it asks for, where the cgroup hook runs. */
static void add_chunk(struct text *select, struct node node, struct chunk chunk,
                      struct arena *arena)
{
    if (!chunk.values[NCPUS] && node.cpus)
        chunk.values[NCPUS] = arena_printf(arena, "%d", node.cpus);
    if (!chunk.values[MPIPROCS])
        chunk.values[MPIPROCS] = chunk.values[NCPUS];
    if (!chunk.values[MEM] && node.memory_bytes >> 20)
        chunk.values[MEM] = arena_printf(arena, "%" PRId64 "mb", node.memory_bytes >> 20);
    text_printf(select, "%s1:host=%s",
                select->length ? "+" : "select=", is_empty(node.host) ? node.name : node.host);
    for (size_t i = 0; i < COUNT_OF(chunk_resources); i++)
        if (chunk.values[i])
            text_printf(select, ":%s=%s", chunk_resources[i], chunk.values[i]);
}

static struct strings pbs_command(const struct config *config, const struct job *job,
                                  struct arena *arena)
{
    struct chunk chunk = { 0 };
    struct strings site = client_site_args(config, job->order.group, arena);
    site = without_chunk_resources(&site, &chunk, arena);
    struct text select = { 0 };
    for (size_t i = 0; i < job->nodes.count; i++)
        add_chunk(&select, placed_node(job, i), chunk, arena);

    struct strings command = start_command(job, arena);
    add_option(&command, "-l", text_finish(&select, arena), arena);
    add_option(&command, "-l", "place=scatter:exclhost", arena);
    if (job->order.reservation) /* a reservation is a queue, so it must follow the site's */
        add_option(&site, "-q", job->order.reservation, arena);
    client_finish_command(&command, &site, job, arena);
    return command;
}

static struct strings torque_command(const struct config *config, const struct job *job,
                                     struct arena *arena)
{
    struct strings command = start_command(job, arena);
    struct text nodes = { 0 };
    for (size_t i = 0; i < job->nodes.count; i++) {
        struct node node = placed_node(job, i);
        text_printf(&nodes, "%s%s", i ? "+" : "nodes=", node.name);
        if (node.cpus)
            text_printf(&nodes, ":ppn=%d", node.cpus);
    }
    add_option(&command, "-l", text_finish(&nodes, arena), arena);
    strings_add(&command, arena, "-n");
    if (job->order.reservation)
        add_option(&command, "-l", arena_printf(arena, "advres=%s", job->order.reservation), arena);
    struct strings site = client_site_args(config, job->order.group, arena);
    client_finish_command(&command, &site, job, arena);
    return command;
}

static const char *objection(const char *word)
{
    if (starts_with(word, "-N"))
        return NAMES_ARE_OURS;
    const char *list = starts_with(word, "-l") ? word + 2 : word;
    if (starts_with(list, "select=") || starts_with(list, "nodes=") || strstr(list, ",select=") ||
        strstr(list, ",nodes="))
        return "plumbline names each job's nodes; ask for what each needs as in -l ngpus=4";
    return NULL;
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
    char *text = client_run(ARGV("pbsnodes", "-a"), arena, err);
    if (!text)
        return -1;
    struct pbsnodes listed = parse_pbsnodes(text, arena);
    if (pbs_has_tied_nodes(&listed)) {
        /* Where a site hides its queues from users, the nodes' own attributes still tell much. */
        struct pl_error ignored;
        struct pbs_records queues =
            parse_pbs_records(client_run(ARGV("qstat", "-Qf"), arena, &ignored), arena);
        struct pbs_records server =
            parse_pbs_records(client_run(ARGV("qstat", "-Bf"), arena, &ignored), arena);
        pbs_queues_leave_out(&listed, &queues,
                             server.count ? pbs_attribute(server.items, "default_queue") : "",
                             config, arena);
    }
    *nodes = listed.nodes;
    *count = listed.count;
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
    .objection = objection,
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
    .undrain_by_hand = "pbsnodes -r -C ''",
};

const struct scheduler torque_scheduler = {
    .name = "torque",
    .programs = programs,
    .objection = objection,
    .submit_command = torque_command,
    .submit = submit,
    .list_jobs = list_jobs,
    .cancel = cancel,
    .list_nodes = list_nodes,
    .find_user_jobs = torque_find_user_jobs,
    .drain = torque_drain,
    .undrain = torque_undrain,
    .undrain_by_hand = "pbsnodes -c -N ''",
};
