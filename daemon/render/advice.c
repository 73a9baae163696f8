/* The commands that an admin would try next, from the shape of an incident and its likeliest cause.
 */
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/summary.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAMED_NODES = 64, LARGE_BYTES = 64 << 10 };

/* By a part of a fact's name. The first that fits is given. None needs quoting after ssh. */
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
    { "error", true, { "sudo ibqueryerrors" } },
    { "link_downed", true, { "sudo ibqueryerrors" } },
    { "mlx", true, { "ibstat" } },
    { "cpu.", true, { "lscpu", "cpupower frequency-info" } },
    { "kernel", true, { "uname -r", "cat /proc/cmdline" } },
};

struct adviser {
    const struct incident *incident;
    const struct evidence *evidence;
    struct arena *arena;
    struct strings commands;
};

static const char *word(const struct adviser *adviser, const char *text)
{
    struct text quoted = { 0 };
    text_add_shell_word(&quoted, text);
    return text_finish(&quoted, adviser->arena);
}

#define advise(adviser, ...) \
    strings_add(&(adviser)->commands, (adviser)->arena, arena_printf((adviser)->arena, __VA_ARGS__))

static void advise_on_node(struct adviser *adviser, const char *command)
{
    const struct strings *nodes = &adviser->incident->nodes;
    if (nodes->count == 0 || adviser->evidence->is_lone_host)
        advise(adviser, "%s", command);
    else
        advise(adviser, "ssh %s %s", word(adviser, nodes->items[0]), command);
}

static bool advise_on_fact(struct adviser *adviser, const char *fact)
{
    for (size_t i = 0; fact && i < COUNT_OF(by_fact); i++) {
        if (!strstr(fact, by_fact[i].part))
            continue;
        for (size_t j = 0; j < COUNT_OF(by_fact[i].commands) && by_fact[i].commands[j]; j++)
            if (by_fact[i].on_node)
                advise_on_node(adviser, by_fact[i].commands[j]);
            else
                advise(adviser, "%s", by_fact[i].commands[j]);
        return true;
    }
    return false;
}

/* Slow with every partner is the node or its cable, and slow within the node is the host. Lost
 * bandwidth with no loss of latency is a narrow link. */
static void advise_on_shape(struct adviser *adviser)
{
    const struct incident *incident = adviser->incident;
    const struct measure *measure = &incident->measure;
    if (adviser->evidence->lacks_topology) {
        advise(adviser, "sudo ibnetdiscover | plumbline import -");
    } else if (adviser->evidence->is_wide || incident->kind == KIND_FAILING ||
               incident->kind == KIND_HARDWARE) {
        return;
    } else if (measure->node_count == 1) {
        advise_on_node(adviser, "ps -eo psr,pcpu,comm --sort=-pcpu | head");
    } else if (measure->bytes >= LARGE_BYTES && adviser->evidence->measure_count == 1) {
        advise_on_fact(adviser, "pcie");
    } else {
        advise_on_node(adviser, "ibstat");
    }
}

static void advise_to_measure(struct adviser *adviser)
{
    const struct incident *incident = adviser->incident;
    const struct measure *measure = &incident->measure;
    bool names_nodes = !adviser->evidence->is_wide && incident->nodes.count > 0 &&
                       incident->nodes.count <= MOST_NAMED_NODES;
    const char *nodes =
        names_nodes ? word(adviser, hostlist_compress(&incident->nodes, adviser->arena)) : NULL;
    if (incident->kind == KIND_SETUP)
        advise(adviser, "plumbline doctor");
    if (adviser->evidence->launches_count > 0)
        advise(adviser, "plumbline jobs%s%s", nodes ? " --nodes " : "", nodes ? nodes : "");
    else if (incident->cause_count > 0 && incident->causes[0].mark)
        advise(adviser, "plumbline compare mark:%" PRId64, incident->causes[0].mark);
    else if (measure->id)
        advise(adviser, "plumbline trend %s --metric %s%s%s", word(adviser, measure->check),
               word(adviser, measure->metric), nodes ? " --nodes " : "", nodes ? nodes : "");
    if (nodes && incident->scope != SCOPE_LINK)
        advise(adviser, "plumbline verify %s", nodes);
}

struct strings incident_advice(const struct incident *incident, const struct evidence *evidence,
                               struct arena *arena)
{
    struct adviser adviser = { incident, evidence, arena, { 0 } };
    const struct contrast *contrast = evidence->contrast.rule;
    const char *fact = incident->cause_count > 0 ? incident->causes[0].fact : NULL;
    if (evidence->hardware_count > 0)
        fact = evidence->hardware[0].fact;
    if (contrast && contrast->next.count > 0) {
        for (size_t i = 0; i < contrast->next.count; i++)
            advise(&adviser, "%s", contrast->next.items[i]);
    } else if (incident->scope == SCOPE_LINK || incident->scope == SCOPE_SWITCH) {
        advise(&adviser, "plumbline fabric %s", word(&adviser, incident->culprit));
        advise(&adviser, "sudo ibqueryerrors --switch");
    } else if (!advise_on_fact(&adviser, fact)) {
        advise_on_shape(&adviser);
    }
    advise_to_measure(&adviser);
    return adviser.commands;
}
