/* The commands that an admin would try next, from the shape of an incident and its likeliest cause.
 */
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/summary.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAMED_NODES = 64, LARGE_BYTES = 64 << 10 };

/* By a part of a fact's name. The first that fits is given. None needs quoting after ssh, and one
 * that ends in a space is for the device that the fact is about. */
static const struct {
    const char *part;
    bool on_node;
    const char *commands[2];
} by_fact[] = {
    { "provider", false, { "fi_info -l", "env | grep ^FI_" } },
    { "path.", false, { "ucx_info -d", "fi_info -l" } },
    { "env.", false, { "env | grep -E '^(FI|UCX|OMPI|I_MPI|MPIR)_'" } },
    { "pcie", true, { "sudo lspci -vv | grep -E '^[0-9a-f]|LnkCap:|LnkSta:'" } },
    { "memlock", true, { "systemctl show slurmd -p LimitMEMLOCK" } },
    { "cxi", true, { "cxi_stat" } },
    { "hfi", true, { "opainfo" } },
    { "gpu", true, { "nvidia-smi" } },
    { "carrier_changes", true, { "ip -s -s link show " } },
    { "x_errors", true, { "ip -s -s link show " } },
    { "crc_errors", true, { "ip -s -s link show " } },
    { "error", true, { "sudo perfquery -C " } },
    { "link_downed", true, { "sudo perfquery -C " } },
    { ".rate", true, { "ibstat " } },
    { "mlx", true, { "ibstat" } },
    { ".speed", true, { "ethtool " } },
    { "bios.", true, { "sudo dmidecode -t bios" } },
    { "cpu.", true, { "lscpu", "cpupower frequency-info" } },
    { "kernel", true, { "uname -r", "cat /proc/cmdline" } },
};

struct adviser {
    const struct incident *incident;
    const struct evidence *evidence;
    struct arena *arena;
    struct strings commands;
};

#define advise(adviser, ...) \
    strings_add(&(adviser)->commands, (adviser)->arena, arena_printf((adviser)->arena, __VA_ARGS__))

static void advise_on_node(struct adviser *adviser, const char *command)
{
    const struct strings *nodes = &adviser->incident->nodes;
    if (nodes->count == 0 || adviser->evidence->is_lone_host)
        advise(adviser, "%s", command);
    else
        advise(adviser, "ssh %s %s", shell_word(nodes->items[0], adviser->arena), command);
}

/* After ssh a second shell reads the name, so one that needs quoting is left to the reader. */
static const char *with_device(const struct adviser *adviser, const char *command,
                               const char *device)
{
    return arena_printf(adviser->arena, "%s%s", command,
                        same(shell_word(device, adviser->arena), device) ? device : "DEVICE");
}

static bool advise_on_fact(struct adviser *adviser, const char *fact)
{
    for (size_t i = 0; fact && i < COUNT_OF(by_fact); i++) {
        if (!strstr(fact, by_fact[i].part))
            continue;
        for (size_t j = 0; j < COUNT_OF(by_fact[i].commands) && by_fact[i].commands[j]; j++) {
            const char *command = by_fact[i].commands[j];
            if (ends_with(command, " "))
                command = with_device(adviser, command,
                                      arena_strndup(adviser->arena, fact, strcspn(fact, ".")));
            if (by_fact[i].on_node)
                advise_on_node(adviser, command);
            else
                advise(adviser, "%s", command);
        }
        return true;
    }
    return false;
}

/* The tools take GUIDs, so a comment says which port that is. All of them only read. */
static void advise_on_link(struct adviser *adviser)
{
    const struct defect *defect = adviser->evidence->defect;
    const struct evidence_part *part = &adviser->evidence->part;
    bool is_counted = defect && (defect->kind == DEFECT_ERRORS || defect->kind == DEFECT_FLAPPING);
    const char *rail = defect && defect->node ? strchr(part->ends[0].device, '/') : NULL;
    if (defect && defect->node)
        advise_on_node(adviser, rail ? with_device(adviser, "ibstat ", rail + 1) : "ibstat");
    for (const struct defect_end *end = part->ends + (part->level == 0); end < part->ends + 2;
         end++)
        if (end->guid)
            advise(adviser, "sudo %s -G %s %d%s  # %s port %d",
                   is_counted ? "perfquery" : "smpquery portinfo", guid_label(end->guid).text,
                   end->port, is_counted ? "" : " | grep Link",
                   printable(end->device, false, adviser->arena), end->port);
    advise(adviser, "plumbline fabric %s",
           shell_word(defect ? defect->name : adviser->incident->culprit, adviser->arena));
}

static bool is_lost_switch(const struct evidence *evidence)
{
    return evidence->defect && evidence->defect->kind == DEFECT_SWITCH_LOST;
}

static void advise_on_switch(struct adviser *adviser)
{
    uint64_t guid = adviser->evidence->part.ends[0].guid;
    advise(adviser, "plumbline fabric %s", shell_word(adviser->incident->culprit, adviser->arena));
    if (is_lost_switch(adviser->evidence)) {
        advise(adviser, "sudo ibswitches | grep %s", guid_label(guid).text);
    } else if (guid) {
        advise(adviser, "sudo iblinkinfo -G %s", guid_label(guid).text);
        advise(adviser, "sudo ibqueryerrors -G %s", guid_label(guid).text);
    } else {
        advise(adviser, "sudo ibqueryerrors --switch");
    }
}

/* The fact's value begins with the address of the worst link. */
static bool advise_on_pcie_path(struct adviser *adviser)
{
    const struct evidence_hardware *found = adviser->evidence->hardware;
    if (adviser->evidence->hardware_count == 0 || !ends_with(found->fact, ".pcie_path"))
        return false;
    int length = (int)strspn(found->value, "0123456789abcdef:.");
    if (length == 0 || found->value[length] != ' ')
        return false;
    advise_on_node(adviser, arena_printf(adviser->arena, "sudo lspci -vv -s %.*s | grep Lnk",
                                         length, found->value));
    return true;
}

/* Slow with every partner is the node or its cable, and slow within the node is the host. Lost
 * bandwidth with no loss of latency is a narrow link. */
static void advise_on_shape(struct adviser *adviser)
{
    const struct incident *incident = adviser->incident;
    const struct measure *measure = &incident->measure;
    if (adviser->evidence->lacks_topology) {
        advise(adviser, "sudo ibnetdiscover | plumbline import -");
    } else if (adviser->evidence->from_path && !adviser->evidence->contrast.is_floor) {
        advise(adviser, "plumbline fabric");
        advise(adviser, "sudo ibqueryerrors --switch");
    } else if (incident->kind == KIND_CONTRAST && measure->node_count > 1) {
        advise_on_fact(adviser, "path.");
    } else if (adviser->evidence->is_pair) {
        advise(adviser, "plumbline fabric --path %s",
               shell_word(strings_join(&incident->nodes, ",", adviser->arena), adviser->arena));
    } else if (adviser->evidence->is_wide || incident->kind == KIND_FAILING ||
               incident->kind == KIND_HARDWARE) {
        return;
    } else if (measure->node_count == 1) {
        advise_on_node(adviser, "ps -eo psr,pcpu,comm --sort=-pcpu | head");
    } else if (measure->bytes >= LARGE_BYTES && adviser->evidence->measure_count == 1) {
        advise_on_fact(adviser, "pcie");
    } else {
        advise_on_node(adviser, starts_with(measure->rail, "mlx")
                                    ? with_device(adviser, "ibstat ", measure->rail)
                                    : "ibstat");
    }
}

/* " --rail mlx5_0", or nothing where there is no value. */
static const char *option(const struct adviser *adviser, const char *flag, const char *value)
{
    return is_empty(value)
               ? ""
               : arena_printf(adviser->arena, " --%s %s", flag, shell_word(value, adviser->arena));
}

static const char *fact_operand(const struct adviser *adviser, const char *fact, const char *value)
{
    return shell_word(arena_printf(adviser->arena, "fact:%s=%s", fact, value), adviser->arena);
}

static const char *verify_command(const struct adviser *adviser, const char *nodes)
{
    return arena_printf(adviser->arena, "plumbline verify %s", shell_word(nodes, adviser->arena));
}

static void advise_to_measure(struct adviser *adviser)
{
    const struct incident *incident = adviser->incident;
    const struct measure *measure = &incident->measure;
    bool names_nodes = incident->nodes.count > 0 && incident->nodes.count <= MOST_NAMED_NODES &&
                       (!adviser->evidence->is_wide || incident->scope == SCOPE_NODE);
    const char *nodes = names_nodes ? hostlist_compress(&incident->nodes, adviser->arena) : NULL;
    const struct cause *cause = incident->cause_count > 0 ? incident->causes : &(struct cause){ 0 };
    bool parts_nodes = cause->from && cause->others > cause->others_with &&
                       cause->affected_with > 1 && !adviser->evidence->changes[0].in_fabric;
    if (incident->kind == KIND_SETUP || adviser->evidence->contrast.is_floor)
        advise(adviser, "plumbline doctor");
    if (adviser->evidence->launches_count > 0)
        advise(adviser, "plumbline jobs%s", option(adviser, "nodes", nodes));
    else if (cause->mark)
        advise(adviser, "plumbline compare mark:%" PRId64, cause->mark);
    else if (measure->id && parts_nodes)
        advise(adviser, "plumbline compare %s %s", fact_operand(adviser, cause->fact, cause->from),
               fact_operand(adviser, cause->fact, cause->to));
    else if (measure->id)
        advise(adviser, "plumbline trend %s%s%s%s", shell_word(measure->check, adviser->arena),
               option(adviser, "metric", measure->metric), option(adviser, "rail", measure->rail),
               option(adviser, "nodes", nodes));
    if (nodes && incident->scope != SCOPE_LINK && !is_lost_switch(adviser->evidence))
        advise(adviser, "%s", verify_command(adviser, nodes));
}

struct strings incident_advice(const struct incident *incident, const struct evidence *evidence,
                               struct arena *arena)
{
    struct adviser adviser = { incident, evidence, arena, { 0 } };
    const struct contrast *contrast = evidence->contrast.rule;
    const struct fabric_change *in_fabric =
        incident->cause_count > 0 ? evidence->changes[0].in_fabric : NULL;
    const char *fact = incident->cause_count > 0 && !in_fabric ? incident->causes[0].fact : NULL;
    if (evidence->hardware_count > 0)
        fact = evidence->hardware[0].fact;
    if (contrast && contrast->next.count > 0 && !evidence->contrast.set_up_fault) {
        for (size_t i = 0; i < contrast->next.count; i++)
            advise(&adviser, "%s", contrast->next.items[i]);
    } else if (incident->scope == SCOPE_SWITCH) {
        advise_on_switch(&adviser);
    } else if (incident->scope == SCOPE_LINK ||
               (incident->scope == SCOPE_NODE && evidence->defect)) {
        advise_on_link(&adviser);
    } else if (in_fabric) {
        advise(&adviser, "plumbline fabric %s", shell_word(in_fabric->name, adviser.arena));
    } else if (!advise_on_pcie_path(&adviser) && !advise_on_fact(&adviser, fact)) {
        advise_on_shape(&adviser);
    }
    advise_to_measure(&adviser);
    return adviser.commands;
}

/* The advice about a node ends with a plain `verify`, which would now refuse it. The way back takes
 * its place, and comes first. */
void incident_word_drain(struct incident *incident, const char *undrain, struct arena *arena)
{
    struct adviser adviser = { incident, NULL, arena, { 0 } };
    const char *verify = verify_command(&adviser, incident->drained);
    if (undrain)
        advise(&adviser, "%s %s && %s", undrain, shell_word(incident->drained, adviser.arena),
               verify);
    else
        advise(&adviser, "%s --resume", verify);
    size_t dropped = incident->scope == SCOPE_NODE;
    for (size_t i = 0; i + dropped < incident->next.count; i++)
        strings_add(&adviser.commands, arena, incident->next.items[i]);
    incident->next = adviser.commands;
    incident->summary =
        arena_printf(arena, "%s plumbline has drained %s; verify it after the repair.",
                     incident->summary, incident->drained);
}
