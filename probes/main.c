/* main.c - plumbline-probe: checks its world, measures each pattern, and says how it ended. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "facts/facts.h"
#include "facts/room.h"
#include "patterns/links.h"
#include "survey.h"
#include "world/launcher.h"
#include "world/library.h"

#ifdef __SANITIZE_ADDRESS__
/* MPI libraries leak by design, and tests preload faults into them. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "detect_leaks=0:verify_asan_link_order=0";
}
#endif

struct agenda {
    struct task tasks[PATTERNS_MAX];
    int count;
};

static void print_help(void)
{
    printf("Usage: mpirun -n 2 plumbline-probe PATTERN[:SIZES]... [OPTION]...\n"
           "Measures an MPI library or a libfabric provider, and checks what arrives.\n\n"
           "Patterns:\n");
    patterns_print();
    printf(
        "\nOptions:\n%s\nExit status: 0 measured, 1 a hung or corrupt result, 2 a set-up fault.\n",
        options_help);
}

/* Answers the questions that need no MPI_Init. */
static bool answer_question(const struct options *options, bool speaks)
{
    if (speaks && options->help)
        print_help();
    else if (speaks && options->version)
        printf("plumbline-probe %s with %s\n", PLUMBLINE_VERSION, library_identify().version);
    else if (speaks && options->identify)
        printf("%s\n", library_identify().family);
    return options->help || options->version || options->identify;
}

static int read_agenda(struct agenda *agenda, const struct options *options, struct fault *fault)
{
    if (options->pattern_count == 0 && !options->facts)
        return fault_set(fault, "name a pattern, such as latency; see --help");
    for (; agenda->count < options->pattern_count; agenda->count++)
        if (task_parse(&agenda->tasks[agenda->count], options->patterns[agenda->count],
                       options->sizes, fault) < 0)
            return -1;
    return 0;
}

/* Returns the folder that stands for / on this node, to be freed. */
static char *own_root(const char *root)
{
    char host[NAME_SIZE];
    launcher_node_name(host, sizeof host);
    struct buffer path = { 0 };
    for (const char *mark; root && (mark = strstr(root, "%h")); root = mark + 2)
        buffer_printf(&path, "%.*s%s", (int)(mark - root), root, host);
    buffer_printf(&path, "%s", root ? root : "");
    return path.data;
}

static int check_task(const struct probe *probe, const struct task *task, struct fault *fault)
{
    const struct pattern *pattern = task->pattern;
    const struct world *world = &probe->world;
    if (world->size < 2 && (pattern->company == PAIRED || pattern->company == TOGETHER))
        return fault_set(fault,
                         "%s needs two ranks or more, and has one; start it with mpirun -n 2",
                         pattern->name);
    if (pattern->company != PAIRED && strcmp(probe->options.transport, "mpi") != 0 &&
        !probe->options.rails)
        return fault_set(fault,
                         "%s cannot use --transport %s, which carries only point-to-point "
                         "patterns",
                         pattern->name, probe->options.transport);
    double room = room_bytes(world->ranks_here);
    for (int i = 0; pattern->default_sizes && i < task->sizes.count; i++) {
        size_t bytes = task->sizes.bytes[i];
        double needed = pattern->memory_bytes(probe, pattern, bytes) * world->ranks_here;
        if (needed > room)
            return fault_set(fault,
                             "%s at the size %s needs %s of memory on a node, and only %s "
                             "is available; in a batch job, ask for more, as with Slurm's --mem",
                             pattern->name, size_exact(bytes).text, size_rounded(needed).text,
                             size_rounded(room).text);
        if (bytes > INT_MAX && pattern->company != COOPERATIVE)
            return fault_set(fault,
                             "the size %s is too large: one MPI message holds under 2 GiB of "
                             "memory",
                             size_exact(bytes).text);
    }
    return 0;
}

/* Finds every set-up fault before the first measurement. All ranks succeed or fail together. */
static int prepare(struct probe *probe, const struct agenda *agenda, struct fault *fault)
{
    bool paired = false;
    for (int i = 0; i < agenda->count && check_task(probe, &agenda->tasks[i], fault) == 0; i++)
        paired |= agenda->tasks[i].pattern->company == PAIRED;
    if (world_agree(&probe->world, fault) < 0)
        return -1;
    if (paired)
        probe->links = links_create(&probe->world, &probe->options, fault);
    return paired && !probe->links ? -1 : 0;
}

/* The probe does not use MPI_Wtime, but the site's applications and benchmarks do. */
static void check_mpi_timer(struct report *report)
{
    double outer_s = now_s(), timer_s = MPI_Wtime(), inner_s = now_s();
    sleep_s(1e-3);
    inner_s = now_s() - inner_s;
    timer_s = MPI_Wtime() - timer_s;
    outer_s = now_s() - outer_s;
    if (timer_s < 0.9 * inner_s || timer_s > 1.1 * outer_s)
        report_warning(report, "timer",
                       "MPI_Wtime runs at %.2f times the speed of the system's "
                       "clock, so other benchmarks' figures are wrong",
                       timer_s / inner_s);
}

static void run_task(struct probe *probe, const struct task *task)
{
    const struct pattern *pattern = task->pattern;
    probe->size_count = task->sizes.count;
    for (int i = 0; i < task->sizes.count; i++) {
        struct phase phase = { .pattern = pattern->name, .bytes = task->sizes.bytes[i] };
        if (pattern->company != PAIRED)
            report_phase(&probe->report, &probe->world, &phase);
        if (pattern->company == PAIRED || pattern->company == ALONE || world_whole(&probe->world)) {
            pattern->measure(probe, pattern, phase.bytes);
        } else {
            report_warning(&probe->report, "skipped", "%s needs all ranks, and some have hung",
                           pattern->name);
            probe->report.status = EXIT_FINDING;
            return;
        }
    }
}

static void run_agenda(struct probe *probe, const struct agenda *agenda, struct survey *survey)
{
    if (probe->world.crowded)
        report_warning(&probe->report, "crowded",
                       "ranks and their threads outnumber the cores, so "
                       "the times include waiting for one");
    if (probe->world.rank == 0)
        check_mpi_timer(&probe->report);
    if (probe->options.facts)
        survey_begin(survey, probe);
    for (int i = 0; i < agenda->count; i++)
        run_task(probe, &agenda->tasks[i]);
    if (probe->options.facts)
        survey_end(survey, probe);
}

static void run_launch(struct probe *probe, const struct agenda *agenda, struct fault *fault)
{
    struct options *options = &probe->options;
    struct world *world = &probe->world;
    char *root = own_root(options->facts_root);
    options->facts_root = root;
    struct survey survey = { 0 };
    /* PSM2 allows a process one endpoint, which the MPI takes, unless it is told first. */
    if (!fault->message[0] && strcmp(options->transport, "mpi") != 0)
        setenv("PSM2_MULTI_EP", "1", 0);
    facts_of_environment(&survey.environment);
    if (!fault->message[0] && options->rails && strcmp(options->transport, "mpi") == 0)
        rail_impose_on_mpi(options->rails, root);

    int status = world_join(world, options, fault);
    /* Where every rank is a world of its own, the launcher's first still speaks alone. */
    probe->report.speaks = world->rank == 0 && (world->size > 1 || probe->report.speaks);
    report_start(&probe->report, world);
    if (status == 0 && prepare(probe, agenda, fault) == 0)
        run_agenda(probe, agenda, &survey);
    else if (options->if_available && fault->is_absence)
        report_warning(&probe->report, "unavailable", "nothing was measured: %s", fault->message);
    else
        report_error(&probe->report, world->faulty_host, fault->message);
    report_end(&probe->report);

    /* The launcher kills all at the first exit, and nothing else makes separate worlds wait. */
    if (world->size == 1 && !probe->report.speaks)
        sleep_s(1);
    links_destroy(probe->links, world);
    world_leave(world, (int)probe->report.status);
    free(survey.environment.data);
    free(root);
}

int main(int argc, char **argv)
{
    struct launcher launcher = launcher_detect();
    struct probe probe = { .report = { .speaks = launcher.rank == 0, .began_s = now_s() } };
    struct agenda agenda = { .count = 0 };
    struct fault fault = { 0 };
    if (options_parse(&probe.options, argc, argv, &fault) == 0) {
        if (answer_question(&probe.options, probe.report.speaks))
            return EXIT_MEASURED;
        read_agenda(&agenda, &probe.options, &fault);
    }
    probe.report.table = probe.options.table;
    if (fault.message[0] && !launcher.present) {
        fprintf(stderr, "plumbline-probe: %s\n", fault.message);
        return EXIT_SETUP;
    }
    run_launch(&probe, &agenda, &fault);
    return (int)probe.report.status;
}
