/* Scores the judge on simulated months, and shows what it got wrong. */
#include "base/memory.h"
#include "sim/trial.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: sim_judge [OPTION]...\n"
    "  --seed N (1)  --months N (10)  --nodes N (256)  --days N (30)  --measures N (6)\n"
    "  --partners N (3)  --sweeps-per-day N (6)  --spread SECONDS (0)  --switch-size N (16)\n"
    "  --faults BITS   which kinds to inject: see enum flaw_kind; 0 for none (all)\n"
    "  --weather N     0 usual, 1 wild nodes and lasting congestion, 2 two humps and memory, 3 "
    "noisy\n"
    "  --feed N        0 one import, 1 a pass for each sweep, 2 live with re-runs\n"
    "  --job-nodes N   measure in jobs on about N neighbours, at times within the spread\n"
    "  --verbose 1     show each miss and stray\n";

enum {
    SEED,
    MONTHS,
    NODES,
    DAYS,
    MEASURES,
    PARTNERS,
    SWEEPS,
    SPREAD,
    SWITCH,
    FAULTS,
    WEATHER,
    FEED,
    JOB_NODES,
    VERBOSE,
    OPTIONS
};

static struct machine *make_machine(const long *given, long month)
{
    struct machine_options options = machine_defaults((uint64_t)(given[SEED] + month));
    options.node_count = (int)given[NODES];
    options.days = (int)given[DAYS];
    options.measure_count = (int)given[MEASURES];
    options.partners = (int)given[PARTNERS];
    options.sweep_us = DAY_US / given[SWEEPS];
    options.spread_us = given[SPREAD] * SECOND_US;
    options.switch_size = (int)given[SWITCH];
    options.job_nodes = (int)given[JOB_NODES];
    machine_set_weather(&options, (enum weather_kind)given[WEATHER]);
    struct machine *machine = machine_create(&options);
    machine_add_flaws(machine, (unsigned)given[FAULTS]);
    return machine;
}

static void score_months(const long *given)
{
    size_t right = 0, strays = 0, samples = 0, reruns = 0, tried[FLAW_KINDS] = { 0 },
           found[FLAW_KINDS] = { 0 };
    double sweeps[FLAW_KINDS] = { 0 }, most_sweeps[FLAW_KINDS] = { 0 };
    for (long month = 0; month < given[MONTHS]; month++) {
        struct trial *trial = trial_of(make_machine(given, month), (enum trial_feed)given[FEED]);
        struct score score = trial_score(trial);
        right += score.right;
        strays += score.strays;
        samples += trial->sample_total;
        reruns += trial->rerun_count;
        for (size_t i = 0; i < trial->machine->flaw_count; i++) {
            enum flaw_kind kind = trial->machine->flaws[i].kind;
            tried[kind]++;
            found[kind] += score.found[kind];
            sweeps[kind] += score.sweeps[kind];
            most_sweeps[kind] = MAX(most_sweeps[kind], score.sweeps[kind]);
        }
        if (given[VERBOSE] && !score.right) {
            printf("seed %ld:\n", given[SEED] + month);
            trial_print(trial);
        }
        trial_destroy(trial);
    }
    printf("%zu of %ld months wholly right, %zu stray incidents, re-runs add %.1f%%\n", right,
           given[MONTHS], strays, 100.0 * (double)reruns / (double)samples);
    for (int kind = 0; kind < FLAW_KINDS; kind++)
        if (tried[kind])
            printf("  %-10s %zu of %zu, in %.1f sweeps (at most %.0f)\n", flaw_names[kind],
                   found[kind], tried[kind], sweeps[kind] / (double)MAX(found[kind], (size_t)1),
                   most_sweeps[kind]);
}

int main(int argc, char **argv)
{
    static const char *const names[OPTIONS] = {
        "seed",   "months",      "nodes",  "days",    "measures", "partners",  "sweeps-per-day",
        "spread", "switch-size", "faults", "weather", "feed",     "job-nodes", "verbose"
    };
    long given[OPTIONS] = { 1, 10, 256, 30, 6, 3, 6, 0, 16, ALL_FLAWS };
    struct option known[OPTIONS + 1] = { 0 };
    for (int i = 0; i < OPTIONS; i++)
        known[i] = (struct option){ names[i], required_argument, NULL, i };
    for (int index; (index = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (index >= OPTIONS) {
            fputs(usage, stderr);
            return 2;
        }
        given[index] = strtol(optarg, NULL, 0);
    }
    score_months(given);
    return 0;
}
