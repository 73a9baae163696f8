/* evidence.h - why an incident is believed, in JSON and for people. */
#pragma once
#include "model/evidence.h"
#include "model/incident.h"
#include "render/table.h"
#include <jansson.h>

enum { INCIDENT_LABEL_WIDTH = 11 };

/* The text for the incident's `evidence`. */
char *evidence_json(const struct evidence *evidence, const struct incident *incident,
                    struct arena *arena);

void evidence_print(const struct incident *incident, struct terminal *terminal);
