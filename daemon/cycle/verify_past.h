/* verify_past.h - what the nodes of a `verify` should measure, going by their past. */
#pragma once
#include "cycle/requests.h"
#include "gate/gate.h"

struct verify_past;

/* Lives in the turn's arena. */
struct verify_past *verify_past_open(const struct round *round, const struct gate *gate,
                                     struct pl_error *err);

/* The measure that the next two calls are about. */
int verify_past_choose(struct verify_past *past, const struct measure *measure,
                       struct pl_error *err);

/* Notes in the sample what an admin has accepted as the new normal for its place. */
void verify_past_allow(const struct verify_past *past, const struct sample_place *place,
                       struct gate_sample *sample);

/* The judge's own yardstick. Where that is too young to have kept this request's samples out, or
 * the request names a mark, one that is learned from the two weeks before. The caller destroys it.
 */
struct yardstick *verify_past_yardstick(struct verify_past *past, struct pl_error *err);
