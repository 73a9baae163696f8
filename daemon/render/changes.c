#include "render/changes.h"

#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"

#include <inttypes.h>

enum { LONGEST_HOSTLIST = 40 };

static void put_nodes(json_t *object, const struct strings *nodes, struct arena *arena)
{
    json_put(object, "nodes", json_hostlist(nodes, arena));
    json_put(object, "node_count", json_count(nodes->count));
}

static void json_put_rollout(json_t *object, const struct rollout *rollout, struct arena *arena)
{
    const struct fact *fact = &rollout->fact;
    json_put(object, "type", json_text("fact"));
    json_put(object, "time", json_time(fact->time_us));
    json_put(object, "until", json_time(rollout->until_us));
    json_put(object, "fact", json_text(fact->name));
    json_put(object, "from", json_text(fact->previous));
    json_put(object, "to", json_text(fact->value));
    json_put(object, "stack", json_text(fact->stack));
    json_put(object, "check", json_text(fact->check));
    json_put(object, "variant", json_text(fact->variant));
    json_put(object, "part", json_text(rollout->part));
    put_nodes(object, &rollout->nodes, arena);
}

void json_put_mark(json_t *object, const struct mark *mark, struct arena *arena)
{
    json_put(object, "type", json_text("mark"));
    json_put(object, "time", json_time(mark->time_us));
    json_put(object, "id", json_id(mark->id));
    json_put(object, "text", json_text(mark->text));
    json_put(object, "who", json_text(mark->who));
    json_put(object, "switch", json_text(mark->switch_name));
    put_nodes(object, &mark->nodes, arena);
}

json_t *json_changes(const struct change_log *log, struct arena *arena)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < log->count; i++) {
        json_t *row = json_object();
        if (log->items[i].mark)
            json_put_mark(row, log->items[i].mark, arena);
        else
            json_put_rollout(row, log->items[i].rollout, arena);
        json_push(rows, row);
    }
    return rows;
}

void json_put_change_log(json_t *object, const struct change_log *log, struct arena *arena)
{
    json_put(object, "total", json_count(log->total));
    json_put(object, "changes", json_changes(log, arena));
}

const char *change_place(const struct change *change, struct arena *arena)
{
    struct strings parts = { 0 };
    if (change->mark && !is_empty(change->mark->switch_name))
        return arena_printf(arena, "switch %s", change->mark->switch_name);
    if (change_nodes(change)->count > 0)
        strings_add(&parts, arena, hostlist_fold(change_nodes(change), LONGEST_HOSTLIST, arena));
    else if (change->rollout && change->rollout->part)
        return arena_printf(arena, "one %s", change->rollout->part);
    if (change->rollout) {
        const struct fact *fact = &change->rollout->fact;
        const char *const scope[] = { fact->stack, fact->check, fact->variant };
        for (size_t i = 0; i < COUNT_OF(scope); i++)
            if (!is_empty(scope[i]))
                strings_add(&parts, arena, scope[i]);
    }
    return parts.count > 0 ? strings_join(&parts, ", ", arena) : "everywhere";
}

void changes_print(const struct change_log *log, const char *advice, struct terminal *terminal)
{
    if (log->count == 0) {
        terminal_print(terminal, TONE_PLAIN,
                       "No recorded change matches. `plumbline mark` notes one.\n");
        return;
    }
    struct table *table = table_create(terminal, "TIME|WHERE|WHAT|CHANGE");
    for (const struct change *change = log->items; change < log->items + log->count; change++) {
        table_text(table, time_local(change_time_us(change)).text);
        table_text(table, change_place(change, terminal->arena));
        if (change->mark) {
            table_cell(table, TONE_STRONG, "mark %" PRId64, change->mark->id);
            table_cell(table, TONE_PLAIN, "%s (%s)", change->mark->text, change->mark->who);
        } else {
            const struct fact *fact = &change->rollout->fact;
            table_text(table, fact->name);
            table_cell(table, TONE_PLAIN, "%s -> %s", fact->previous, fact->value);
        }
    }
    table_print(table);
    size_t hidden = log->total - log->count;
    if (hidden > 0)
        terminal_print(terminal, TONE_DIM, "%zu older change%s left out; %s.\n", hidden,
                       plural(hidden), advice);
}
