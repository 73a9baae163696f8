#include "sim/trial.h"

#include "base/memory.h"
#include "config/load.h"
#include "sim/queue_guest.h"

#include <stdlib.h>
#include <time.h>

#define RERUN_DELAY_US (12 * MINUTE_US)
/* A job's overhead and launches fit in one step of the batch system. */
#define STEP_US MINUTE_US
#define USERS_LOAD 0.95
enum { SMALL_CLUSTER = 64 };
static const char CONFIGURATION[] = "cluster: {scheduler: slurm}";

struct trial *trial_create(struct machine *machine)
{
    struct pl_error err;
    machine_open(machine);
    struct arena *arena = arena_create();
    struct trial *trial = arena_new(arena, struct trial, 1);
    *trial = (struct trial){ .machine = machine,
                             .arena = arena,
                             .config = config_parse(CONFIGURATION, "/nonexistent", &err),
                             .pass_every_us = 30 * MINUTE_US };
    return trial;
}

void trial_destroy(struct trial *trial)
{
    trial_forget(trial);
    free(trial->samples.items);
    free(trial->incidents);
    free(trial->alerts_us);
    free(trial->findings);
    free(trial->wishes);
    config_destroy(trial->config);
    machine_destroy(trial->machine);
    arena_destroy(trial->arena);
}

/* The same nodes, by names that last as long as the machine. */
static struct strings lasting_names(struct trial *trial, struct strings names)
{
    names.items = arena_copy(trial->arena, names.items, names.count, sizeof *names.items);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = cluster_node_named(&trial->machine->cluster, names.items[i])->name;
    return names;
}

void trial_keep_incident(struct trial *trial, struct incident incident)
{
    struct arena *arena = trial->arena;
    incident.culprit = arena_strdup(arena, incident.culprit);
    incident.summary = arena_strdup(arena, incident.summary);
    incident.nodes = lasting_names(trial, incident.nodes);
    incident.causes =
        arena_copy(arena, incident.causes, incident.cause_count, sizeof(struct cause));
    for (size_t i = 0; i < incident.cause_count; i++)
        incident.causes[i] = (struct cause){ .fact = arena_strdup(arena, incident.causes[i].fact),
                                             .mark = incident.causes[i].mark };
    incident.next = (struct strings){ 0 };
    if (!incident.id) {
        size_t count = trial->incident_count;
        *array_push(trial->findings, count) = "";
        count--;
        *array_push(trial->alerts_us, count) = incident.confirmed_us;
        incident.id = (int64_t)count;
        *array_push(trial->incidents, trial->incident_count) = incident;
    }
    struct incident *kept = &trial->incidents[incident.id - 1];
    if (incident.state == INCIDENT_OPEN && kept->state != INCIDENT_OPEN)
        strings_add(&trial->reopened, arena, incident.summary);
    *kept = incident;
}

void trial_keep_wish(struct trial *trial, struct wish wish)
{
    *array_push(trial->wishes, trial->wish_count) = (struct wish){
        .check = arena_strdup(trial->arena, wish.check),
        .nodes = lasting_names(trial, wish.nodes),
        .component = arena_strdup(trial->arena, wish.component),
    };
}

static int64_t cpu_us(void)
{
    return (int64_t)clock() * SECOND_US / CLOCKS_PER_SEC;
}

static void make_pass(struct trial *trial, int64_t now_us, bool is_last)
{
    machine_learn(trial->machine, now_us);
    trial->judge_cpu_us -= cpu_us();
    trial_judge(trial, now_us, is_last);
    trial->judge_cpu_us += cpu_us();
    trial->pass_count++;
}

/* ---- In sweeps */

/* Returns the time of its last sample. */
static int64_t sweep(struct trial *trial, int64_t time_us)
{
    struct samples *samples = &trial->samples;
    size_t before = samples->count;
    machine_sweep(trial->machine, time_us, samples);
    trial->sample_total += samples->count - before;
    return samples->count > before ? samples->items[samples->count - 1].time_us : time_us;
}

static void run_import(struct trial *trial, int64_t from_us, int64_t until_us)
{
    for (int64_t time_us = from_us; time_us < until_us; time_us += trial->machine->options.sweep_us)
        machine_learn(trial->machine, sweep(trial, time_us));
    for (size_t i = 0; i < trial->samples.count; i++)
        trial->samples.items[i].imported = true;
}

static void rerun(struct trial *trial, const struct wish *wish, int64_t time_us)
{
    const struct machine *machine = trial->machine;
    struct strings nodes = wish->nodes;
    int32_t index = is_empty(wish->component)
                        ? NO_COMPONENT
                        : fabric_find(machine->fabric, COMPONENT_SWITCH, wish->component);
    if (index != NO_COMPONENT) {
        struct components under = fabric_component(machine->fabric, index)->nodes;
        nodes = (struct strings){ 0 };
        for (size_t i = 0; i < under.count; i += under.count / 4 + 1)
            strings_add(&nodes, trial->arena, machine->cluster.nodes[under.items[i]].name);
    }
    size_t before = trial->samples.count;
    machine_rerun(trial->machine, time_us, wish->check, &nodes, &trial->samples);
    trial->rerun_count += trial->samples.count - before;
}

static void run_sweeps(struct trial *trial, int most_reruns, int64_t from_us, int64_t until_us)
{
    const struct machine_options *options = &trial->machine->options;
    for (int64_t time_us = from_us; time_us < until_us; time_us += options->sweep_us) {
        make_pass(trial, sweep(trial, time_us), false);
        for (int turn = 1; turn <= most_reruns && trial->wish_count; turn++) {
            int64_t rerun_us = time_us + options->spread_us + turn * RERUN_DELAY_US;
            for (size_t i = 0; i < trial->wish_count; i++)
                rerun(trial, &trial->wishes[i], rerun_us);
            make_pass(trial, rerun_us, false);
        }
    }
}

/* ---- Under the planner */

struct loop {
    struct trial *trial;
    struct guest *guest;
    int64_t pass_us;
    bool has_news;
    size_t facts_seen;
};

static void measure_job(void *context, const struct job *job, const size_t *nodes)
{
    struct loop *loop = context;
    struct trial *trial = loop->trial;
    size_t before = trial->samples.count;
    machine_job(trial->machine, loop->guest->now_us - MACHINE_JOB_US, &job->order, nodes,
                job->nodes.count, &trial->samples);
    *(job->order.purpose == PURPOSE_CONFIRM ? &trial->rerun_count : &trial->sample_total) +=
        trial->samples.count - before;
    for (size_t i = before; i < trial->samples.count; i++)
        trial->samples.items[i].job = job->id;
    loop->has_news |= trial->samples.count > before;
    loop->facts_seen = trial->machine->facts.count; /* a visit answers what it finds itself */
}

static void read_inbox(struct loop *loop)
{
    struct machine *machine = loop->trial->machine;
    machine_learn(machine, loop->guest->now_us);
    for (; loop->facts_seen < machine->facts.count; loop->facts_seen++) {
        const struct fact *fact = &machine->facts.items[loop->facts_seen];
        if (fact->previous && !is_empty(fact->node))
            guest_note_change(loop->guest, fact->node);
    }
}

static void judge_news(struct loop *loop)
{
    struct trial *trial = loop->trial;
    size_t told = trial->incident_count;
    loop->pass_us = loop->guest->now_us;
    loop->has_news = false;
    make_pass(trial, loop->pass_us, false);
    for (; told < trial->incident_count; told++)
        trial->alerts_us[told] = loop->pass_us;
    for (size_t i = 0; i < trial->wish_count; i++)
        guest_wish(loop->guest, trial->wishes[i]);
}

static void run_planner(struct trial *trial, int64_t until_us)
{
    struct machine *machine = trial->machine;
    /* On a few nodes, a job that waits its turn gets one visit in several days. */
    enum guest_rank rank = machine->cluster.count < SMALL_CLUSTER ? GUESTS_FIRST : GUESTS_IN_TURN;
    struct queue_model model = { machine->cluster.count, USERS_LOAD, rank, machine->options.seed };
    struct loop loop = { .trial = trial,
                         .guest = guest_create_on(&model, CONFIGURATION, &machine->cluster,
                                                  machine->fabric) };
    struct guest *guest = loop.guest;
    guest->job_ended = measure_job;
    guest->context = &loop;
    while (guest->now_us < until_us) {
        guest_step(guest, STEP_US);
        read_inbox(&loop);
        if (loop.has_news && guest->now_us >= MIN(loop.pass_us + trial->pass_every_us, until_us))
            judge_news(&loop);
    }
    guest_destroy(guest);
}

void trial_run(struct trial *trial, enum trial_feed feed, int64_t from_us, int64_t until_us)
{
    enum { MOST_RERUNS = 3 };
    if (feed == FEED_IMPORT)
        run_import(trial, from_us, until_us);
    else if (feed == FEED_LIVE && trial->machine->options.busy)
        run_planner(trial, until_us);
    else
        run_sweeps(trial, feed == FEED_LIVE ? MOST_RERUNS : 0, from_us, until_us);
    make_pass(trial, until_us, true);
}

struct trial *trial_of(struct machine *machine, enum trial_feed feed)
{
    struct trial *trial = trial_create(machine);
    trial_run(trial, feed, machine->options.start_us, machine_end_us(machine));
    return trial;
}
