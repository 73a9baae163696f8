#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "launch/client.h"
#include "launch/listings.h"
#include <ctype.h>
#include <string.h>
#include <time.h>

#define JOB_HEADING "Job Id:"

/* Long values are folded with a newline and a tab. */
static void unfold(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++)
        if (from[0] == '\n' && from[1] == '\t')
            from++;
        else
            *to++ = *from;
    *to = '\0';
}

/* Both listings are records: a line in the margin, then indented lines of `key = value`. */
struct record {
    const char *heading;
    struct settings attributes;
};

static bool next_record(char **text, struct arena *arena, struct record *record)
{
    *record = (struct record){ 0 };
    while (*text && (!record->heading || !**text || isspace((unsigned char)**text))) {
        char *line = strsep(text, "\n"), *equals = strchr(line, '=');
        if (*line && !isspace((unsigned char)*line)) {
            record->heading = trim(line);
        } else if (record->heading && equals) {
            *equals = '\0';
            *arena_push(arena, record->attributes.items, record->attributes.count) =
                (struct setting){ trim(line), trim(equals + 1) };
        }
    }
    return record->heading;
}

/* The two families differ in case: Exit_status and exit_status. */
static const char *attribute(const struct record *record, const char *name)
{
    for (size_t i = 0; i < record->attributes.count; i++)
        if (strcasecmp(record->attributes.items[i].name, name) == 0)
            return record->attributes.items[i].value;
    return "";
}

/* Negative statuses come from the batch system. */
static const char *ending(const struct record *record, struct arena *arena)
{
    int64_t status;
    if (!parse_integer(attribute(record, "exit_status"), &status))
        return "it was deleted from the queue";
    bool is_torque = same(attribute(record, "job_state"), "C");
    if (status == (is_torque ? -11 : -29))
        return "it reached its time limit";
    if (status < 0)
        return arena_printf(arena, "the batch system ended it with status %d", (int)status);
    return status > 256 ? arena_printf(arena, "it was killed by signal %d", (int)status - 256) : "";
}

struct queue parse_qstat(char *text, struct arena *arena)
{
    struct queue queue = { 0 };
    unfold(text);
    for (struct record record; next_record(&text, arena, &record);) {
        const char *token = token_in_name(attribute(&record, "Job_Name"), PBS_NAME_PREFIX);
        if (!starts_with(record.heading, JOB_HEADING) || !token)
            continue;
        struct queue_entry *entry = arena_push(arena, queue.entries, queue.count);
        const char *id = trim(arena_strdup(arena, record.heading + strlen(JOB_HEADING)));
        *entry = (struct queue_entry){ id, token, QUEUE_RUNNING, .detail = "" };
        char state = attribute(&record, "job_state")[0];
        if (state == 'F' || state == 'C') {
            entry->state = QUEUE_ENDED;
            entry->detail = ending(&record, arena);
        } else if (state && strchr("QHWTM", state)) {
            entry->state = QUEUE_WAITING;
            entry->detail = state == 'H' ? "held" : attribute(&record, "comment");
        }
    }
    return queue;
}

/* The first of the attributes that holds a time, as "Tue Mar  3 14:00:00 2026"; or 0. */
static int64_t first_time(const struct record *record, const char *const *names)
{
    for (; *names; names++) {
        struct tm parts = { 0 };
        if (strptime(attribute(record, *names), "%a %b %d %T %Y", &parts))
            return timegm(&parts) * SECOND_US;
    }
    return 0;
}

/* "n1/0*48+n2/0*48", with a host named again for each further chunk or core. */
static struct strings hosts_in(const char *exec_host, struct arena *arena)
{
    struct strings slots = strings_split(exec_host, "+", arena), hosts = { 0 };
    struct map *seen = map_create(sizeof(bool));
    for (size_t i = 0; i < slots.count; i++) {
        const char *host = arena_strndup(arena, slots.items[i], strcspn(slots.items[i], "/"));
        bool *is_seen = map_slot_name(seen, host);
        if (!*is_seen)
            strings_add(&hosts, arena, host);
        *is_seen = true;
    }
    map_destroy(seen);
    return hosts;
}

struct user_jobs parse_qstat_user_jobs(char *text, struct arena *arena)
{
    struct user_jobs jobs = { 0 };
    unfold(text);
    for (struct record record; next_record(&text, arena, &record);) {
        const char *name = attribute(&record, "Job_Name"), *owner = attribute(&record, "Job_Owner");
        if (!starts_with(record.heading, JOB_HEADING) || token_in_name(name, PBS_NAME_PREFIX))
            continue;
        struct user_job *job = arena_push(arena, jobs.items, jobs.count);
        *job = (struct user_job){
            .id = trim(arena_strdup(arena, record.heading + strlen(JOB_HEADING))),
            .user = arena_strndup(arena, owner, strcspn(owner, "@")),
            .name = name,
            .state = attribute(&record, "job_state"),
            .start_us = first_time(&record, ARGV("stime", "start_time")),
        };
        /* X is an array's finished task. Old versions of PBS Pro give only the last change. */
        if (strpbrk(job->state, "FCX"))
            job->end_us = first_time(&record, ARGV("obittime", "comp_time", "mtime"));
        if (job->start_us)
            job->nodes = hosts_in(attribute(&record, "exec_host"), arena);
    }
    return jobs;
}

/* The first of these that a node has decides. */
static const struct {
    const char *word;
    enum node_state state;
} node_states[] = {
    { "offline", NODE_DRAINED },
    { "offline_by_mom", NODE_DRAINED },
    { "down", NODE_DOWN },
    { "state-unknown", NODE_DOWN },
    { "unknown", NODE_DOWN },
    { "Stale", NODE_DOWN },
    { "stale", NODE_DOWN },
    { "unresolvable", NODE_DOWN },
    { "sleep", NODE_POWERED_OFF },
    { "maintenance", NODE_RESERVED },
    { "resv-exclusive", NODE_RESERVED },
    { "reserve", NODE_RESERVED },
};

static enum node_state node_state(const struct record *record, struct arena *arena)
{
    const char *state = attribute(record, "state");
    struct strings words = strings_split(state, ", ", arena);
    for (size_t i = 0; i < COUNT_OF(node_states); i++)
        if (strings_contain(&words, node_states[i].word))
            return node_states[i].state;
    /* A node counts as free while it has a core to spare. */
    return same(state, "free") && is_empty(attribute(record, "jobs")) ? NODE_IDLE : NODE_BUSY;
}

struct node *parse_pbsnodes(char *text, struct arena *arena, size_t *count)
{
    struct node *nodes = NULL;
    *count = 0;
    for (struct record record; next_record(&text, arena, &record);) {
        bool is_part_of_a_host = strchr(record.heading, '['); /* a vnode: n1[0] */
        if (is_empty(attribute(&record, "state")) || is_part_of_a_host)
            continue;
        const char *comment = attribute(&record, "comment");
        *arena_push(arena, nodes, *count) = (struct node){
            .name = record.heading,
            .group = "",
            .switch_name = "",
            .state = node_state(&record, arena),
            .reason = is_empty(comment) ? attribute(&record, "note") : comment,
        };
    }
    return nodes;
}
