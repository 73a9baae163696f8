/* choose.h - step 4: which few candidates are to blame. */
#pragma once
#include "judge/detector.h"

/* ---- choose.c */

typedef void suspect_visitor(void *context, struct candidate_key key, int64_t since_us);
/* The few candidates that best explain what no finding does, and the nodes that rival them. It
 * leaves out neighbours that may be no more than a long path. */
void visit_suspects(struct detector *detector, suspect_visitor *visit, void *context);
/* Confirms the culprits that have proof and a lead. */
void choose_culprits(struct detector *detector);
/* Adds those that have neither yet, and wishes for the jobs that would tell. */
void choose_suspects(struct detector *detector, struct findings *suspects);

/* ---- distance.c */

/* Until its blocks are known, a long path makes suspects of its ends, and must yet be learned. */
bool may_be_far(const struct detector *detector, const struct observation *seen);
