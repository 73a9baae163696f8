#include "import/lookalikes.h"
#include "base/map.h"
#include "base/memory.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FOUND = 6 };

struct lookalikes {
    struct arena *arena;
    struct map *first; /* by kind and plain spelling, of the first name that had it */
    struct strings found;
};

struct lookalikes *lookalikes_create(struct arena *arena)
{
    struct lookalikes *lookalikes = xcalloc(1, sizeof *lookalikes);
    *lookalikes = (struct lookalikes){ arena, .first = map_create(sizeof(const char *)) };
    return lookalikes;
}

void lookalikes_destroy(struct lookalikes *lookalikes)
{
    if (lookalikes)
        map_destroy(lookalikes->first);
    free(lookalikes);
}

void lookalikes_add(struct lookalikes *lookalikes, enum name_kind kind, const char *name,
                    bool is_stored)
{
    if (is_empty(name) || lookalikes->found.count == MAX_FOUND)
        return;
    char key[256] = { (char)kind };
    bool has_domain = kind == NAME_OF_NODE && !isdigit((unsigned char)*name);
    size_t length = MIN(strcspn(name, has_domain ? "." : ""), sizeof key - 1);
    while (length > 1 && strchr(".,;:", name[length - 1]))
        length--;
    for (size_t i = 0; i < length; i++)
        key[i + 1] = (char)tolower((unsigned char)name[i]);
    const char **first = map_slot(lookalikes->first, key, length + 1);
    if (!*first)
        *first = arena_strdup(lookalikes->arena, name);
    if (is_stored || same(*first, name))
        return;
    const char *pair = arena_printf(lookalikes->arena, "%s and %s", *first, name);
    if (!strings_contain(&lookalikes->found, pair))
        strings_add(&lookalikes->found, lookalikes->arena, pair);
}

struct strings lookalikes_found(const struct lookalikes *lookalikes)
{
    return lookalikes->found;
}
