/* Scores the judge on simulated months, and shows what it got wrong. */
#include "base/memory.h"
#include "sim/scene.h"
#include "sim/score.h"
#include "stats/robust.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Of one kind of fault, or of several. */
struct tally {
    size_t tried, found;
    double *hours;       /* to the alert, for those found */
    double *least_hours; /* to the second job that it touched, for all */
};

static const struct {
    const char *name;
    unsigned kinds;
} families[] = {
    { "any node", (FLAW(LEAF) - 1) | FLAW(CRASHER) | FLAW(HOST) },
    { "any switch", FLAW(LEAF) | FLAW(POD) | FLAW(UPLINK) },
};

struct totals {
    size_t right, strays, samples, reruns, passes;
    int64_t judge_cpu_us;
    struct tally kinds[FLAW_KINDS], families[COUNT_OF(families)];
};

static void count(struct tally *tally, const struct flaw *flaw, const struct score *score)
{
    *array_push(tally->least_hours, tally->tried) =
        flaw->second_us ? (double)(flaw->second_us - flaw_counts_from(flaw)) / HOUR_US : INFINITY;
    if (score->found[flaw->kind])
        *array_push(tally->hours, tally->found) = score->hours[flaw->kind];
}

static void add_month(struct totals *totals, const struct trial *trial, const struct score *score)
{
    const struct machine *machine = trial->machine;
    totals->right += score->right;
    totals->strays += score->strays;
    totals->samples += trial->sample_total;
    totals->reruns += trial->rerun_count;
    totals->passes += trial->pass_count;
    totals->judge_cpu_us += trial->judge_cpu_us;
    printf("seed %" PRIu64 ": %s", machine->options.seed, score->right ? "right" : "wrong");
    for (const struct flaw *flaw = machine->flaws; flaw < machine->flaws + machine->flaw_count;
         flaw++) {
        if (flaw->kind == FLAW_FASTER)
            continue;
        count(&totals->kinds[flaw->kind], flaw, score);
        for (size_t i = 0; i < COUNT_OF(families); i++)
            if (families[i].kinds & 1U << flaw->kind)
                count(&totals->families[i], flaw, score);
        if (!score->found[flaw->kind])
            printf(" -%s%s", flaw_names[flaw->kind], flaw->job_count < 2 ? "(unseen)" : "");
    }
    if (score->strays)
        printf(" +%zu stray%s", score->strays, plural(score->strays));
    putchar('\n');
}

static void show_tally(const char *name, struct tally *tally)
{
    double worst = -INFINITY;
    for (size_t i = 0; i < tally->found; i++)
        worst = fmax(worst, tally->hours[i]);
    if (tally->tried)
        printf("  %-10s %3zu of %-3zu", name, tally->found, tally->tried);
    if (tally->found)
        printf("  median %5.1f h, worst %5.1f h", robust_median(tally->hours, tally->found), worst);
    if (tally->tried)
        printf("  (second job after %.1f h)\n", robust_median(tally->least_hours, tally->tried));
    free(tally->hours);
    free(tally->least_hours);
}

static void show_totals(struct totals *totals, int months)
{
    double judge_s = (double)totals->judge_cpu_us / SECOND_US;
    printf("%zu of %d months wholly right, %zu stray incidents, re-runs add %.1f%%\n",
           totals->right, months, totals->strays,
           100.0 * (double)totals->reruns / (double)MAX(totals->samples, 1U));
    for (int kind = 0; kind < FLAW_KINDS; kind++)
        show_tally(flaw_names[kind], &totals->kinds[kind]);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        show_tally(families[i].name, &totals->families[i]);
    printf("  a month: %zu samples, %zu passes, %.2f s of CPU in the judge and %.2f s outside it\n",
           (totals->samples + totals->reruns) / (size_t)months, totals->passes / (size_t)months,
           judge_s / months, ((double)clock() / CLOCKS_PER_SEC - judge_s) / months);
}

int main(int argc, char **argv)
{
    struct scene scene;
    if (scene_read(argc, argv, "busy", &scene) != argc) {
        fprintf(stderr, "usage: sim_judge [OPTION]...\n%s", scene_usage);
        return 2;
    }
    struct totals totals = { 0 };
    for (int month = 0; month < scene.months; month++) {
        struct machine *machine = scene_machine(&scene, scene.options.seed + (uint64_t)month);
        struct trial *trial = trial_create(machine);
        trial->pass_every_us = scene.pass_every_us;
        trial_run(trial, scene.feed, machine->options.start_us, machine_end_us(machine));
        struct score score = trial_score(trial);
        add_month(&totals, trial, &score);
        if (scene.verbose)
            trial_print(trial);
        fflush(stdout);
        trial_destroy(trial);
    }
    show_totals(&totals, scene.months);
    return 0;
}
