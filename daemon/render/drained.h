/* drained.h - what an incident says once plumbline has drained its node. */
#pragma once
#include "model/incident.h"

/* Adds to the summary that `incident->drained` is drained, and puts first in `next` the command
 * that brings it back, in place of a `verify` that would refuse it. */
void incident_word_drain(struct incident *incident, const char *command, struct arena *arena);

/* That command. `undrain` is the scheduler's own, or NULL where `verify --resume` works. */
const char *drain_command(const char *node, const char *undrain, struct arena *arena);
