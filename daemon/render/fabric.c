#include "render/fabric.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/defect.h"
#include <inttypes.h>

enum { LIST_LENGTH = 200, MAX_ODDITIES = 40, MAX_ROWS = 20 };

struct fabric_counts fabric_count(const struct fabric_view *view)
{
    const struct wiring *wiring = &view->snapshot.wiring;
    struct fabric_counts counts = { 0 };
    for (size_t i = 0; i < wiring->device_count; i++)
        counts.adapters += wiring->devices[i].guid && !wiring->devices[i].is_switch;
    for (int32_t i = 0; (size_t)i < fabric_size(view->snapshot.fabric); i++) {
        const struct component *own = view_part(view, i);
        counts.nodes += own->kind == COMPONENT_NODE && own->parent != NO_COMPONENT;
        if (own->kind == COMPONENT_SWITCH && !own->members.count) {
            counts.switches++;
            counts.levels[own->level]++;
        } else if (own->kind == COMPONENT_LINK) {
            counts.links++;
            counts.switch_links += own->level > 0;
            counts.links_down += wiring->cables[own->origin].down;
        }
    }
    return counts;
}

const char *cable_end_name(const struct fabric_view *view, int64_t cable, int end,
                           struct arena *arena)
{
    struct cable_end at = view->snapshot.subnet.cables[cable - 1].ends[end];
    const struct device *device = &view->snapshot.wiring.devices[at.device];
    const struct node *node = cluster_node(&view->cluster, device->node);
    if (node)
        return arena_printf(arena, "%s%s%s:%d", node->name, *device->rail ? "/" : "", device->rail,
                            at.port);
    return arena_printf(arena, "%s:%d",
                        device->guid
                            ? device->name
                            : guid_label(view->snapshot.subnet.devices[at.device].seen.guid).text,
                        at.port);
}

static void print_counts(const struct fabric_view *view, struct terminal *terminal)
{
    struct fabric_counts counts = fabric_count(view);
    int levels = fabric_levels(view->snapshot.fabric);
    terminal_print(terminal, TONE_STRONG, "%zu switch%s", counts.switches,
                   counts.switches == 1 ? "" : "es");
    for (int level = 1; levels > 1 && level <= levels; level++)
        if (level == 1)
            terminal_print(terminal, TONE_PLAIN, " (%zu %s", counts.levels[1],
                           counts.levels[1] == 1 ? "leaf" : "leaves");
        else
            terminal_print(terminal, TONE_PLAIN, ", %zu at level %d%s", counts.levels[level], level,
                           level == levels ? ")" : "");
    terminal_print(terminal, TONE_PLAIN, " and %zu node%s.\n", counts.nodes, plural(counts.nodes));
    if (!counts.links) {
        terminal_print(terminal, TONE_DIM,
                       "That is the scheduler's or the configured topology. On "
                       "InfiniBand, `ibnetdiscover | plumbline import -` adds the cables.\n");
        return;
    }
    terminal_print(terminal, TONE_PLAIN,
                   "%zu adapter%s and %zu link%s, of which %zu join switches and %zu %s down.\n",
                   counts.adapters, plural(counts.adapters), counts.links, plural(counts.links),
                   counts.switch_links, counts.links_down, counts.links_down == 1 ? "is" : "are");
    static const char *const titles[DUMP_KINDS] = { "cables", "routes", "errors" };
    for (int kind = 0; kind < DUMP_KINDS; kind++) {
        int64_t seen_us = view->snapshot.subnet.seen_us[kind];
        terminal_print(terminal, TONE_DIM, "%s %s %s%s", kind ? "," : "Last read:", titles[kind],
                       seen_us ? time_local(seen_us).text : "never",
                       kind == DUMP_KINDS - 1 ? ".\n" : "");
    }
}

static void print_summary(const struct fabric_view *view, struct terminal *terminal)
{
    if (!fabric_levels(view->snapshot.fabric)) {
        terminal_paragraph(
            terminal, 0,
            "No switches are known. On InfiniBand, `ibnetdiscover | plumbline import -` "
            "reads the cables; elsewhere, name Slurm's topology.conf in cluster.topology.");
        return;
    }
    print_counts(view, terminal);
    size_t count = view->oddities.count;
    const struct subnet *subnet = &view->snapshot.subnet;
    if (subnet->cable_count && view->time_us < subnet->cables[0].since_us)
        terminal_print(terminal, TONE_WARNING,
                       "Nothing had been read by then. This is the cabling of %s.\n",
                       time_local(subnet->cables[0].since_us).text);
    else if (!count && subnet->cable_count)
        terminal_print(terminal, TONE_GOOD, "Nothing is odd.\n");
    if (count)
        terminal_print(terminal, TONE_WARNING, "\nWorth a look:\n");
    for (size_t i = 0; i < MIN(count, MAX_ODDITIES); i++)
        terminal_paragraph(terminal, 2, oddity_sentence(&view->oddities.items[i], terminal->arena));
    if (count > MAX_ODDITIES)
        terminal_print(terminal, TONE_DIM, "  and %zu more, which --json lists.\n",
                       count - MAX_ODDITIES);
}

static void add_rate(struct table *table, const struct fabric_view *view,
                     const struct component *link)
{
    const struct subnet_cable *cable = snapshot_cable(&view->snapshot, link);
    if (!cable)
        table_text(table, "");
    else if (same(cable->state.rate, cable->state.best))
        table_text(table, cable->state.rate);
    else
        table_cell(table, TONE_BAD, "%s, was %s", *cable->state.rate ? cable->state.rate : "down",
                   cable->state.best);
}

static void print_links(const struct fabric_view *view, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "LINK|RATE|SINCE");
    for (size_t i = 0; i < view->links.count; i++) {
        const struct component *link = view_part(view, view->links.items[i]);
        const struct subnet_cable *cable = snapshot_cable(&view->snapshot, link);
        table_text(table, link->name);
        add_rate(table, view, link);
        table_text(table, cable ? time_local(cable->state.since_us).text : "");
    }
    terminal_print(terminal, TONE_PLAIN, "\n");
    table_print(table);
}

static void print_past(const struct fabric_view *view, struct terminal *terminal)
{
    struct table *changes = table_create(terminal, "CHANGED|WHERE|WHAT|CHANGE");
    for (size_t i = 0; i < MIN(view->changes.count, MAX_ROWS); i++) {
        const struct fabric_change *change = &view->changes.items[view->changes.count - 1 - i];
        table_text(changes, time_local(change->time_us).text);
        table_text(changes, change->name);
        table_text(changes, change->fact);
        table_cell(changes, TONE_PLAIN, "%s -> %s", change->from, change->to);
    }
    struct table *errors = table_create(terminal, "ERRORS|PORT|COUNTER|RISE>");
    for (size_t i = 0; i < MIN(view->errors.count, MAX_ROWS); i++) {
        const struct link_error *error = &view->errors.items[view->errors.count - 1 - i];
        table_text(errors, time_local(error->time_us).text);
        table_text(errors, cable_end_name(view, error->cable, error->end, terminal->arena));
        table_text(errors, port_counter_names[error->counter]);
        table_cell(errors, TONE_PLAIN, "%" PRId64, error->rise);
    }
    const struct table *tables[] = { changes, errors };
    size_t counts[] = { view->changes.count, view->errors.count };
    for (int i = 0; i < 2; i++) {
        if (!counts[i])
            continue;
        terminal_print(terminal, TONE_PLAIN, "\n");
        table_print(tables[i]);
        if (counts[i] > MAX_ROWS)
            terminal_print(terminal, TONE_DIM, "and %zu older, which --json lists.\n",
                           counts[i] - MAX_ROWS);
    }
}

static void print_component(const struct fabric_view *view, struct terminal *terminal)
{
    const struct component *own = view_part(view, view->component);
    const struct subnet_device *device = snapshot_device(&view->snapshot, own);
    terminal_print(terminal, TONE_STRONG, "%s", own->name);
    if (own->kind == COMPONENT_SWITCH)
        terminal_print(terminal, TONE_PLAIN, ": %s at level %d",
                       own->members.count ? "parallel switches" : "a switch", own->level);
    else
        terminal_print(terminal, TONE_PLAIN, ": a %s", component_kind_names[own->kind]);
    if (own->kind != COMPONENT_LINK && own->parent != NO_COMPONENT)
        terminal_print(terminal, TONE_PLAIN, ", under %s", view_part(view, own->parent)->name);
    else if (own->kind == COMPONENT_NODE)
        terminal_print(terminal, TONE_PLAIN, ", on no known switch");
    terminal_print(terminal, TONE_PLAIN, ".\n");
    if (device)
        terminal_print(terminal, TONE_PLAIN, "GUID %s, LID %d, \"%s\".\n",
                       guid_label(device->seen.guid).text, device->seen.lid,
                       device->seen.description);
    struct strings nodes = fabric_names(view->snapshot.fabric, own->nodes, terminal->arena);
    if (own->level > 0 && nodes.count)
        terminal_print(terminal, TONE_PLAIN, "%zu node%s under it: %s\n", nodes.count,
                       plural(nodes.count), hostlist_fold(&nodes, LIST_LENGTH, terminal->arena));
    for (size_t i = 0; i < view->defects.count; i++) {
        const struct defect *defect = &view->defects.items[i];
        if (!defect->until_us || defect->until_us > view->time_us)
            terminal_print(terminal, TONE_BAD, "%s\n",
                           defect_sentence(defect, time_local, terminal->arena));
    }
    if (view->links.count)
        print_links(view, terminal);
    print_past(view, terminal);
}

static void print_path(const struct fabric_view *view, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "HOP|NAME|RATE");
    for (size_t i = 0; i < view->hops.count; i++) {
        const struct component *hop = view_part(view, view->hops.items[i]);
        bool is_set = hop->kind == COMPONENT_SWITCH && hop->members.count;
        table_text(table, is_set ? "one of" : component_kind_names[hop->kind]);
        table_text(table, hop->name);
        add_rate(table, view, hop);
    }
    table_print(table);
    if (view->crossing.path == PATH_UNKNOWN)
        terminal_print(terminal, TONE_DIM, "The switch of one of them is not known.\n");
    else if (view->crossing.path >= PATH_ACROSS && !view->crossing.routed)
        terminal_print(terminal, TONE_DIM,
                       "No route is known, so the links between switches are not.\n");
}

void fabric_print(const struct fabric_view *view, struct terminal *terminal)
{
    if (view->question == FABRIC_COMPONENT)
        print_component(view, terminal);
    else if (view->question == FABRIC_PATH)
        print_path(view, terminal);
    else
        print_summary(view, terminal);
}
