#include "model/hardware_groups.h"
#include "base/map.h"
#include <string.h>

struct hardware_group {
    const char *name;
    size_t size;
    struct node *member;
};

/* A name is the model of CPU, and then " + " and each model of adapter. */
static size_t cpu_length(const char *group)
{
    const char *end = strstr(group, " + ");
    return end ? (size_t)(end - group) : strlen(group);
}

void hardware_groups_adopt_loners(struct cluster *cluster, const struct config *config)
{
    struct map *groups = map_create(sizeof(struct hardware_group));
    struct map *largest = map_create(sizeof(struct hardware_group)); /* by CPU */
    for (struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        if (node->retired || config_group(config, node->group))
            continue;
        struct hardware_group *group = map_slot_name(groups, node->group);
        *group = (struct hardware_group){ node->group, group->size + 1, node };
    }
    for (size_t i = 0; i < map_count(groups); i++) {
        const struct hardware_group *group = map_value_at(groups, i);
        struct hardware_group *home = map_slot(largest, group->name, cpu_length(group->name));
        if (group->size > home->size)
            *home = *group;
    }
    for (size_t i = 0; i < map_count(groups); i++) {
        const struct hardware_group *group = map_value_at(groups, i);
        const struct hardware_group *home = map_slot(largest, group->name, cpu_length(group->name));
        if (map_count(groups) == 2 && same(group->name, DEFAULT_NAME) &&
            group->member->state != NODE_UNLISTED)
            home = map_value_at(groups, 1 - i);
        if (group->size == 1 && home->size > 1)
            group->member->group = home->name;
    }
    map_destroy(groups);
    map_destroy(largest);
}
