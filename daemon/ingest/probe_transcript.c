#include "ingest/probe_transcript.h"
#include "base/hostlist.h"
#include "base/map.h"
#include <string.h>

enum { PROTOCOL_VERSION = 1 };

/* A launcher may put a tag before it, or a library half a line. */
static const char MARK[] = "{\"plumbline\":";

bool line_is(const json_t *line, const char *type)
{
    return same(json_get_text(line, "type"), type);
}

/* Returns false if nothing in the output can be trusted. */
static bool read_line(struct transcript *transcript, const char *text, size_t length,
                      json_int_t *next)
{
    json_t *line = json_loadb(text, length, JSON_REJECT_DUPLICATES, NULL);
    json_int_t version, sequence;
    if (!line || json_unpack(line, "{s:I, s:I}", "plumbline", &version, "seq", &sequence) < 0 ||
        sequence > INT32_MAX) {
        transcript->damage = "a line of its output is garbled";
        json_decref(line);
        return true;
    }
    json_array_append_new(transcript->lines, line);
    transcript->too_new = version > PROTOCOL_VERSION;
    if (sequence < *next)
        transcript->damage = "several processes printed as rank 0, so their lines may be spliced";
    else if (sequence > *next && !transcript->damage)
        transcript->damage = "lines are missing from its output";
    bool trusted = sequence >= *next && !transcript->too_new;
    *next = sequence + 1;
    return trusted;
}

void transcript_read(struct transcript *transcript)
{
    struct pl_error ignored;
    const struct run *run = transcript->run;
    if (hostlist_expand(run->nodes ? run->nodes : "", transcript->arena, &transcript->nodes,
                        &ignored) < 0)
        transcript->nodes = (struct strings){ 0 };
    transcript->by_name = map_create(sizeof(const char *));
    for (size_t i = 0; i < transcript->nodes.count; i++) {
        const char *node = transcript->nodes.items[i];
        *(const char **)map_slot_name(transcript->by_name, node) = node;
    }
    transcript->lines = json_array();

    json_int_t next = 0;
    for (const char *at = run->out ? run->out : ""; (at = strstr(at, MARK));) {
        size_t length = strcspn(at, "\n");
        if (!read_line(transcript, at, length, &next)) {
            json_array_clear(transcript->lines);
            return;
        }
        at += length;
    }
}

void transcript_free(struct transcript *transcript)
{
    json_decref(transcript->lines);
    map_destroy(transcript->by_name);
}

const json_t *transcript_find(const struct transcript *transcript, const char *type)
{
    size_t i;
    const json_t *line;
    json_array_foreach (transcript->lines, i, line)
        if (line_is(line, type))
            return line;
    return NULL;
}

const char *transcript_node(struct transcript *transcript, const json_t *host)
{
    const char *name = json_string_value(host);
    if (is_empty(name))
        return NULL;
    if (transcript->nodes.count == 1)
        return transcript->nodes.items[0];
    const char **node = map_find_name(transcript->by_name, name);
    if (!node)
        transcript->stray_host = name;
    return node ? *node : NULL;
}
