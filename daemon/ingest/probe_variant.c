/* probe_variant.c - whether a launch got what its variant asked for. Libraries ignore settings that
 * they do not know, so only what the probe saw counts. */
#include "ingest/probe_transcript.h"
#include <string.h>

static const struct variant *variant_of(const struct transcript *transcript)
{
    const struct check *check = transcript->check;
    for (size_t i = 0; i < check->variant_count; i++)
        if (same(check->variants[i].name, transcript->run->variant))
            return &check->variants[i];
    return NULL;
}

static int thread_rank(const char *level)
{
    static const char *const levels[] = { "single", "funneled", "serialized", "multiple" };
    return word_index(levels, sizeof levels / sizeof *levels, level);
}

struct paths_seen {
    bool has_path, used_shm, used_tcp;
    bool has_adapter; /* of a fabric */
};

static struct paths_seen observe(const struct transcript *transcript)
{
    struct paths_seen seen = { 0 };
    size_t i;
    const json_t *line;
    json_array_foreach (transcript->lines, i, line) {
        const char *path = json_get_text(line, "path"), *fact = json_get_text(line, "fact");
        seen.has_path |= !is_empty(path);
        seen.used_shm |= same(path, "shm");
        seen.used_tcp |= same(path, "tcp");
        seen.has_adapter |= ends_with(fact, ".link_layer") || ends_with(fact, ".link");
    }
    return seen;
}

const char *transcript_effect(const struct transcript *transcript)
{
    const struct variant *variant = variant_of(transcript);
    const json_t *start = transcript_find(transcript, "start");
    struct paths_seen seen = observe(transcript);
    if (!variant || !start || !seen.has_path)
        return NULL;
    const char *asked = option_value(&variant->args, "--thread-level", NULL, NULL);
    const char *granted = json_get_text(start, "thread_level");
    bool shm_off = strings_contain(&variant->features, "shm-off");
    bool progress = strings_contain(&variant->features, "async-progress") &&
                    starts_with(json_get_text(start, "family"), "openmpi");

    if (asked && !is_empty(granted) && thread_rank(granted) < thread_rank(asked))
        return arena_printf(transcript->arena,
                            EFFECT_NONE "the MPI grants the thread level %.20s, not %s", granted,
                            asked);
    /* Traffic that loops through an adapter without counters looks like shared memory too. */
    if (shm_off && seen.used_shm)
        return seen.has_adapter ? EFFECT_UNSEEN "no traffic was seen outside shared memory"
                                : EFFECT_NONE "shared memory stayed on";
    if (progress && !seen.used_tcp)
        return EFFECT_NONE "Open MPI has a progress thread only for TCP";
    return asked || shm_off || progress ? EFFECT_TAKEN : NULL;
}
