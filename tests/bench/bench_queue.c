/* The real planner in simulated clusters: what covering a busy one costs, and how long the gate
 * takes on an empty one. Times are simulated, so the figures are the same on every machine. */
#include "base/clock.h"
#include "base/memory.h"
#include "sim/maintenance.h"
#include <math.h>
#include <stdio.h>

enum { NODES = 1500, SEEDS = 5, DAYS = 10 };

static const char *const rank_names[] = { "first", "in turn", "last" };

static double mean_wait_min(const struct queue_tally *tally)
{
    return tally->user_wait_us / (double)tally->user_jobs / MINUTE_US;
}

static void cover(uint64_t seed, enum guest_rank rank)
{
    const struct queue_model model = { NODES, 0.95, rank, seed };
    struct guest *guest = guest_create(&model, "cluster: {scheduler: slurm}");
    struct batch_queue *alone = queue_create(&model, GUEST_START_US);
    for (int64_t time_us = 0; time_us <= DAYS * DAY_US; time_us += GUEST_STEP_US)
        queue_advance(alone, GUEST_START_US + time_us, NULL, NULL);
    guest_run(guest, 3 * DAY_US);
    double first = guest_measured_share(guest, 3 * DAY_US), least = 1;
    for (int hour = 3 * 24; hour < DAYS * 24; hour++) {
        guest_run(guest, HOUR_US);
        least = fmin(least, guest_measured_share(guest, 3 * DAY_US));
    }
    struct queue_tally with = queue_tally(guest->queue), without = queue_tally(alone);
    printf("%4d  %-8s %5.1f%%  %9.1f%%  %8.1f%%  %6.3f%%  %6d  %8.0f  %8.1f  %+7.1f\n", (int)seed,
           rank_names[rank], 100 * with.user_node_us / NODES / (DAYS * DAY_US), 100 * first,
           100 * least, 100 * guest_cost_share(guest), guest->most_queued,
           (double)guest->job_count / DAYS, mean_wait_min(&without),
           mean_wait_min(&with) - mean_wait_min(&without));
    guest_destroy(guest);
    queue_destroy(alone);
}

static void verify(const char *name, size_t slow, double cost, size_t dead)
{
    int64_t longest_us = 0;
    size_t most_jobs = 0, wrong = 0, wrong_passes = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct maintenance *m = maintenance_create(NODES, seed);
        maintenance_remember(m, 6);
        for (size_t i = 0; i < slow; i++)
            m->ailments[i * NODES / slow].link = cost;
        for (size_t i = 0; i < dead; i++)
            m->ailments[1 + i * NODES / dead].sinks_jobs = true;
        maintenance_verify(m);
        for (size_t i = 0; i < NODES; i++) {
            bool is_wrong = m->verdicts[i].state != (m->ailments[i].sinks_jobs ? VERDICT_UNTESTED
                                                     : m->ailments[i].link > 0 ? VERDICT_FAIL
                                                                               : VERDICT_PASS);
            wrong += is_wrong;
            wrong_passes += is_wrong && m->verdicts[i].state == VERDICT_PASS;
        }
        longest_us = MAX(longest_us, m->duration_us);
        most_jobs = MAX(most_jobs, m->job_count);
        maintenance_destroy(m);
    }
    printf("%-32s %7.1f  %5zu  %zu of %d, %zu of them passes\n", name,
           (double)longest_us / MINUTE_US, most_jobs, wrong, SEEDS * NODES, wrong_passes);
}

int main(void)
{
    printf(
        "%d nodes for %d days. Shares of nodes measured within 3 days; users' waits in minutes.\n",
        NODES, DAYS);
    puts("seed  priority    use  at day 3  least after     cost  queued  jobs/day      wait    "
         "added");
    for (enum guest_rank rank = GUESTS_FIRST; rank <= GUESTS_LAST; rank++)
        for (uint64_t seed = 1; seed <= SEEDS; seed++)
            cover(seed, rank);

    printf("\nverify of %d nodes, the worst of %d seeds\n%-32s minutes   jobs  wrong verdicts\n",
           NODES, SEEDS, "");
    verify("healthy", 0, 1, 0);
    verify("15 nodes 15% slow", 15, 1.15, 0);
    verify("15 nodes 15% slow, 5 that hang", 15, 1.15, 5);
    verify("all 8% slow", NODES, 1.08, 0);
    return 0;
}
