/* changes: marks and changed facts, newest first. */
#include "render/changes.h"
#include "api/api.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "query/change_log.h"
#include "render/json.h"
#include "store/marks.h"

enum { DEFAULT_LIMIT = 200, MAX_LIMIT = 10000, MAX_HOSTLIST_SHOWN = 40 };

static bool touches(const struct mark *mark, const struct map *nodes)
{
    for (size_t i = 0; i < mark->nodes.count; i++)
        if (map_find_name(nodes, mark->nodes.items[i]))
            return true;
    return mark->nodes.count == 0;
}

static void keep_marks_on(const struct strings *names, struct marks *marks)
{
    struct map *nodes = map_of_names(names);
    size_t kept = 0;
    for (size_t i = 0; i < marks->count; i++)
        if (touches(&marks->items[i], nodes))
            marks->items[kept++] = marks->items[i];
    marks->count = kept;
    map_destroy(nodes);
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    int64_t limit = arg_number(call, "limit", DEFAULT_LIMIT);
    if (limit < 1 || limit > MAX_LIMIT)
        return pl_refuse(err, "--limit must be from 1 to %d", MAX_LIMIT);
    struct filter filter = arg_filter(call);
    struct survey survey = call_survey(call);
    struct marks marks;
    struct rollouts rollouts;
    if (store_marks(call->store, filter.since_us, filter.until_us, call->arena, &marks, err) < 0 ||
        change_log_rollouts(&survey, &filter, &rollouts, err) < 0)
        return -1;
    if (filter.nodes.count > 0)
        keep_marks_on(&filter.nodes, &marks);

    size_t marks_left = marks.count, rollouts_left = rollouts.count;
    json_put(answer, "total", json_integer((json_int_t)marks.count + (json_int_t)rollouts.count));
    json_t *rows = json_put_array(answer, "changes");
    for (; limit > 0 && marks_left + rollouts_left > 0; limit--) {
        json_t *row = json_object();
        if (rollouts_left == 0 ||
            (marks_left > 0 &&
             marks.items[marks_left - 1].time_us >= rollouts.items[rollouts_left - 1].fact.time_us))
            json_put_mark(row, &marks.items[--marks_left], call->arena);
        else
            json_put_rollout(row, &rollouts.items[--rollouts_left], call->arena);
        json_push(rows, row);
    }
    return 0;
}

static const char *describe_place(const json_t *row, struct arena *arena)
{
    static const char *const keys[] = { "stack", "check", "variant", NULL };
    struct strings parts = { 0 }, nodes;
    struct pl_error ignored;
    if (json_get_integer(row, "node_count") > 0 &&
        hostlist_expand(json_get_text(row, "nodes"), arena, &nodes, &ignored) == 0)
        strings_add(&parts, arena, hostlist_fold(&nodes, MAX_HOSTLIST_SHOWN, arena));
    for (const char *const *key = keys; *key; key++)
        if (!is_empty(json_get_text(row, *key)))
            strings_add(&parts, arena, json_get_text(row, *key));
    return parts.count > 0 ? strings_join(&parts, ", ", arena) : "everywhere";
}

static void print(const json_t *answer, struct terminal *terminal)
{
    const json_t *rows = json_object_get(answer, "changes"), *row;
    if (json_array_size(rows) == 0) {
        terminal_print(terminal, TONE_PLAIN,
                       "No changes are recorded. `plumbline mark` notes one.\n");
        return;
    }
    struct table *table = table_create(terminal, "TIME|WHERE|WHAT|CHANGE");
    size_t i;
    json_array_foreach (rows, i, row) {
        table_text(table, time_local(json_get_time(row, "time")).text);
        table_text(table, describe_place(row, terminal->arena));
        if (same(json_get_text(row, "type"), "mark")) {
            table_cell(table, TONE_STRONG, "mark %lld", (long long)json_get_integer(row, "id"));
            table_cell(table, TONE_PLAIN, "%s (%s)", json_get_text(row, "text"),
                       json_get_text(row, "who"));
        } else {
            table_text(table, json_get_text(row, "fact"));
            table_cell(table, TONE_PLAIN, "%s -> %s", json_get_text(row, "from"),
                       json_get_text(row, "to"));
        }
    }
    table_print(table);
    size_t hidden = (size_t)json_get_integer(answer, "total") - json_array_size(rows);
    if (hidden > 0)
        terminal_print(terminal, TONE_DIM, "%zu older change%s left out; raise --limit.\n", hidden,
                       plural(hidden));
}

static const struct param params[] = {
    { "limit", PARAM_INTEGER, 0, "N", "at most this many rows (default: 200)" },
    { 0 },
};

const struct command command_changes = {
    .name = "changes",
    .summary = "List marks and changed facts",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .run = run,
    .print = print,
};
