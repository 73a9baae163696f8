/* mark and mark delete: an admin's note of a change that no fact shows. */
#include "api/api.h"
#include "api/incidents.h"
#include "api/retry.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "query/fabric.h"
#include "query/names.h"
#include "render/actions.h"
#include "render/changes.h"
#include "render/json.h"
#include "store/marks.h"

#include <string.h>

enum { MAX_TEXT_BYTES = 1000 };

/* Clocks differ a little; a mark further ahead than this is a slip of the finger. */
static const int64_t MAX_AHEAD_US = HOUR_US;

static int add_mark(const struct call *call, void *context, int64_t *id, struct pl_error *err)
{
    struct mark *mark = context;
    int result = store_mark_add(call->store, mark, err);
    *id = mark->id;
    return result;
}

static int place_on_switch(const struct call *call, struct mark *mark, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    if (!(mark->switch_name = arg_text(call, "switch")))
        return 0;
    if (mark->nodes.count)
        return pl_refuse(err, "a mark is on --nodes or on a --switch, but not on both");
    if (fabric_switch_nodes(&survey, arg_number(call, "time", 0), &mark->switch_name, &mark->nodes,
                            err) < 0)
        return -1;
    return mark->nodes.count ? 0 : pl_refuse(err, "no known node is under %s", mark->switch_name);
}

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
    if (time_check_plausible(mark.time_us, call->now_us, MAX_AHEAD_US, err) < 0)
        return -1;

    struct strings unknown;
    if (place_on_switch(call, &mark, err) < 0 ||
        names_unknown_nodes(call->store, call->arena, &mark.nodes, &unknown, err) < 0 ||
        act_once(call, "mark", add_mark, &mark, &mark.id, err) < 0 ||
        store_mark_get(call->store, mark.id, call->arena, &mark, err) < 0)
        return -1;
    if (call->terminal) {
        mark_print_added(&mark, &unknown, call->terminal);
    } else {
        json_put(answer, "unknown_nodes", json_text(hostlist_compress(&unknown, call->arena)));
        json_put_mark(answer, &mark, call->arena);
    }
    return incidents_reword(call, err);
}

static int run_delete(struct call *call, json_t *answer, struct pl_error *err)
{
    struct mark mark;
    if (store_mark_get(call->store, arg_number(call, "id", 0), call->arena, &mark, err) < 0 ||
        store_begin(call->store, err) < 0 ||
        store_end(call->store, store_mark_delete(call->store, mark.id, err), err) < 0)
        return -1;
    if (call->terminal)
        mark_print_deleted(&mark, call->terminal);
    else
        json_put_mark(answer, &mark, call->arena);
    return incidents_reword(call, err);
}

static const struct param add_params[] = {
    { "text", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "TEXT", "what changed" },
    { "nodes", PARAM_NODES, 0, "LIST", "where (default: the whole cluster)" },
    { "switch", PARAM_TEXT, 0, "S", "or on this switch, such as for its firmware" },
    { "time", PARAM_TIME, 0, "T", "when (default: now)" },
    RETRY_KEY_PARAM,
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
    .answer = run_add,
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
    .answer = run_delete,
};
