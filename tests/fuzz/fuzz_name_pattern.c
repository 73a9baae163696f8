/* A --name-pattern on the first line, and a path on the second. */
#include "ingest/name_pattern.h"
#include "support/fuzz.h"
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct pl_error err;
    struct path_fields fields;
    char *path = arena_strndup(arena, (const char *)data, size), *pattern = strsep(&path, "\n");
    if (path && name_pattern_check(pattern, &err) == 0)
        name_pattern_match(pattern, path, arena, &fields);
    path_fields_guess(pattern, arena);
    arena_destroy(arena);
    return 0;
}
