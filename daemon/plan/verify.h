/* verify.h - the next jobs of a `verify`, from where its nodes stand. */
#pragma once
#include "model/verdict.h"
#include "plan/request.h"

/* The most nodes in the round under load, and under --all-pairs. */
enum { MAX_LOADED_NODES = 2048, MAX_ALL_PAIRS_NODES = 512 };

/* Whether its jobs run this check on this stack. */
bool verify_runs(const struct request *request, const struct duty *duty);

/* None once every node is decided. A node that cannot have the job it needs becomes untested. */
struct orders plan_verify(const struct situation *situation, const struct request *request,
                          struct verdict *verdicts, uint64_t seed);
