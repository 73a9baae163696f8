/* Writes a simulated cluster's history as files for `plumbline import`. */
#include "base/file.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "sim/scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: sim_fabric [OPTION]... FOLDER\n"
    "Writes samples.csv, facts.csv, topology.conf and plumbline.yaml, and in faults.csv the "
    "truth.\n";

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
        { "samples.csv", write_samples },
        { "facts.csv", write_facts },
        { "faults.csv", write_faults },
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
    if (scene.ends_now)
        shift_us = clock_unix_us() / MINUTE_US * MINUTE_US - machine_end_us(machine) +
                   (options->busy ? 0 : options->sweep_us - options->spread_us);
    machine_open(machine);
    struct pl_error err;
    int result = write_files(machine, argv[rest], &err);
    if (result < 0)
        fprintf(stderr, "sim_fabric: %s\n", err.text);
    machine_destroy(machine);
    return result < 0 ? 2 : 0;
}
