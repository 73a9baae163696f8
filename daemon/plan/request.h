/* request.h - the jobs of a `run`, and what they share with those of a `verify`. */
#pragma once
#include "model/request.h"
#include "plan/orders.h"

/* Refuses a request that names an unknown check, stack or node, or that would measure nothing. */
int request_check(const struct situation *situation, const struct request *request,
                  struct pl_error *err);

/* Why the request's jobs cannot have this node, and what to do about it; or NULL if they can. */
const char *request_obstacle(const struct request *request, const struct node *node,
                             struct arena *arena);

bool request_wants(const struct request *request, const struct duty *duty);

/* All the jobs of a `run`. */
struct orders plan_run(const struct situation *situation, const struct request *request,
                       uint64_t seed);
