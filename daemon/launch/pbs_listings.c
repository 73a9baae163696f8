#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "launch/client.h"
#include "launch/listings.h"
#include <ctype.h>
#include <stdlib.h>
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

static bool next_record(char **text, struct arena *arena, struct pbs_record *record)
{
    *record = (struct pbs_record){ 0 };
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

struct pbs_records parse_pbs_records(char *text, struct arena *arena)
{
    struct pbs_records records = { 0 };
    if (text)
        unfold(text);
    for (struct pbs_record record; next_record(&text, arena, &record);)
        *arena_push(arena, records.items, records.count) = record;
    return records;
}

/* The two families differ in case: Exit_status and exit_status. */
const char *pbs_attribute(const struct pbs_record *record, const char *name)
{
    for (size_t i = 0; i < record->attributes.count; i++)
        if (strcasecmp(record->attributes.items[i].name, name) == 0)
            return record->attributes.items[i].value;
    return "";
}

/* Negative statuses come from the batch system. */
static const char *ending(const struct pbs_record *record, struct arena *arena)
{
    int64_t status;
    if (!parse_integer(pbs_attribute(record, "exit_status"), &status))
        return "it was deleted from the queue";
    bool is_torque = same(pbs_attribute(record, "job_state"), "C");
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
    for (struct pbs_record record; next_record(&text, arena, &record);) {
        const char *token = token_in_name(pbs_attribute(&record, "Job_Name"), PBS_NAME_PREFIX);
        if (!starts_with(record.heading, JOB_HEADING) || !token)
            continue;
        struct queue_entry *entry = arena_push(arena, queue.entries, queue.count);
        const char *id = trim(arena_strdup(arena, record.heading + strlen(JOB_HEADING)));
        *entry = (struct queue_entry){ id, token, QUEUE_RUNNING, .detail = "" };
        char state = pbs_attribute(&record, "job_state")[0];
        if (state == 'F' || state == 'C') {
            entry->state = QUEUE_ENDED;
            entry->detail = ending(&record, arena);
        } else if (state && strchr("QHWTM", state)) {
            entry->state = QUEUE_WAITING;
            entry->detail = state == 'H' ? "held" : pbs_attribute(&record, "comment");
            entry->can_never_run = strcasestr(entry->detail, "Can Never Run");
        }
    }
    return queue;
}

/* The first of the attributes that holds a time, as "Tue Mar  3 14:00:00 2026"; or 0. */
static int64_t first_time(const struct pbs_record *record, const char *const *names)
{
    for (; *names; names++) {
        struct tm parts = { 0 };
        if (strptime(pbs_attribute(record, *names), "%a %b %d %T %Y", &parts))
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
    for (struct pbs_record record; next_record(&text, arena, &record);) {
        const char *name = pbs_attribute(&record, "Job_Name"),
                   *owner = pbs_attribute(&record, "Job_Owner");
        if (!starts_with(record.heading, JOB_HEADING) || token_in_name(name, PBS_NAME_PREFIX))
            continue;
        struct user_job *job = arena_push(arena, jobs.items, jobs.count);
        *job = (struct user_job){
            .id = trim(arena_strdup(arena, record.heading + strlen(JOB_HEADING))),
            .user = arena_strndup(arena, owner, strcspn(owner, "@")),
            .name = name,
            .state = pbs_attribute(&record, "job_state"),
            .start_us = first_time(&record, ARGV("stime", "start_time")),
        };
        /* X is an array's finished task. Old versions of PBS Pro give only the last change. */
        if (strpbrk(job->state, "FCX"))
            job->end_us = first_time(&record, ARGV("obittime", "comp_time", "mtime"));
        if (job->start_us)
            job->nodes = hosts_in(pbs_attribute(&record, "exec_host"), arena);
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

static enum node_state node_state(const struct pbs_record *record, struct arena *arena)
{
    const char *state = pbs_attribute(record, "state");
    struct strings words = strings_split(state, ", ", arena);
    for (size_t i = 0; i < COUNT_OF(node_states); i++)
        if (strings_contain(&words, node_states[i].word))
            return node_states[i].state;
    /* A node counts as free while it has a core to spare. */
    return same(state, "free") && is_empty(pbs_attribute(record, "jobs")) ? NODE_IDLE : NODE_BUSY;
}

/* 0 for what is no count, such as `@n1`, with which a vnode borrows another's resource. */
static int cpus_of(const struct pbs_record *record)
{
    static const char *const keys[] = { "resources_available.ncpus", "np", "pcpus" };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = pbs_attribute(record, keys[i]);
        int64_t count;
        if (*text)
            return parse_integer(text, &count) && count > 0 && count < 1 << 20 ? (int)count : 0;
    }
    return 0;
}

/* PBS counts in powers of two: 196608000kb, 187gb. */
static int64_t memory_of(const struct pbs_record *record)
{
    static const char *const units[] = { "b", "kb", "mb", "gb", "tb" };
    char *unit;
    int64_t count = strtoll(pbs_attribute(record, "resources_available.mem"), &unit, 10);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i]) == 0 && count > 0 && count < INT64_C(1) << (52 - 10 * i))
            return count << (10 * i);
    return 0;
}

/* Adds a vnode to its host, which is only as free as the least free of them. */
static void add_vnode(struct node *node, struct pbs_record *of_node, const struct pbs_record *vnode,
                      struct arena *arena)
{
    const char *comment = pbs_attribute(vnode, "comment");
    if (is_empty(node->reason))
        node->reason = is_empty(comment) ? pbs_attribute(vnode, "note") : comment;
    if (!node->cpus)
        *of_node = *vnode;
    node->state = MAX(node->state, node_state(vnode, arena));
    node->cpus = MIN(node->cpus + cpus_of(vnode), 1 << 20);
    node->memory_bytes = MIN(node->memory_bytes + memory_of(vnode), INT64_C(1) << 52);
}

struct pbsnodes parse_pbsnodes(char *text, struct arena *arena)
{
    struct pbs_records vnodes = parse_pbs_records(text, arena);
    struct pbsnodes listed = { arena_new(arena, struct node, vnodes.count),
                               arena_new(arena, struct pbs_record, vnodes.count), 0 };
    struct map *numbers = map_create(sizeof(size_t)); /* by host, from 1 */
    for (const struct pbs_record *vnode = vnodes.items;
         vnode && vnode < vnodes.items + vnodes.count; vnode++) {
        /* The parts of n1 are n1[0], n1[1] and so on. */
        const char *name = arena_strndup(arena, vnode->heading, strcspn(vnode->heading, "["));
        const char *host = pbs_attribute(vnode, "resources_available.host");
        if (is_empty(name) || is_empty(pbs_attribute(vnode, "state")))
            continue;
        size_t *number = map_slot_name(numbers, is_empty(host) ? name : host);
        if (*number && strcasestr(pbs_attribute(vnode, "state"), "stale"))
            continue; /* left over from an earlier division of the host */
        if (!*number) {
            listed.nodes[listed.count] = (struct node){
                .name = name, .group = "", .switch_name = "", .host = same(host, name) ? "" : host
            };
            *number = ++listed.count;
        }
        add_vnode(&listed.nodes[*number - 1], &listed.records[*number - 1], vnode, arena);
    }
    map_destroy(numbers);
    return listed;
}
