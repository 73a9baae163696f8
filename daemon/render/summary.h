/* summary.h - an incident in a few sentences, and the commands that an admin would try next. */
#pragma once
#include "model/evidence.h"

/* Sets the incident's `summary` and `next`. */
void incident_word(struct incident *incident, const struct evidence *evidence, struct arena *arena);

/* Adds to a worded incident that `incident->drained` is drained, and how to bring it back.
 * `undrain` is the scheduler's own command, or NULL where `verify --resume` works. */
void incident_word_drain(struct incident *incident, const char *undrain, struct arena *arena);

struct strings incident_advice(const struct incident *incident, const struct evidence *evidence,
                               struct arena *arena);
