/* standings.h - where each node stands by the judge's yardstick. Nothing else in the product says
 * "slower than its peers".
 *
 * A node that the judge holds to be at fault stands at the size of that finding. Any other stands
 * at the middle of its latest samples, without those that some other culprit explains. */
#pragma once
#include "model/standing.h"
#include "query/expectations.h"

/* Opens the expectations for the samples that standings_at reads. */
int standings_open(struct survey *survey, int64_t time_us, struct expectations *expectations,
                   struct pl_error *err);

/* Where the chosen nodes (NULL for all) stood at a time, by index in the cluster. The measure may
 * be NULL. Unless *standings is NULL, the array of an earlier call is filled again. Leaves nothing
 * to close. */
int standings_at(struct expectations *expectations, const struct measure *measure, int64_t time_us,
                 const struct node_choice *nodes, struct node_standing **standings,
                 struct pl_error *err);
