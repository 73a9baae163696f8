/* host.c - facts about a node's firmware, CPU and kernel. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "facts/facts.h"

static const struct {
    const char *fact, *file;
    const char *key; /* of the line that holds it, or "" for the first */
} plain_facts[] = {
    { "bios.version", "sys/class/dmi/id/bios_version", "" },
    { "bios.date", "sys/class/dmi/id/bios_date", "" },
    { "cpu.microcode", "proc/cpuinfo", "microcode" },
    { "cpu.smt", "sys/devices/system/cpu/smt/active", "" },
    { "cpu.online", "sys/devices/system/cpu/online", "" },
    { "kernel", "proc/sys/kernel/osrelease", "" },
    { "numa_balancing", "proc/sys/kernel/numa_balancing", "" },
    { "ptrace_scope", "proc/sys/kernel/yama/ptrace_scope", "" },
    { "clocksource", "sys/devices/system/clocksource/clocksource0/current_clocksource", "" },
    { "boot_id", "proc/sys/kernel/random/boot_id", "" },
};

/* The command line also holds per-node addresses, and sometimes secrets: only these are kept. */
static const char *const tuning_parameters[] = {
    "amd_iommu",   "amd_pstate",
    "clocksource", "cpufreq.",
    "cpuidle.",    "default_hugepagesz",
    "hfi1.",       "hugepage",
    "idle=",       "intel_idle.",
    "intel_iommu", "intel_pstate",
    "iommu",       "irqaffinity",
    "isolcpus",    "maxcpus",
    "mitigations", "mlx5_core.",
    "nohz",        "nopti",
    "nosmt",       "nospec",
    "numa",        "pci=",
    "pcie_",       "preempt",
    "processor.",  "pti=",
    "rcu_nocb",    "retbleed",
    "skew_tick",   "spec_",
    "spectre_",    "transparent_hugepage",
    "tsc=",
};

static void add_command_line(struct buffer *facts, const char *root)
{
    FILE *file = fopen(path_join(root, "proc/cmdline").text, "re");
    if (!file)
        return;
    struct buffer kept = { 0 };
    char word[4096];
    while (fscanf(file, "%4095s", word) == 1) {
        for (size_t i = 0; i < COUNT_OF(tuning_parameters); i++) {
            if (strncmp(word, tuning_parameters[i], strlen(tuning_parameters[i])) == 0) {
                buffer_printf(&kept, "%s%s", kept.data ? " " : "", word);
                break;
            }
        }
    }
    facts_add(facts, NULL, "kernel.cmdline", kept.data ? kept.data : "no tuning");
    free(kept.data);
    fclose(file);
}

/* x86 names its model, POWER its "cpu", and Arm gives only a part number. */
static struct value cpu_model(const char *root)
{
    static const char *const keys[] = { "model name", "CPU part", "cpu\t" };
    struct value model = { "" };
    for (size_t i = 0; i < COUNT_OF(keys) && !model.text[0]; i++)
        model = sysfs_find(root, "proc/cpuinfo", keys[i]);
    return model;
}

static struct value cpu_governor(const char *root)
{
    cpu_set_t cpus;
    int cpu = 0;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        while (cpu + 1 < CPU_SETSIZE && !CPU_ISSET((size_t)cpu, &cpus))
            cpu++;
    char file[96];
    snprintf(file, sizeof file, "sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu);
    return sysfs_read(root, file);
}

/* A job's limit is its launcher's, so a login shell on the node may show another. */
static void add_memlock(struct buffer *facts)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) < 0)
        return;
    char bytes[32];
    snprintf(bytes, sizeof bytes, "%llu", (unsigned long long)limit.rlim_cur);
    facts_add(facts, "rank", "memlock", limit.rlim_cur == RLIM_INFINITY ? "unlimited" : bytes);
}

void facts_of_job(struct buffer *facts, const char *root)
{
    facts_add(facts, NULL, "cpu.governor", cpu_governor(root).text);
    add_memlock(facts);
}

void facts_of_node(struct buffer *facts, const char *root)
{
    facts_of_adapters(facts, root);
    facts_of_gpus(facts, root);
    facts_add(facts, NULL, "cpu.model", cpu_model(root).text);
    for (size_t i = 0; i < COUNT_OF(plain_facts); i++)
        facts_add(facts, NULL, plain_facts[i].fact,
                  sysfs_find(root, plain_facts[i].file, plain_facts[i].key).text);
    add_command_line(facts, root);

    char chosen[32];
    struct value choices = sysfs_read(root, "sys/kernel/mm/transparent_hugepage/enabled");
    if (sscanf(choices.text + strcspn(choices.text, "["), "[%31[^]]", chosen) == 1)
        facts_add(facts, NULL, "thp", chosen);
}
