/* follow.h - a finding, from the job that confirms it to the one that ends it. */
#pragma once
#include "judge/weigh/weigh.h"

/* ---- describe.c: a finding's figures */

/* Of a candidate's samples under a fit. The caller confirms it, or leaves it a suspect. */
struct finding *describe_finding(struct detector *detector, const struct candidate *candidate,
                                 const struct fit *fit, const struct view *view,
                                 struct culprit culprit, struct arena *arena);
/* Counts the job of one entry, and returns the entry after it. */
size_t describe_job(struct detector *detector, struct finding *finding,
                    const struct entries *entries, size_t first, const struct view *view, int cell);
/* A steady fault may be growing, so a week's jobs give its size, or these if that has fewer. */
enum { FEWEST_SIZING_JOBS = 4 };
size_t first_of_week(const struct detector *detector, const struct entries *entries, size_t end);
/* Sets its kind, size, share and value from the entries between `first` and `end`. */
void describe_size(struct detector *detector, struct finding *finding,
                   const struct entries *entries, size_t first, size_t end, const struct view *view,
                   int cell);
/* The same for a steady fault that lasts, from the last week of those entries. */
void describe_week(struct detector *detector, struct finding *finding,
                   const struct entries *entries, size_t first, size_t end, const struct view *view,
                   int cell);
/* Whether its samples were seen to be well in the days before it began. */
bool was_well(struct detector *detector, const struct finding *finding);
/* Adds the jobs before it began, and from them its last good time. */
void describe_past(struct detector *detector, struct finding *finding);

/* ---- watch.c */

struct watch *watch_finding(struct detector *detector, struct finding *finding);
/* If a pair is at fault and shares nodes with one that was before, those nodes are. */
void narrow_by_pairs(const struct detector *detector, struct culprit *culprit, bool is_failing);
/* Late samples may show a stored fault before its onset. It has not got worse for that. */
bool is_known_from_later(const struct detector *detector, const struct finding *finding);
void confirm_finding(struct detector *detector, const struct candidate *candidate,
                     const struct fit *fit, struct finding *finding);
/* Marks the sample with the findings that it met. With `index`, they take it for their review. */
void explain(const struct detector *detector, struct kept *kept, const struct sample_place *place,
             const size_t *index);
void explain_all(struct detector *detector); /* and weighs them again */
struct effect effect_of(const struct finding *finding);
void end_finding(struct detector *detector, struct watch *watch, int64_t ended_us,
                 int64_t closed_us);
/* When its last member left, or 0 while it has one. */
int64_t emptied_us(const struct culprit *culprit);
/* Once a new finding is set aside: which of the findings within it are still borne out. */
void note_parts_apart(struct detector *detector, const struct finding *whole);
/* Ends those whose nodes `verify` has found well by a time. */
void end_cleared_findings(struct detector *detector, int64_t until_us);
/* Ends those that nothing will measure again. */
void end_moot_findings(struct detector *detector);

/* ---- review.c */

/* After a job: ends the findings whose culprits are well again, and brings the rest up to date. It
 * takes those that the job met, or `all` once the level has moved. */
void review_findings(struct detector *detector, bool all);
void wish_for_recoveries(struct detector *detector);

/* ---- behind.c */

/* Whether the entries that look well, from `first_good` on, lack what the rest have gained. */
bool is_still_behind(struct detector *detector, const struct watch *watch, size_t first_good);

/* ---- overlay.c */

/* Whether a switch or change that has proof, but is not yet confirmed, may be why it seems to have
 * grown to that size. */
bool may_be_overlaid(const struct detector *detector, const struct watch *watch, double grown_size);

/* ---- widen.c */

/* Weighs the latest job's paths between a run's own leaves. Returns whether it took those in. */
bool widen_run(struct detector *detector, struct watch *watch);

/* ---- part.c */

/* Blames a switch or run within a group or pod, if it fits the entries up to `end` far better. */
bool narrow_to_part(struct detector *detector, struct watch *watch, size_t end);

/* ---- narrow.c */

/* Those that do not meet the culprit as it is now. */
void drop_cleared_entries(const struct detector *detector, struct watch *watch);
/* Takes out of a wide culprit the paths or nodes that the entries up to `end` show to be well.
 * Returns whether there were any. */
bool narrow_culprit(struct detector *detector, struct watch *watch, size_t end);
