/* request.h - asking for a `run` or a `verify`. cycle/requests.h carries it out. */
#pragma once
#include "action/actor.h"
#include "model/request_view.h"

/* Checks the request against the nodes and stores it. An actor that can wait asks the scheduler for
 * the nodes afresh, and returns only when the request has ended. `against` is a mark's id or text,
 * or NULL. */
int request_submit(const struct actor *actor, struct request *request, const char *against,
                   struct request_view *view, struct pl_error *err);

/* The jobs that a `run` would start with. Stores no request. */
int request_preview(const struct actor *actor, struct request *request,
                    struct job_previews *previews, struct pl_error *err);
