/* Why the judge believes an incident: the figures of its findings, and how other stacks fare. */
#include "base/memory.h"
#include "judge/tell/tell.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>

static int compare_measures(const void *left, const void *right)
{
    const struct evidence_measure *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->measure->id, b->measure->id);
}

/* The middle one speaks for a measure's findings, since the worst of many would overstate them. */
static void list_measures(const struct telling *telling)
{
    struct evidence *evidence = telling->evidence;
    double *sizes = arena_new(telling->arena, double, telling->standing.count);
    for (size_t i = 0; i < telling->measure_count; i++) {
        struct findings own = telling->by_measure[i];
        const struct measure *measure = measure_of(telling->judge, own.items[0]);
        if (!measure)
            continue;
        bool fails = false, is_worst = measure->id == telling->worst->measure;
        for (size_t j = 0; j < own.count; j++) {
            sizes[j] = own.items[j]->size;
            fails |= finding_is_failing(own.items[j]);
        }
        double size =
            is_worst ? telling->worst->size : robust_select(sizes, own.count, own.count / 2);
        *arena_push(telling->arena, evidence->measures, evidence->measure_count) =
            (struct evidence_measure){ measure, fails ? NAN : change_of_size(measure, size),
                                       is_worst ? INFINITY : size };
    }
    array_sort(evidence->measures, evidence->measure_count, sizeof *evidence->measures,
               compare_measures);
}

/* Of several defects the widest finding's speaks, else the first. */
static void list_hardware(const struct telling *telling)
{
    const struct judge_setting *setting = telling->judge->setting;
    struct evidence *evidence = telling->evidence;
    for (size_t i = 0; i < telling->standing.count; i++) {
        const struct finding *finding = telling->standing.items[i];
        if (finding->kind != KIND_HARDWARE)
            continue;
        const struct node *node = culprit_node(setting->cluster, &finding->culprit);
        *arena_push(telling->arena, evidence->hardware, evidence->hardware_count) =
            (struct evidence_hardware){ node ? node->name : finding->culprit.name, finding->subject,
                                        finding->found, finding->expected };
        bool speaks = !evidence->defect || finding == telling->widest;
        for (size_t j = 0; j < setting->defects.count && speaks; j++)
            if (same(setting->defects.items[j].name, finding->subject) &&
                setting->defects.items[j].since_us == finding->began_us)
                evidence->defect = &setting->defects.items[j];
    }
}

/* The same measure on another stack, over the incident's latest day. */
static struct evidence_launches launches_on(const struct telling *telling,
                                            const struct measure *other)
{
    const struct finding *worst = telling->worst;
    struct sample_list samples = samples_between(telling->judge, other->id, 0,
                                                 MAX(worst->began_us, worst->judged_us - DAY_US),
                                                 worst->judged_us + HOUR_US);
    struct evidence_launches launches = { .stack = other->stack, .total = (int)samples.count };
    double *values = arena_new(telling->arena, double, samples.count);
    size_t count = 0;
    for (size_t i = 0; i < samples.count; i++)
        if (samples.items[i].outcome == OUTCOME_OK && samples.items[i].values.median > 0)
            values[count++] = slowness_of(other, samples.items[i].values.median);
    launches.failed = (int)(samples.count - count);
    double limit = robust_median(values, count) + SLOW_LAUNCH;
    for (size_t i = 0; i < count; i++)
        launches.slow += values[i] > limit;
    free(samples.items);
    return launches;
}

static bool is_told_of(const struct telling *telling, const struct measure *measure)
{
    for (size_t i = 0; i < telling->all.count; i++)
        if (telling->all.items[i]->measure == measure->id)
            return true;
    return false;
}

/* Whether its latest jobs, since the fault began, were nearer to its level than to that fault. */
static bool has_been_well(const struct telling *telling, const struct measure *measure)
{
    const struct levels *levels = judge_levels(telling->judge, measure->id);
    double sum = 0, count = 0;
    for (const struct level *level = levels->items; level < levels->items + levels->count; level++)
        for (size_t i = 0; i < level->job_count; i++)
            if (level->jobs[i].time_us >= telling->worst->began_us) {
                sum += fmin(level->jobs[i].slowness - level->slowness, telling->worst->size);
                count++;
            }
    return count > 0 && sum / count < telling->worst->size / 2;
}

/* Adds them to the evidence. Returns whether nine in ten went well. */
static bool has_launched_well(const struct telling *telling, const struct measure *other)
{
    struct evidence *evidence = telling->evidence;
    struct evidence_launches launches = launches_on(telling, other);
    if (launches.total == 0)
        return false;
    *arena_push(telling->arena, evidence->launches, evidence->launches_count) = launches;
    return 10 * (launches.slow + launches.failed) <= launches.total;
}

static void compare_stacks(const struct telling *telling, const struct measure *measure,
                           bool of_launches)
{
    const struct measures *measures = telling->judge->setting->measures;
    for (size_t i = 0; i < measures->count; i++) {
        const struct measure *other = &measures->items[i];
        if (differ_only_in_stack(measure, other) &&
            (of_launches ? has_launched_well(telling, other) : has_been_well(telling, other)) &&
            !is_told_of(telling, other))
            telling->evidence->stack_is_alone = true;
    }
}

/* Over all the nodes of the incident, since it began. */
static void count_launches(const struct telling *telling, const struct measure *measure)
{
    struct evidence *evidence = telling->evidence;
    struct evidence_launches *own =
        arena_push(telling->arena, evidence->launches, evidence->launches_count);
    own->stack = measure->stack;
    for (size_t i = 0; i < telling->standing.count; i++) {
        const struct finding *finding = telling->standing.items[i];
        if (finding->measure != measure->id || finding->kind != telling->worst->kind ||
            finding->culprit.kind != telling->worst->culprit.kind)
            continue;
        own->total += (int)finding->launches.total;
        own->slow += (int)finding->launches.slow;
        own->failed += (int)finding->launches.failed;
        evidence->worst_launch = fmax(evidence->worst_launch, exp(finding->launches.worst));
    }
}

static void read_failure(const struct telling *telling)
{
    const struct archive *archive = &telling->judge->setting->archive;
    struct run run = { 0 };
    if (telling->worst->failed_run > 0)
        archive->run(archive->context, telling->worst->failed_run, telling->arena, &run);
    telling->evidence->failure = is_empty(run.reason) ? NULL : run.reason;
    if (run.fault == FAULT_SETUP && finding_is_failing(telling->worst))
        telling->incident->kind = KIND_SETUP;
}

static void set_contrast(const struct telling *telling, const struct measure *measure)
{
    const struct finding *worst = telling->worst;
    struct evidence *evidence = telling->evidence;
    bool is_floor = is_floor_finding(worst);
    const struct contrast *rule =
        is_floor ? NULL : contrast_named(telling->judge, measure, worst->subject);
    const char *fault = finding_set_up_fault(worst);
    evidence->contrast = (struct evidence_contrast){
        .name = worst->subject,
        .against = worst->expected,
        .yardstick = worst->yardstick,
        .ratio = exp(-worst->size),
        .at_least = is_floor ? 1
                    : rule   ? rule->at_least
                             : NAN,
        .rule = rule,
        .wrong_path = fault || is_empty(worst->found) ? NULL : worst->found,
        .set_up_fault = fault,
        .is_floor = is_floor,
    };
    evidence->before = NAN;
    evidence->peers = is_floor ? NAN : worst->yardstick;
    evidence->stack_is_alone = is_floor && another_stack_meets_floor(telling->judge, worst);
    if (fault)
        telling->incident->kind = KIND_SETUP;
}

/* Whether the metric may have been measured before the incident began, by any check or stack. For
 * one node the samples tell, unless some were pruned. For more, any older sample is doubt enough.
 */
static bool has_earlier_samples(const struct telling *telling, const char *metric)
{
    const struct judge *judge = telling->judge;
    const struct measures *measures = judge->setting->measures;
    const struct node *node = culprit_node(telling->cluster, &telling->widest->culprit);
    int64_t retention_us = judge->setting->config->retention_us;
    int64_t before_us = telling->incident->began_us - 1;
    for (size_t i = 0; i < measures->count; i++) {
        const struct measure *measure = &measures->items[i];
        int64_t first_us = period_of(judge, measure->id).first_us;
        if (!same(measure->metric, metric) || !first_us || first_us > before_us)
            continue;
        if (!node || telling->blamed_count > 1 ||
            (retention_us && first_us < judge->pass.now_us - retention_us))
            return true;
        struct sample_list samples =
            samples_between(judge, measure->id, node->id, first_us, before_us);
        free(samples.items);
        if (samples.count > 0)
            return true;
    }
    return false;
}

/* The figures are of one group, which is named where the incident has nodes of others too. */
static const char *group_of_figures(const struct telling *telling)
{
    const struct cluster *cluster = telling->cluster;
    const char *group = telling->worst->culprit.group;
    for (size_t i = 0; i < cluster->count && !is_empty(group); i++)
        if (telling->blamed[i] && !same(cluster->nodes[i].group, group))
            return group;
    return NULL;
}

void gather_evidence(struct telling *telling)
{
    const struct finding *worst = telling->worst;
    const struct measure *measure = measure_of(telling->judge, worst);
    struct evidence *evidence = telling->evidence;
    const struct culprit *culprit = &telling->widest->culprit;
    *evidence = (struct evidence){
        .before = NAN,
        .after = worst->value,
        .peers = NAN,
        .worst_launch = NAN,
        .reruns = (int)MAX(worst->bad_jobs - 1, 0),
        .share = worst->share,
        .group = group_of_figures(telling),
        .from_path = worst->culprit.from_path,
        .twins = culprit_is_part(culprit) ? culprit->value : "",
        .lacks_topology = culprit->kind == CULPRIT_NEIGHBOURS,
        .is_pair = culprit->kind == CULPRIT_PAIR && telling->blamed_count == 2,
        .is_wide = telling->is_wide,
        .is_lone_host = telling->cluster->count == 1,
    };
    list_hardware(telling);
    list_measures(telling);
    if (!measure)
        return;
    evidence->before = value_of(measure, slowness_of(measure, worst->value) - telling->size);
    if (!telling->is_wide)
        evidence->peers = value_of(measure, slowness_of(measure, worst->value) - worst->size);
    evidence->is_from_first_sample =
        !telling->incident->last_good_us && !has_earlier_samples(telling, measure->metric);
    evidence->series = worst->jobs;
    evidence->series_count = worst->job_count;
    /* A smaller fault has slow launches only by way of wild runs, which are not its doing. */
    bool of_launches =
        finding_is_failing(worst) || (worst->kind == KIND_ERRATIC && worst->size >= SLOW_LAUNCH);
    if (of_launches) {
        count_launches(telling, measure);
        read_failure(telling);
    }
    if (worst->kind == KIND_CONTRAST)
        set_contrast(telling, measure);
    else if (telling->is_wide)
        compare_stacks(telling, measure, of_launches);
}
