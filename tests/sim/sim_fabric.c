/* Writes a simulated cluster's history as files for `plumbline import`. */
#include "base/file.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "sim/machine_dumps.h"
#include "sim/scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <utime.h>

static const char usage[] =
    "usage: sim_fabric [OPTION]... FOLDER\n"
    "Writes samples.csv, facts.csv, topology.conf and plumbline.yaml, and in faults.csv the "
    "truth.\n"
    "With --topology cables or routes it also writes the dumps first.ibnetdiscover, "
    "routes.dump_fts and\n"
    "later.ibnetdiscover, in which a bad uplink shows. Each file is dated as if it were made "
    "then.\n";

static const char configuration[] = "label: Simulated data\n"
                                    "builtin_checks: false\n"
                                    "cluster:\n"
                                    "  nodes: \"%s\"\n"
                                    "%s"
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
    fprintf(out, configuration, hostlist(machine, 0, last),
            machine->options.topology == TOPOLOGY_TREE ? "  topology: topology.conf\n" : "",
            hostlist(machine, 0, gpus - 1));
    if (gpus <= last)
        fprintf(out, "  gpu: {nodes: \"%s\"}\n", hostlist(machine, gpus, last));
}

static void write_topology(struct machine *machine, FILE *out)
{
    int size = machine->options.switch_size;
    for (int i = 0; i < machine->options.node_count; i += size)
        fprintf(out, "SwitchName=%s Nodes=%s\n", machine->cluster.nodes[i].switch_name,
                hostlist(machine, i, i + size - 1));
    int leaves = (machine->options.node_count + size - 1) / size, pod = machine->pod_size / size,
        pods = 0;
    for (int first = 0; machine->pod_size < machine->options.node_count && first < leaves;
         first += pod)
        fprintf(out, "SwitchName=pod%d Switches=leaf[%02d-%02d]\n", ++pods, first + 1,
                MIN(first + pod, leaves));
    if (pods)
        fprintf(out, "SwitchName=core1 Switches=pod[1-%d]\n", pods);
}

/* Some minutes after an uplink went bad, or else at the end. */
static int64_t later_us(const struct machine *machine)
{
    for (size_t i = 0; i < machine->flaw_count; i++)
        if (machine->flaws[i].kind == FLAW_UPLINK)
            return machine->flaws[i].from_us + 10 * MINUTE_US;
    return machine_end_us(machine) - HOUR_US;
}

static void write_first_cables(struct machine *machine, FILE *out)
{
    machine_write_cables(machine, machine->options.start_us, out);
}

static void write_later_cables(struct machine *machine, FILE *out)
{
    machine_write_cables(machine, later_us(machine), out);
}

static void write_routes(struct machine *machine, FILE *out)
{
    machine_write_routes(machine, out);
}

static void write_facts(struct machine *machine, FILE *out)
{
    fputs("time,node,stack,fact,value\n", out);
    machine_learn(machine, machine_end_us(machine));
    for (size_t i = 0; i < machine->facts.count; i++) {
        const struct fact *fact = &machine->facts.items[i];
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
            measure->rail, measure->ranks,
            sample->subject > 0 ? nodes[sample->subject - 1].name : "",
            sample->peer ? nodes[sample->peer - 1].name : "", outcome_names[sample->outcome],
            measure->unit);
    if (sample->outcome == OUTCOME_OK)
        fprintf(out, "%.5g", sample->values.median);
    if (machine->options.busy)
        fprintf(out, ",r%" PRId64 ",%d,\"%s\"", sample->run, measure->node_count,
                sample->subject > 0
                    ? ""
                    : hostlist_compress(&machine->sets[-sample->subject - 1], machine->arena));
    fputc('\n', out);
}

static void write_samples(struct machine *machine, FILE *out)
{
    fputs("time,check,stack,variant,metric,bytes,rail,ranks,node,peer,outcome,unit,value", out);
    fputs(machine->options.busy ? ",run,node_count,nodes\n" : "\n", out);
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
    enum topology_kind topology = machine->options.topology;
    int64_t start_us = machine->options.start_us;
    const struct {
        const char *name;
        void (*write)(struct machine *, FILE *);
        bool wanted;
        int64_t time_us; /* to date it by, or 0 */
    } files[] = {
        { "plumbline.yaml", write_configuration, true, 0 },
        { "topology.conf", write_topology, topology == TOPOLOGY_TREE, 0 },
        { "first.ibnetdiscover", write_first_cables, topology >= TOPOLOGY_CABLES, start_us },
        { "routes.dump_fts", write_routes, topology == TOPOLOGY_ROUTES, start_us },
        { "later.ibnetdiscover", write_later_cables, topology >= TOPOLOGY_CABLES,
          later_us(machine) },
        { "samples.csv", write_samples, true, 0 },
        { "facts.csv", write_facts, true, 0 }, /* after the jobs that found them */
        { "faults.csv", write_faults, true, 0 },
    };
    if (folder_create(folder, 0777, err) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!files[i].wanted)
            continue;
        time_t seconds = (files[i].time_us + shift_us) / SECOND_US;
        const char *path = path_resolve(folder, files[i].name, machine->arena);
        FILE *out = fopen(path, "w");
        if (out)
            files[i].write(machine, out);
        if (!out || fclose(out) != 0 ||
            (files[i].time_us && utime(path, &(struct utimbuf){ seconds, seconds }) < 0))
            return pl_fail_errno(err, "cannot write %s", path);
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct scene scene;
    int rest = scene_read(argc, argv, "sweeps", &scene);
    if (rest != argc - 1) {
        fprintf(stderr, "%s%s", usage, scene_usage);
        return 2;
    }
    struct machine *machine = scene_machine(&scene, scene.options.seed);
    const struct machine_options *options = &machine->options;
    if (scene.end_step_us)
        shift_us = clock_unix_us() / scene.end_step_us * scene.end_step_us -
                   machine_end_us(machine) +
                   (options->busy ? 0 : options->sweep_us - options->spread_us);
    machine_open(machine);
    struct pl_error err;
    int result = write_files(machine, argv[rest], &err);
    if (result < 0)
        fprintf(stderr, "sim_fabric: %s\n", err.text);
    machine_destroy(machine);
    return result < 0 ? 2 : 0;
}
