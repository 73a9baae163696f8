/* incidents.h - what the commands that act on incidents share. */
#pragma once
#include "api/api.h"
#include "model/incident.h"

#define INCIDENT_PARAM(flags)                                  \
    {                                                          \
        "id", PARAM_INTEGER, PARAM_POSITIONAL | (flags), "ID", \
            "The incident, as `incidents` lists it"            \
    }

/* The call's `reason`, trimmed, or "". NULL if it is too long. */
const char *arg_reason(const struct call *call, struct pl_error *err);

/* Brings the open incidents up to date with a changed mark or node. Over HTTP that is left to the
 * daemon, which sees to it a little later. */
int incidents_reword(const struct call *call, struct pl_error *err);
