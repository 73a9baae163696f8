/* Writes a simulated cluster's history as files for `plumbline import`. */
#include "base/file.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "sim/machine.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: sim_fabric [OPTION]... FOLDER\n"
    "Writes samples.csv, facts.csv, topology.conf and plumbline.yaml, and in faults.csv the "
    "truth.\n"
    "  --seed N  --nodes N (256)  --days N (30)  --sweeps-per-day N (6)  --partners N (3)\n"
    "  --measures N (6, up to 10)  --spread SECONDS (0)\n"
    "  --healthy   inject no fault\n"
    "  --now       end the history now, not in March 2026\n";

static const char configuration[] = "label: Simulated data\n"
                                    "builtin_checks: false\n"
                                    "cluster:\n"
                                    "  nodes: \"%s\"\n"
                                    "  topology: topology.conf\n"
                                    "groups:\n"
                                    "  cpu: {nodes: \"%s\"}\n";

/* Only the written times move with --now, so that a seed gives the same values at any hour. */
static int64_t shift_us;

static struct label stamp(int64_t time_us)
{
    return time_iso(time_us + shift_us);
}

static const char *hostlist(const struct machine *machine, int first, int last)
{
    struct strings names = { 0 };
    for (int i = first; i <= MIN(last, machine->options.node_count - 1); i++)
        strings_add(&names, machine->arena, machine->cluster.nodes[i].name);
    return hostlist_compress(&names, machine->arena);
}

static void write_configuration(struct machine *machine, FILE *out)
{
    int last = machine->options.node_count - 1, gpus = machine->gpu_from;
    fprintf(out, configuration, hostlist(machine, 0, last), hostlist(machine, 0, gpus - 1));
    if (gpus <= last)
        fprintf(out, "  gpu: {nodes: \"%s\"}\n", hostlist(machine, gpus, last));
}

static void write_topology(struct machine *machine, FILE *out)
{
    int size = machine->options.switch_size;
    for (int i = 0; i < machine->options.node_count; i += size)
        fprintf(out, "SwitchName=%s Nodes=%s\n", machine->cluster.nodes[i].switch_name,
                hostlist(machine, i, i + size - 1));
}

static void write_facts(struct machine *machine, FILE *out)
{
    fputs("time,node,stack,fact,value\n", out);
    for (size_t i = 0; i < machine->fact_count; i++) {
        const struct fact *fact = &machine->facts[i];
        fprintf(out, "%s,%s,%s,%s,%s\n", stamp(fact->time_us).text, fact->node, fact->stack,
                fact->name, fact->value);
    }
}

static void write_faults(struct machine *machine, FILE *out)
{
    fputs("fault,from,until,nodes\n", out);
    for (size_t i = 0; i < machine->flaw_count; i++) {
        const struct flaw *flaw = &machine->flaws[i];
        fprintf(out, "%s,%s,%s,\"%s\"\n", flaw_names[flaw->kind], stamp(flaw->from_us).text,
                flaw->until_us == INT64_MAX ? "" : stamp(flaw->until_us).text,
                hostlist(machine, flaw->first, flaw->last));
    }
}

static void write_sample(const struct machine *machine, const struct sample *sample, FILE *out)
{
    const struct measure *measure = measures_find(&machine->measures, sample->measure);
    const struct node *nodes = machine->cluster.nodes;
    fprintf(out, "%s,%s,%s,%s,%s,%" PRId64 ",%s,%d,%s,%s,%s,%s,", stamp(sample->time_us).text,
            measure->check, measure->stack, measure->variant, measure->metric, measure->bytes,
            measure->rail, measure->ranks, nodes[sample->subject - 1].name,
            sample->peer ? nodes[sample->peer - 1].name : "", outcome_names[sample->outcome],
            measure->unit);
    if (sample->outcome == OUTCOME_OK)
        fprintf(out, "%.5g", sample->values.median);
    fputc('\n', out);
}

static void write_samples(struct machine *machine, FILE *out)
{
    fputs("time,check,stack,variant,metric,bytes,rail,ranks,node,peer,outcome,unit,value\n", out);
    struct samples samples = { 0 };
    for (int64_t time_us = machine->options.start_us; time_us < machine_end_us(machine);
         time_us += machine->options.sweep_us) {
        samples.count = 0;
        machine_sweep(machine, time_us, &samples);
        for (size_t i = 0; i < samples.count; i++)
            write_sample(machine, &samples.items[i], out);
    }
    free(samples.items);
}

static int write_files(struct machine *machine, const char *folder, struct pl_error *err)
{
    static const struct {
        const char *name;
        void (*write)(struct machine *, FILE *);
    } files[] = {
        { "plumbline.yaml", write_configuration },
        { "topology.conf", write_topology },
        { "facts.csv", write_facts },
        { "faults.csv", write_faults },
        { "samples.csv", write_samples },
    };
    if (folder_create(folder, 0777, err) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = path_resolve(folder, files[i].name, machine->arena);
        FILE *out = fopen(path, "w");
        if (out)
            files[i].write(machine, out);
        if (!out || fclose(out) != 0)
            return pl_fail_errno(err, "cannot write %s", path);
    }
    return 0;
}

struct request {
    struct machine_options options;
    bool healthy, ends_now;
};

static bool set_number(struct machine_options *options, int letter, int64_t number)
{
    switch (letter) {
    case 's':
        options->seed = (uint64_t)number;
        return true;
    case 'n':
        options->node_count = (int)number;
        return true;
    case 'd':
        options->days = (int)number;
        return true;
    case 'k':
        options->sweep_us = DAY_US / number;
        return true;
    case 'p':
        options->partners = (int)number;
        return true;
    case 'm':
        options->measure_count = (int)number;
        return number <= MACHINE_MEASURES;
    default:
        options->spread_us = number * SECOND_US;
        return true;
    }
}

static bool read_arguments(int argc, char **argv, struct request *request)
{
    static const struct option known[] = {
        { "seed", required_argument, NULL, 's' },
        { "nodes", required_argument, NULL, 'n' },
        { "days", required_argument, NULL, 'd' },
        { "sweeps-per-day", required_argument, NULL, 'k' },
        { "partners", required_argument, NULL, 'p' },
        { "measures", required_argument, NULL, 'm' },
        { "spread", required_argument, NULL, 'S' },
        { "healthy", no_argument, NULL, 'h' },
        { "now", no_argument, NULL, 'N' },
        { 0 },
    };
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        int64_t number;
        if (letter == 'h')
            request->healthy = true;
        else if (letter == 'N')
            request->ends_now = true;
        else if (letter == '?' || !parse_integer(optarg, &number) || number < 1 ||
                 !set_number(&request->options, letter, number))
            return false;
    }
    return optind == argc - 1;
}

int main(int argc, char **argv)
{
    struct request request = { .options = machine_defaults(1) };
    if (!read_arguments(argc, argv, &request)) {
        fputs(usage, stderr);
        return 2;
    }
    struct machine_options *options = &request.options;
    if (request.ends_now)
        shift_us = clock_unix_us() / MINUTE_US * MINUTE_US - options->start_us -
                   options->days * DAY_US + options->sweep_us - options->spread_us;

    struct machine *machine = machine_create(options);
    machine_add_flaws(machine, request.healthy ? 0 : ALL_FLAWS);
    machine_open(machine);
    struct pl_error err;
    int result = write_files(machine, argv[optind], &err);
    if (result < 0)
        fprintf(stderr, "sim_fabric: %s\n", err.text);
    machine_destroy(machine);
    return result < 0 ? 2 : 0;
}
