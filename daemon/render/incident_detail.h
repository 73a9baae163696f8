/* incident_detail.h - one incident, with its evidence and timeline. */
#pragma once
#include "model/incident_detail.h"
#include "render/json.h"
#include "render/table.h"

json_t *json_incident_detail(const struct incident_detail *detail); /* a new object */
void incident_print(const struct incident_detail *detail, struct terminal *terminal);
