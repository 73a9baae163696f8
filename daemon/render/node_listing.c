#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/listings.h"
#include <inttypes.h>

static json_t *json_node(const struct node_row *row)
{
    const struct node *node = row->node;
    json_t *object = json_object();
    json_put(object, "name", json_text(node->name));
    json_put(object, "group", json_text(node->group));
    json_put(object, "switch", json_text(node->switch_name));
    json_put(object, "state", json_string(node_state_names[node->state]));
    json_put(object, "reason", json_text(node->reason));
    json_put(object, "retired", json_boolean(node->retired));
    json_put(object, "coverage", json_string(freshness_names[row->coverage->freshness]));
    json_put(object, "why", json_text(row->coverage->why));
    json_put(object, "last_measured", json_time(row->coverage->measured_us));
    json_t *incidents = json_put_array(object, "incidents");
    for (size_t i = 0; i < row->incident_count; i++)
        json_push(incidents, json_id(row->incidents[i]));
    return object;
}

void json_put_node_listing(json_t *object, const struct node_listing *listing, struct arena *arena)
{
    json_t *nodes = json_put_array(object, "nodes");
    for (size_t i = 0; i < listing->count; i++)
        json_push(nodes, json_node(&listing->items[i]));
    json_put(object, "unknown", json_hostlist(&listing->unknown, arena));
}

static void add_row(struct table *table, const struct node_row *row, struct terminal *terminal)
{
    const struct node *node = row->node;
    const struct node_coverage *coverage = row->coverage;
    struct text incidents = { 0 };
    for (size_t i = 0; i < row->incident_count; i++)
        text_printf(&incidents, "%s%" PRId64, i ? "," : "", row->incidents[i]);

    table_text(table, node->name);
    table_text(table, node->group);
    table_text(table, node->switch_name);
    table_text(table, node->retired ? "retired" : node_state_names[node->state]);
    if (coverage->measured_us)
        table_cell(table, TONE_PLAIN, "%s ago",
                   duration_label(MAX(terminal->now_us - coverage->measured_us, SECOND_US)).text);
    else
        table_text(table, "-");
    table_cell(table,
               coverage->freshness == FRESHNESS_FRESH   ? TONE_GOOD
               : coverage->freshness == FRESHNESS_STALE ? TONE_WARNING
                                                        : TONE_DIM,
               "%s", freshness_names[coverage->freshness]);
    table_cell(table, TONE_BAD, "%s", text_finish(&incidents, terminal->arena));
    table_text(table, is_empty(coverage->why) ? node->reason : coverage->why);
}

void node_listing_print(const struct node_listing *listing, struct terminal *terminal)
{
    struct table *table =
        table_create(terminal, "NODE|GROUP|SWITCH|STATE|MEASURED>|COVERAGE|INCIDENTS|WHY");
    for (size_t i = 0; i < listing->count; i++)
        add_row(table, &listing->items[i], terminal);
    if (listing->count)
        table_print(table);
    else
        terminal_print(terminal, TONE_PLAIN, "No nodes to show.\n");
    if (listing->unknown.count)
        terminal_print(terminal, TONE_WARNING, "Not known: %s\n",
                       hostlist_compress(&listing->unknown, terminal->arena));
}
