/* The judge as the store and the cycle would drive it. No other file here knows judge.h. */
#include "base/memory.h"
#include "judge/judge.h"
#include "render/summary.h"
#include "sim/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct judge_memory {
    struct judge_setting setting;
    struct fabric_history fabrics;
    struct judge *judge;
    struct samples *samples; /* by measure, in order of time */
    struct facts *facts;     /* by node */
    struct measure_period *periods;
    struct judge_pass pass;
    size_t facts_seen;
    int64_t told_us;
};

void trial_forget(struct trial *trial)
{
    for (size_t i = 0; trial->memory && i < trial->machine->measures.count; i++)
        free(trial->memory->samples[i].items);
    if (trial->memory)
        judge_destroy(trial->memory->judge);
    trial->memory = NULL;
}

bool incident_lacks_topology(const struct incident *incident)
{
    return strstr(incident->summary, "topology");
}

/* ---- The archive */

static void read_no_page(void *context, struct arena *arena, struct page *page)
{
    (void)context, (void)arena, (void)page;
}

static size_t first_after(const struct samples *samples, int64_t time_us)
{
    size_t low = 0, high = samples->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (samples->items[middle].time_us > time_us)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool takes_part(const struct machine *machine, const struct sample *sample, int64_t node)
{
    return sample->subject == node || sample->peer == node ||
           (sample->subject < 0 && strings_contain(&machine->sets[-sample->subject - 1],
                                                   machine->cluster.nodes[node - 1].name));
}

static void read_samples(void *context, int64_t measure, int64_t node, int64_t since_us,
                         int64_t until_us, struct sample_list *found)
{
    const struct trial *trial = context;
    const struct samples *samples = &trial->memory->samples[measure - 1];
    for (size_t i = first_after(samples, since_us - 1);
         i < samples->count && samples->items[i].time_us <= until_us; i++)
        if (!node || takes_part(trial->machine, &samples->items[i], node))
            *array_push(found->items, found->count) = samples->items[i];
}

static int64_t read_next_time(void *context, int64_t measure, int64_t after_us)
{
    const struct samples *samples = &((struct trial *)context)->memory->samples[measure - 1];
    size_t next = first_after(samples, after_us);
    return next < samples->count ? samples->items[next].time_us : 0;
}

static void read_changes(void *context, int64_t since_us, int64_t until_us, struct arena *arena,
                         struct facts *changes)
{
    const struct facts *facts = &((struct trial *)context)->machine->facts;
    for (size_t i = 0; i < facts->count; i++)
        if (facts->items[i].previous && facts->items[i].time_us >= since_us &&
            facts->items[i].time_us <= until_us)
            *arena_push(arena, changes->items, changes->count) = facts->items[i];
}

static void read_facts(void *context, const char *node, int64_t time_us, struct arena *arena,
                       struct facts *found)
{
    const struct trial *trial = context;
    const struct node *own = cluster_node_named(&trial->machine->cluster, node);
    const struct facts *facts = own ? &trial->memory->facts[own->id - 1] : &(struct facts){ 0 };
    for (const struct fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        if (fact->time_us > time_us)
            continue;
        size_t i = 0;
        while (i < found->count && !same(found->items[i].name, fact->name))
            i++;
        *(i < found->count ? &found->items[i] : arena_push(arena, found->items, found->count)) =
            *fact;
    }
}

static void read_no_hardware(void *context, int64_t since_us, struct arena *arena,
                             struct facts *facts, struct counters *counters)
{
    (void)context, (void)since_us, (void)arena, (void)facts, (void)counters;
}

static void read_no_run(void *context, int64_t id, struct arena *arena, struct run *run)
{
    (void)context, (void)id, (void)arena, (void)run;
}

static void read_set(void *context, int64_t subject, struct arena *arena, struct strings *names)
{
    const struct strings *set = &((struct trial *)context)->machine->sets[-subject - 1];
    for (size_t i = 0; i < set->count; i++)
        strings_add(names, arena, set->items[i]);
}

/* ---- A pass */

static struct judge_memory *memory_of(struct trial *trial)
{
    const struct machine *machine = trial->machine;
    if (trial->memory)
        return trial->memory;
    struct judge_memory *memory = trial->memory = arena_new(trial->arena, struct judge_memory, 1);
    memory->fabrics = fabric_history_of(machine->fabric, trial->arena);
    memory->samples = arena_new(trial->arena, struct samples, machine->measures.count);
    memory->facts = arena_new(trial->arena, struct facts, machine->cluster.count);
    memory->periods = arena_new(trial->arena, struct measure_period, machine->measures.count);
    for (size_t i = 0; i < machine->measures.count; i++)
        memory->periods[i].measure = machine->measures.items[i].id;
    memory->setting = (struct judge_setting){
        .config = trial->config,
        .cluster = &machine->cluster,
        .fabrics = &memory->fabrics,
        .measures = &machine->measures,
        .marks = arena_new(trial->arena, struct mark, machine->mark_count),
        .archive = { trial, read_no_page, read_samples, read_next_time, read_changes, read_facts,
                     read_no_hardware, read_no_run, read_set },
    };
    memory->judge = judge_create(&memory->setting);
    memory->pass = (struct judge_pass){ .periods = memory->periods,
                                        .period_count = machine->measures.count,
                                        .settled_us = INT64_MAX - 1,
                                        .most_samples = SIZE_MAX,
                                        .stays = true };
    return memory;
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(((const struct sample *)left)->time_us, ((const struct sample *)right)->time_us);
}

static void store_samples(struct trial *trial)
{
    struct judge_memory *memory = memory_of(trial);
    array_sort(trial->samples.items, trial->samples.count, sizeof(struct sample), compare_times);
    memory->pass.news_us = trial->samples.count ? trial->samples.items[0].time_us : INT64_MAX;
    for (size_t i = 0; i < trial->samples.count; i++) {
        const struct sample *sample = &trial->samples.items[i];
        struct samples *stored = &memory->samples[sample->measure - 1];
        struct measure_period *period = &memory->periods[sample->measure - 1];
        *array_push(stored->items, stored->count) = *sample;
        period->first_us = period->first_us ? period->first_us : sample->time_us;
        period->last_us = sample->time_us;
    }
    trial->samples.count = 0;
}

static const char *list_findings(struct trial *trial, struct findings findings)
{
    struct text text = { 0 };
    double day = DAY_US, start = (double)trial->machine->options.start_us;
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = findings.items[i];
        const struct culprit *culprit = &finding->culprit;
        text_printf(
            &text,
            "      measure %d: %s %s (%s), %zu from node %d, %.2f in %.2f, day %.1f, confirmed "
            "%.1f, ended %.1f\n",
            (int)finding->measure, culprit_kind_names[culprit->kind], culprit->name,
            path_names[culprit->from_path], culprit->member_count,
            culprit->member_count ? (int)culprit->members[0].node : 0, finding->size,
            finding->share, ((double)finding->began_us - start) / day,
            ((double)finding->confirmed_us - start) / day,
            finding->ended_us ? ((double)finding->ended_us - start) / day : INFINITY);
    }
    const char *lines = arena_strdup(trial->arena, text.data);
    text_free(&text);
    return lines;
}

static void keep_rulings(struct trial *trial, const struct judgment *judgment)
{
    struct arena *scratch = arena_create();

    for (size_t i = 0; i < judgment->withdrawal_count; i++) {
        struct incident *incident = &trial->incidents[judgment->withdrawals[i].incident->id - 1];
        incident->state = INCIDENT_DISMISSED;
        incident->merged_into = judgment->withdrawals[i].merged_into != NULL;
    }
    for (size_t i = 0; i < judgment->ruling_count; i++) {
        const struct ruling *ruling = &judgment->rulings[i];
        struct incident incident = ruling->incident;

        if (incident.state == INCIDENT_SUSPECT)
            continue;
        incident_word(&incident, &ruling->evidence, scratch);
        trial_keep_incident(trial, incident);
        trial->findings[(incident.id ? (size_t)incident.id : trial->incident_count) - 1] =
            list_findings(trial, ruling->findings);
        for (size_t j = 0; j < ruling->findings.count; j++) {
            ruling->findings.items[j]->id = 1;
            ruling->findings.items[j]->incident =
                incident.id ? incident.id : (int64_t)trial->incident_count;
        }
    }

    arena_destroy(scratch);
}

/* Wording every incident after every job would take longer than judging, so it is done only when
 * a finding has come or gone, and once a day. */
void trial_judge(struct trial *trial, int64_t now_us, bool is_last)
{
    const struct machine *machine = trial->machine;
    store_samples(trial);
    struct judge_memory *memory = trial->memory;
    struct judge_setting *setting = &memory->setting;
    size_t marks = setting->mark_count;
    setting->mark_count = 0;
    for (size_t i = 0; i < machine->mark_count; i++)
        if (machine->marks[i].time_us <= now_us)
            ((struct mark *)setting->marks)[setting->mark_count++] = machine->marks[i];
    memory->pass.now_us = now_us;
    memory->pass.new_notes = setting->mark_count > marks;
    memory->pass.new_facts = machine->facts.count > memory->facts_seen || is_last;
    for (; memory->facts_seen < machine->facts.count; memory->facts_seen++) {
        const struct fact *fact = &machine->facts.items[memory->facts_seen];
        const struct node *node = cluster_node_named(&machine->cluster, fact->node);
        if (node) {
            struct facts *own = &memory->facts[node->id - 1];
            *arena_push(trial->arena, own->items, own->count) = *fact;
        }
    }

    const struct judgment *judgment = judge_weigh(memory->judge, &memory->pass);
    memory->pass.wished_run = machine->runs;
    memory->pass.wished_us = now_us;
    trial->wish_count = 0;
    trial->suspected += judgment->wish_count > 0;
    for (size_t i = 0; i < judgment->wish_count; i++)
        trial_keep_wish(trial, judgment->wishes[i]);
    if (!judgment->has_turned && !is_last && now_us - memory->told_us < DAY_US)
        return;
    memory->told_us = now_us;
    struct incident *incidents = xcalloc(trial->incident_count + 1, sizeof *incidents);
    for (size_t i = 0; i < trial->incident_count; i++)
        incidents[i] = trial->incidents[i];
    setting->incidents = incidents;
    setting->incident_count = trial->incident_count;
    keep_rulings(trial, judge_tell(memory->judge));
    free(incidents);
}
