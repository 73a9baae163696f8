#include "model/level.h"

struct level *levels_find(const struct levels *levels, const struct level *like)
{
    for (size_t i = 0; i < levels->count; i++) {
        struct level *level = &levels->items[i];
        if (level->path == like->path && same(level->group, like->group) &&
            same(level->peer_group, like->peer_group))
            return level;
    }
    return NULL;
}
