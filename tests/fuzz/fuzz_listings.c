#include "launch/pbs_queues.h"
#include "launch/slurm_partitions.h"
#include "support/fuzz.h"
#include <assert.h>
#include <string.h>

static void check_queue(struct queue queue)
{
    for (const struct queue_entry *entry = queue.entries; queue.count--; entry++)
        assert(entry->id && entry->token && entry->detail);
}

static void check_nodes(const struct node *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert(strlen(nodes[i].name) > 0 && nodes[i].reason && nodes[i].state != NODE_UNLISTED);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    const char *text = arena_strndup(arena, (const char *)data, size);
    check_queue(parse_squeue(arena_strdup(arena, text), arena));
    check_queue(parse_qstat(arena_strdup(arena, text), arena));
    struct pbsnodes listed = parse_pbsnodes(arena_strdup(arena, text), arena);
    check_nodes(listed.nodes, listed.count);
    struct pbs_records queues = parse_pbs_records(arena_strdup(arena, text), arena);
    pbs_queues_leave_out(&listed, &queues, "workq", &(struct config){ 0 }, arena);
    struct sinfo sinfo = parse_sinfo(arena_strdup(arena, text), arena);
    check_nodes(sinfo.nodes, sinfo.count);
    partitions_leave_out(&sinfo, &(struct config){ 0 }, arena);
    arena_destroy(arena);
    return 0;
}
