/* mark and mark delete: an admin's note of a change that no fact shows. */
#include "api/api.h"
#include "api/incidents.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "query/names.h"
#include "render/changes.h"
#include "render/json.h"
#include "store/marks.h"

#include <string.h>

enum { MAX_TEXT_BYTES = 1000 };

/* Clocks differ a little; a mark further ahead than this is a slip of the finger. */
static const int64_t MAX_AHEAD_US = HOUR_US;

static int run_add(struct call *call, json_t *answer, struct pl_error *err)
{
    struct mark mark = { .time_us = arg_number(call, "time", call->now_us),
                         .text = trim(arena_strdup(call->arena, arg_text(call, "text"))),
                         .who = call->who,
                         .nodes = arg_list(call, "nodes") };
    if (is_empty(mark.text))
        return pl_refuse(err, "a mark needs a text that says what changed");
    if (strlen(mark.text) > MAX_TEXT_BYTES)
        return pl_refuse(err, "a mark's text may have %d bytes, and this one has %zu",
                         MAX_TEXT_BYTES, strlen(mark.text));
    if (mark.time_us > call->now_us + MAX_AHEAD_US)
        return pl_refuse(err, "%s is in the future; mark a change once it is made",
                         time_iso(mark.time_us).text);

    struct strings unknown;
    if (names_unknown_nodes(call->store, call->arena, &mark.nodes, &unknown, err) < 0 ||
        store_begin(call->store, err) < 0 ||
        store_end(call->store, store_mark_add(call->store, &mark, err), err) < 0)
        return -1;
    json_put(answer, "unknown_nodes", json_text(hostlist_compress(&unknown, call->arena)));
    json_put_mark(answer, &mark, call->arena);
    return incidents_reword(call, err);
}

/* Scripts take the id from standard output, so the warning goes beside it. */
static void print_added(const json_t *answer, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "%lld\n", (long long)json_get_integer(answer, "id"));
    struct terminal errors = { .out = stderr, .arena = terminal->arena };
    const char *unknown = json_get_text(answer, "unknown_nodes");
    if (!is_empty(unknown))
        terminal_print(&errors, TONE_WARNING,
                       "plumbline: marked, but no node called %s is known yet\n", unknown);
}

static int run_delete(struct call *call, json_t *answer, struct pl_error *err)
{
    struct mark mark;
    if (store_mark_get(call->store, arg_number(call, "id", 0), call->arena, &mark, err) < 0 ||
        store_begin(call->store, err) < 0 ||
        store_end(call->store, store_mark_delete(call->store, mark.id, err), err) < 0)
        return -1;
    json_put_mark(answer, &mark, call->arena);
    return incidents_reword(call, err);
}

static void print_deleted(const json_t *answer, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "Deleted mark %lld of %s: %s\n",
                   (long long)json_get_integer(answer, "id"),
                   time_local(json_get_time(answer, "time")).text, json_get_text(answer, "text"));
}

static const struct param add_params[] = {
    { "text", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "TEXT", "what changed" },
    { "nodes", PARAM_NODES, 0, "LIST", "where (default: the whole cluster)" },
    { "time", PARAM_TIME, 0, "T", "when (default: now)" },
    { 0 },
};

const struct command command_mark = {
    .name = "mark",
    .summary = "Note a change that no fact shows, and print its id",
    .details =
        "Marks are offered as causes of incidents. `compare mark:ID` shows what one did, and "
        "`mark delete ID` removes a wrong one.",
    .params = add_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .run = run_add,
    .print = print_added,
};

static const struct param delete_params[] = {
    { "id", PARAM_INTEGER, PARAM_POSITIONAL | PARAM_REQUIRED, "ID", "as `changes` lists it" },
    { 0 },
};

const struct command command_mark_delete = {
    .name = "mark delete",
    .summary = "Delete a wrong mark",
    .params = delete_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .run = run_delete,
    .print = print_deleted,
};
