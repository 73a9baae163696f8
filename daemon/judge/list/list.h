/* list.h - step 2: the candidates, and the samples that each keeps. */
#pragma once
#include "judge/detector.h"

/* ---- candidates.c */

/* With no topology, runs of names stand in for leaves and pods, of any size between these. */
enum { FEWEST_NEIGHBOURS = 8, MOST_NEIGHBOURS = 512 };

typedef void candidate_visitor(void *context, struct candidate_key key, bool twice);
void list_candidates(const struct detector *detector, const struct sample_place *place,
                     int64_t time_us, candidate_visitor *visit, void *context);
struct candidate *candidate_find(const struct detector *detector, struct candidate_key key);
struct candidate *candidate_list(struct detector *detector, struct candidate_key key);
struct candidate_key node_key(int64_t node);
uint32_t run_width(struct candidate_key key); /* of neighbours; else 0 */
bool runs_overlap(uint64_t a, uint64_t b);
bool is_in_run(uint64_t id, struct seat seat);
/* Whether it is the run of one of the leaves or pods that were found. */
bool is_block(const struct detector *detector, const struct candidate *candidate);

/* ---- changes.c */

void load_changes(struct judge *judge, int64_t since_us);
bool change_concerns(const struct node_change *change, const struct measure *measure);
/* A change may harm one kind of hardware only, so each group has a candidate of its own. */
uint64_t change_in_group(uint64_t change, const char *group);
/* The node's next change that bears on a sample of that time, or NULL. Start with NULL. */
const struct node_change *next_change(const struct detector *detector, const struct node *node,
                                      int64_t time_us, const struct node_change *change);
/* The one of those that is a candidate's, or NULL. */
const struct node_change *change_of_candidate(const struct detector *detector,
                                              const struct node *node, int64_t time_us,
                                              uint64_t id);
/* Adds the nodes that have got a culprit's change by a time. */
void add_recipients(const struct detector *detector, struct culprit *culprit, int64_t until_us,
                    struct arena *arena);
/* Adds a job's new nodes that came with that change's value. Returns whether there were any. */
bool add_newcomers(const struct detector *detector, struct culprit *culprit,
                   const struct sample *samples, size_t count);

/* ---- names.c */

uint64_t hash_name(uint64_t hash, const char *name);
/* Of a switch, link, group or fact. */
uint64_t name_id(const char *name);
/* Who the candidate is, by name. Its latest sample tells. */
struct culprit candidate_culprit(const struct detector *detector, const struct candidate *candidate,
                                 struct arena *arena);
const char *candidate_name(const struct detector *detector, const struct candidate *candidate);
struct candidate_key culprit_key(const struct culprit *culprit);

/* ---- entries.c */

size_t start_of_job(const struct detector *detector, const struct candidate *candidate,
                    size_t last);
/* While its level is a guess. */
bool may_yet_turn_bad(const struct detector *detector, const struct observation *seen);
void reweigh(struct detector *detector, struct candidate *candidate);
void detector_weigh_all(struct detector *detector);
void forget_old_entries(struct detector *detector);
void delist_empty(struct detector *detector);
/* Drops the samples that nothing needs, or with `lazily` only if they have become many. */
void detector_compact(struct detector *detector, bool lazily);
