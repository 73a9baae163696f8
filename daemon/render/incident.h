/* incident.h - an incident as the API and the webhook spell it. */
#pragma once
#include "model/incident.h"
#include <inttypes.h>
#include <jansson.h>

/* A format for the dashboard's address and an id. */
#define INCIDENT_URL "%s#/incident/%" PRId64

/* A new object, without evidence and timeline. `dashboard_url` is NULL for no link. */
json_t *json_incident(const struct incident *incident, const char *dashboard_url);

/* Sets the `url` of such an object. */
void json_incident_link(json_t *incident, const char *dashboard_url);

/* "mlx5_0.firmware went from 28.39.1002 to 28.40.1000". */
const char *cause_phrase(const struct cause *cause, struct arena *arena);
