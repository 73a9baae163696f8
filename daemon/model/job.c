#include "model/job.h"

const char *variant_extended(const char *variant, const char *ending, struct arena *arena)
{
    return is_empty(variant) ? ending : arena_printf(arena, "%s-%s", variant, ending);
}

const char *order_pair_list(const struct job_order *order, struct arena *arena)
{
    struct text list = { 0 };
    for (size_t i = 0; i < order->pair_count; i++)
        text_printf(&list, "%s%s:%s", i ? "," : "", order->pairs[i].node, order->pairs[i].peer);
    return text_finish(&list, arena);
}

struct job_progress jobs_progress(const struct jobs *jobs)
{
    struct job_progress progress = { .total = jobs->count };
    for (size_t j = 0; j < jobs->count; j++) {
        const struct job *job = &jobs->items[j];
        progress.done += job_is_final(job);
        progress.running += job->state == JOB_RUNNING;
        if (!job_is_final(job) && (!progress.next || job->state > progress.next->state))
            progress.next = job;
    }
    return progress;
}
