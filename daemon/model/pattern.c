#include "model/pattern.h"

#include "base/memory.h"
#include <string.h>

static const struct pattern_kind kinds[] = {
    { "latency", "latency", "us", OF_PAIR, 8 },
    { "bandwidth", "bandwidth", "MB/s", OF_PAIR, 1 << 20 },
    { "bibandwidth", "bibandwidth", "MB/s", OF_PAIR, 1 << 20 },
    { "message-rate", "message_rate", "Messages/s", OF_PAIR, 8 },
    { "allgather", "latency", "us", OF_ALL, 8 },
    { "allreduce", "latency", "us", OF_ALL, 8 },
    { "alltoall", "latency", "us", OF_ALL, 8 },
    { "bcast", "latency", "us", OF_ALL, 8 },
    { "barrier", "latency", "us", OF_ALL, NO_BYTES },
    { "iallreduce", "latency", "us", OF_ALL, 64 << 10 },
    { "ialltoall", "latency", "us", OF_ALL, 64 << 10 },
    { "ineighbor-alltoallv", "latency", "us", OF_ALL, 64 << 10 },
    { "stream", "memory_bandwidth", "MB/s", OF_NODE, 64 << 20 },
    { "noise", "quantum", "us", OF_NODE, NO_BYTES },
    { "stencil", "strong_step", "us", OF_SCALE, 32 << 20 },
};

const struct pattern_kind *pattern_kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (same(kinds[i].name, name))
            return &kinds[i];
    return NULL;
}

struct strings pattern_names(struct arena *arena)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        strings_add(&names, arena, kinds[i].name);
    return names;
}

/* Two collectives in one check would both be its "latency", so each then gets its pattern's name.
 */
const char *pattern_metric_name(const struct pattern_kind *kind, const char *metric,
                                const struct check *check, struct arena *arena)
{
    for (size_t i = 0; i < check->pattern_count && kind->reach == OF_ALL; i++) {
        const struct pattern_kind *other = pattern_kind_named(check->patterns[i].name);
        if (other && other != kind && same(other->metric, kind->metric)) {
            char *name = arena_printf(arena, "%s_%s", kind->name, metric);
            for (char *dash; (dash = strchr(name, '-'));)
                *dash = '_';
            return name;
        }
    }
    return metric;
}

enum layout pattern_layout(const struct pattern_kind *kind)
{
    if (kind->reach == OF_PAIR)
        return LAYOUT_PAIRS;
    return kind->reach == OF_NODE ? LAYOUT_EACH : LAYOUT_TOGETHER;
}
