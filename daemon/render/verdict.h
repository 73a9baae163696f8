/* verdict.h - the gate's verdicts, as the sentences of a result. */
#pragma once
#include "model/cluster.h"
#include "model/request.h"
#include "model/verdict.h"
#include "model/verify_result.h"

/* Fills in the result's lists of nodes and of switches. There is a verdict for each node. */
void verdicts_describe(const struct request *request, const struct cluster *cluster,
                       const struct verdict *verdicts, const struct missed_versions *missed,
                       struct arena *arena, struct verify_result *result);
