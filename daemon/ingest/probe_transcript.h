/* probe_transcript.h - the lines that one launch of the probe printed (docs/probe.md), picked out
 * from whatever its libraries and launcher printed around them. */
#pragma once
#include "ingest/ingest.h"
#include "render/json.h"

struct transcript {
    const struct check *check;
    struct run *run;
    const struct sink *sink;
    struct arena *arena;
    struct strings nodes; /* the run's */

    json_t *lines;          /* those that can be trusted, in order */
    const char *damage;     /* why others cannot, or NULL */
    bool too_new;           /* its protocol is one that this version cannot read */
    struct map *by_name;    /* the run's nodes */
    const char *stray_host; /* one that is none of the run's nodes, or NULL */
};

/* Fills in all from `nodes` on. */
void transcript_read(struct transcript *transcript);
void transcript_free(struct transcript *transcript);

/* The first line of a type, or NULL. */
const json_t *transcript_find(const struct transcript *transcript, const char *type);
/* The run's node that the probe named, or NULL for none. The job tells the probe their names. */
const char *transcript_node(struct transcript *transcript, const json_t *host);

bool line_is(const json_t *line, const char *type);

/* The value of FACT_EFFECT, or NULL if the variant asks for nothing that the output shows. */
const char *transcript_effect(const struct transcript *transcript);

/* Hands the facts and counters to the sink. */
int transcript_give_facts(struct transcript *transcript, struct pl_error *err);
