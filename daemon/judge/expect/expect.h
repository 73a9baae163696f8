/* expect.h - step 1 as a detector runs it: samples are held to the yardstick, and in time teach it.
 */
#pragma once
#include "judge/detector.h"

struct observations {
    struct observation *items;
    size_t count;
};

/* ---- observe.c */

/* In order of time, and otherwise the same however they were stored. Free the items. */
struct sample_list detector_read(const struct detector *detector, int64_t node, int64_t since_us,
                                 int64_t until_us);
/* How many of the samples belong to the job of the first. */
size_t job_length(const struct sample *samples, size_t count);
void detector_place(const struct detector *detector, const struct observation *observation,
                    struct sample_place *place);
bool detector_observe(struct detector *detector, const struct sample *sample,
                      struct sample_place *place, struct kept *kept);
/* Fills in what a job's samples say of each other, and the levels that pages show. */
void note_job(struct detector *detector, struct kept *kept, size_t count);

/* ---- teach.c: which samples the yardstick learns from, and when */

/* A young series cannot wait so long, and learns from the first half of its life. */
#define LAG_US (2 * DAY_US)
bool is_grown(const struct series *series, int64_t now_us);

/* Learns from what has become old enough by a time. */
void learn_due(struct detector *detector, int64_t now_us);
/* Gives a level to the series that have none, in the latest job. That begins at `job`. */
void learn_new_series(struct detector *detector, struct kept *job);

/* ---- guide.c */

/* Sets the `guide` of each series that is still learning its blocks, from samples up to a time. */
void find_guides(struct detector *detector, int64_t until_us);

/* ---- doubt.c */

/* Moves the samples that met no suspect to the front, and returns how many they are. */
size_t drop_doubted(struct detector *detector, struct observation *items, size_t count);
