/* summary.h - an incident in a few sentences, and the commands that an admin would try next. */
#pragma once
#include "model/evidence.h"

/* Sets the incident's `summary` and `next`. */
void incident_word(struct incident *incident, const struct evidence *evidence, struct arena *arena);

struct strings incident_advice(const struct incident *incident, const struct evidence *evidence,
                               struct arena *arena);
