/* incident_list.h - the incidents that a question found. */
#pragma once
#include "model/incident.h"

struct incident_list {
    struct incident *items;
    size_t count;
    size_t total;              /* with those that a limit left out */
    const char *dashboard_url; /* NULL for no links */
};
