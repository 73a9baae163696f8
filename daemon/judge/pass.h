/* pass.h - what a pass runs beside the detectors. For the files of judge/ alone. */
#pragma once
#include "judge/state.h"

/* judge.c. Facts are in the pass's arena; the caller frees the samples' items. */
struct facts facts_at(const struct judge *judge, const char *node, int64_t time_us);
struct sample_list samples_between(const struct judge *judge, int64_t measure, int64_t node,
                                   int64_t since_us, int64_t until_us);
struct measure_period period_of(const struct judge *judge, int64_t measure);
bool differ_only_in_stack(const struct measure *a, const struct measure *b);

/* findings.c. Whatever makes findings takes its earlier ones out of the judge's list. It then
 * either returns them as they were, or replaces them with what it has found now. */
typedef bool finding_filter(const struct finding *finding, const void *context);
struct findings judge_take_findings(struct judge *judge, finding_filter *filter,
                                    const void *context);
void judge_return_findings(struct judge *judge, struct findings taken);
void judge_replace_findings(struct judge *judge, struct findings taken, struct findings found);

/* feed.c. Returns how many samples it judged. */
size_t judge_measure(struct judge *judge, const struct measure *measure,
                     struct measure_period period);

/* limits.c. Floors are cheap to try, but contrasts look up facts. */
void try_limits(struct judge *judge, const struct measure *measure, bool with_contrasts);
const struct contrast *contrast_named(const struct judge *judge, const struct measure *measure,
                                      const char *name); /* or NULL */
bool is_floor_finding(const struct finding *finding);
bool another_stack_meets_floor(struct judge *judge, const struct finding *finding);

/* hardware.c */
void find_hardware(struct judge *judge);
