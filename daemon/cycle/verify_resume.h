/* verify_resume.h - `verify --resume`: from a drain, through a reservation, back into service.
 *
 * No step lets users onto a node that has not passed: a node is reserved before it is resumed, and
 * drained again before the reservation goes. What is owed to the scheduler is stored first, and
 * each step may be repeated, so whoever turns the cycle next can finish it. */
#pragma once
#include "cycle/steps.h"
#include "model/request.h"
#include "model/verify_result.h"

/* Reserves and resumes the request's drained nodes. */
int resume_begin(const struct turn *turn, const struct request *request, struct pl_error *err);

/* Fills in the request's `resumed` and `own_reservation`. */
int resume_recall(const struct turn *turn, struct request *request, struct pl_error *err);

/* Stores which nodes are to be drained again, and why. Call it inside a transaction. */
int resume_settle(const struct turn *turn, const struct request *request,
                  const struct verify_result *result, struct pl_error *err);

/* Drains those, and deletes the reservation. It fails while one of our jobs is still ending. */
int resume_end(const struct turn *turn, const struct request *request, struct pl_error *err);
