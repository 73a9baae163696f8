/* The judge as the store and the cycle would drive it. No other file here knows judge.h. */
#include "base/map.h"
#include "base/memory.h"
#include "judge/judge.h"
#include "sim/trial.h"

#include <stdlib.h>
#include <string.h>

struct judge_memory {
    struct map *pages;
    int64_t last_run;

    /* Of the open pass. */
    struct arena *scratch;
    struct judge *judge;
    size_t facts_given, samples_given;
};

static struct judge_memory *memory_of(struct trial *trial)
{
    if (!trial->memory) {
        trial->memory = arena_new(trial->arena, struct judge_memory, 1);
        trial->memory->pages = map_create(sizeof(struct page));
    }
    return trial->memory;
}

void trial_forget(struct trial *trial)
{
    struct map *pages = memory_of(trial)->pages;
    for (size_t i = 0; i < map_count(pages); i++)
        free(((struct page *)map_value_at(pages, i))->bytes);
    map_destroy(pages);
    trial->memory = NULL;
}

size_t trial_memory_bytes(const struct trial *trial)
{
    size_t bytes = 0;
    for (size_t i = 0; trial->memory && i < map_count(trial->memory->pages); i++)
        bytes += ((struct page *)map_value_at(trial->memory->pages, i))->size;
    return bytes;
}

bool incident_lacks_topology(const struct incident *incident)
{
    return strstr(incident->summary, "topology");
}

/* ---- The archive */

static void read_page(void *context, struct arena *arena, struct page *page)
{
    const struct page *kept = map_find_name(memory_of(context)->pages, page->key);
    if (kept)
        *page =
            (struct page){ page->key, arena_copy(arena, kept->bytes, 1, kept->size), kept->size };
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

static void read_no_facts(void *context, const char *node, int64_t time_us, struct arena *arena,
                          struct facts *facts)
{
    (void)context, (void)node, (void)time_us, (void)arena, (void)facts;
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

void trial_open_pass(struct trial *trial, int64_t now_us)
{
    struct judge_memory *memory = memory_of(trial);
    struct machine *machine = trial->machine;
    struct arena *scratch = memory->scratch = arena_create();
    struct judge_setting *setting = arena_new(scratch, struct judge_setting, 1);
    struct mark *marks = arena_new(scratch, struct mark, machine->mark_count);
    *setting = (struct judge_setting){
        .config = trial->config,
        .cluster = &machine->cluster,
        .measures = &machine->measures,
        .marks = marks,
        .precedents =
            arena_copy(scratch, trial->incidents, trial->incident_count, sizeof(struct incident)),
        .precedent_count = trial->incident_count,
        .wished_run = memory->last_run,
        .archive = { trial, read_page, read_changes, read_no_facts, read_no_run, read_set },
    };
    for (size_t i = 0; i < machine->mark_count; i++)
        if (machine->marks[i].time_us <= now_us)
            marks[setting->mark_count++] = machine->marks[i];
    memory->judge = judge_create(setting);
    memory->last_run = machine->runs;
    memory->samples_given = 0;
    size_t *given = &memory->facts_given;
    while (*given > 0 &&
           machine->facts.items[*given - 1].time_us > judge_fact_cursor(memory->judge))
        --*given;
}

/* Keeps the samples that are later than their measure's cursor. */
static void drop_judged_samples(struct trial *trial)
{
    struct samples *samples = &trial->samples;
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (samples->items[i].time_us >
            judge_cursor(trial->memory->judge, samples->items[i].measure))
            samples->items[kept++] = samples->items[i];
    samples->count = kept;
}

void trial_give_span(struct trial *trial)
{
    struct judge_memory *memory = trial->memory;
    while (memory->facts_given < trial->machine->facts.count)
        judge_add_fact(memory->judge, &trial->machine->facts.items[memory->facts_given++]);
    for (size_t i = memory->samples_given; i < trial->samples.count; i++)
        judge_add_sample(memory->judge, &trial->samples.items[i]);
    judge_advance(memory->judge);
    drop_judged_samples(trial);
    memory->samples_given = trial->samples.count;
}

static void keep_judgment(struct trial *trial, const struct judgment *judgment)
{
    for (size_t i = 0; i < judgment->page_count; i++) {
        const struct page *page = &judgment->pages[i];
        struct page *kept = map_slot_name(trial->memory->pages, page->key);
        kept->bytes = memcpy(xrealloc(kept->bytes, 1, page->size + 1), page->bytes, page->size);
        kept->size = page->size;
    }
    trial->suspected += judgment->suspect_count > 0;
    for (size_t i = 0; i < judgment->overturned_count; i++)
        trial->incidents[judgment->overturned[i]->id - 1].state = INCIDENT_DISMISSED;
    for (size_t i = 0; i < judgment->ruling_count; i++) {
        const struct ruling *ruling = &judgment->rulings[i];
        struct incident incident = ruling->incident;
        incident.merged_into = ruling->merged;
        incident.id = ruling->precedent ? ruling->precedent->id : 0;
        if (ruling->precedent || !ruling->merged)
            trial_keep_incident(trial, incident);
    }
    trial->wish_count = 0;
    for (size_t i = 0; i < judgment->wish_count; i++)
        trial_keep_wish(trial, judgment->wishes[i]);
}

void trial_close_pass(struct trial *trial)
{
    struct judge_memory *memory = trial->memory;
    judge_checkpoint(memory->judge);
    drop_judged_samples(trial);
    keep_judgment(trial, judge_conclude(memory->judge, true));
    judge_destroy(memory->judge);
    arena_destroy(memory->scratch);
}
