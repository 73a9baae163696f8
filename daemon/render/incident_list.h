/* incident_list.h - incidents, a line each. */
#pragma once
#include "model/incident_list.h"
#include "render/json.h"
#include "render/table.h"

/* Adds `incidents` and `total`. */
void json_put_incident_list(json_t *object, const struct incident_list *list);
void incident_list_print(const struct incident_list *list, struct terminal *terminal);

enum tone incident_tone(const struct incident *incident);
/* "open, acked" or "merged into 7". */
const char *incident_state_phrase(const struct incident *incident, struct arena *arena);
