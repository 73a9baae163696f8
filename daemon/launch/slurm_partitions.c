#include "launch/slurm_partitions.h"
#include "base/map.h"
#include <string.h>

static const char *partition_in(const struct strings *args, const char *usual)
{
    return option_value(args, "--partition", "-p", usual);
}

static bool overlap(const struct strings *a, const struct strings *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (strings_contain(b, a->items[i]))
            return true;
    return false;
}

/* Where some nodes' jobs go. With no `reason`, there is no telling, and sbatch has the last word.
 */
struct destination {
    struct strings partitions;
    const char *reason;
};

static struct destination destination_of(const char *list, const struct sinfo *sinfo,
                                         struct arena *arena)
{
    struct destination destination = { strings_split(list ? list : "", ",", arena), NULL };
    if (overlap(&destination.partitions, &sinfo->all_partitions))
        destination.reason = arena_printf(arena, "outside the partition %s", list);
    return destination;
}

void partitions_leave_out(struct sinfo *sinfo, const struct config *config, struct arena *arena)
{
    const char *usual = partition_in(&config->cluster.submit_args, sinfo->default_partition);
    struct destination ungrouped = destination_of(usual, sinfo, arena);
    struct map *grouped = map_create(sizeof(struct destination));
    for (size_t g = 0; g < config->group_count; g++) {
        const struct group *group = &config->groups[g];
        struct destination destination =
            destination_of(partition_in(&group->submit_args, usual), sinfo, arena);
        for (size_t i = 0; i < group->nodes.count; i++)
            *(struct destination *)map_slot_name(grouped, group->nodes.items[i]) = destination;
    }
    for (size_t i = 0; i < sinfo->count; i++) {
        struct node *node = &sinfo->nodes[i];
        const struct destination *own = map_find_name(grouped, node->name);
        own = own ? own : &ungrouped;
        if (own->reason && !overlap(&own->partitions, &sinfo->partitions[i])) {
            node->state = NODE_UNLISTED;
            node->reason = own->reason;
        }
    }
    map_destroy(grouped);
}
