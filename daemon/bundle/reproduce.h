/* reproduce.h - the script in a bundle, which repeats an incident's measurement. */
#pragma once
#include "model/config.h"

/* The check's own job on these hosts, under a comment that says what it needs. Where the
 * configuration has no such check, as for imported samples, it runs the matching OSU benchmark.
 * NULL if there is none either. */
const char *reproduce_script(const struct config *config, const struct measure *measure,
                             const struct strings *hosts, struct arena *arena);

/* A command line for the OSU benchmark that measures the same, or NULL. */
const char *osu_command(const struct config *config, const struct measure *measure,
                        const struct strings *hosts, struct arena *arena);
