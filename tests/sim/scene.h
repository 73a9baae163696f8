/* scene.h - named machines with their faults and feeds, and the options that vary them. */
#pragma once
#include "sim/trial.h"

struct scene {
    struct machine_options options; /* with the first seed */
    unsigned flaws;
    enum trial_feed feed;
    int months; /* each with the next seed */
    int64_t pass_every_us;
    int64_t end_step_us; /* its history ends at the latest multiple of this; if 0, in March 2026 */
    bool verbose;
};

extern const char scene_usage[];

/* Reads a command line, whose scene is `usual` unless it names one. Returns the index of the first
 * argument that is no option, or -1 after saying what is wrong. */
int scene_read(int argc, char **argv, const char *usual, struct scene *scene);

/* With its faults, and not yet open. */
struct machine *scene_machine(const struct scene *scene, uint64_t seed);
