/* silence and silences: no alerts about some nodes, for a while. */
#include "api/api.h"
#include "api/incidents.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "query/names.h"
#include "render/json.h"
#include "store/silences.h"
#include <inttypes.h>

#define LONGEST_SILENCE_US (366 * DAY_US)

static int list_silences(struct call *call, json_t *answer, struct pl_error *err)
{
    struct silence *silences;
    size_t count;
    if (store_silences(call->store, call->now_us, call->arena, &silences, &count, err) < 0)
        return -1;
    json_t *list = json_put_array(answer, "silences");
    for (size_t i = 0; i < count; i++) {
        json_t *silence = json_object();
        json_put(silence, "id", json_id(silences[i].id));
        json_put(silence, "nodes", json_text(silences[i].nodes));
        json_put(silence, "since", json_time(silences[i].since_us));
        json_put(silence, "until", json_time(silences[i].until_us));
        json_put(silence, "who", json_text(silences[i].who));
        json_put(silence, "reason", json_text(silences[i].reason));
        json_push(list, silence);
    }
    return 0;
}

static int add_silence(const struct call *call, json_t *answer, struct pl_error *err)
{
    struct strings nodes = arg_list(call, "nodes");
    int64_t duration_us = arg_number(call, "for", 0);
    if (duration_us <= 0 || duration_us > LONGEST_SILENCE_US)
        return pl_refuse(err, "say how long the silence lasts, up to a year, as in --for 4h");
    struct silence silence = { .since_us = call->now_us,
                               .until_us = call->now_us + duration_us,
                               .nodes = hostlist_compress(&nodes, call->arena),
                               .who = call->who,
                               .reason = arg_reason(call, err) };
    struct strings unknown;
    if (!silence.reason ||
        names_unknown_nodes(call->store, call->arena, &nodes, &unknown, err) < 0 ||
        store_begin(call->store, err) < 0 ||
        store_end(call->store, store_silence_add(call->store, &silence, err), err) < 0)
        return -1;
    json_put(answer, "unknown_nodes", json_text(hostlist_compress(&unknown, call->arena)));

    json_put(answer, "id", json_id(silence.id));
    json_put(answer, "until", json_time(silence.until_us));
    return 0;
}

static int clear_silence(const struct call *call, json_t *answer, struct pl_error *err)
{
    int64_t id = arg_number(call, "clear", 0);
    json_put(answer, "cleared", json_id(id));
    if (store_begin(call->store, err) < 0)
        return -1;
    return store_end(call->store,
                     store_silence_clear(call->store, id, call->who, call->now_us, err), err);
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    int adds = arg_given(call, "nodes") + arg_flag(call, "all");
    if (adds + arg_given(call, "clear") + arg_flag(call, "list") != 1)
        return pl_refuse(err, "give one of: a list of nodes, --all, --list, or --clear ID");
    if ((adds && add_silence(call, answer, err) < 0) ||
        (arg_given(call, "clear") && clear_silence(call, answer, err) < 0))
        return -1;
    return list_silences(call, answer, err);
}

static void print_list(const json_t *answer, struct terminal *terminal)
{
    const json_t *silences = json_object_get(answer, "silences"), *silence;
    if (json_array_size(silences) == 0) {
        terminal_print(terminal, TONE_PLAIN, "No silence is in force.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|NODES|UNTIL|WHO|REASON");
    size_t i;
    json_array_foreach (silences, i, silence) {
        const char *nodes = json_get_text(silence, "nodes");
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(silence, "id"));
        table_text(table, is_empty(nodes) ? "(everything)" : nodes);
        table_text(table, time_local(json_get_time(silence, "until")).text);
        table_text(table, json_get_text(silence, "who"));
        table_text(table, json_get_text(silence, "reason"));
    }
    table_print(table);
}

static void print(const json_t *answer, struct terminal *terminal)
{
    const char *unknown = json_get_text(answer, "unknown_nodes");
    if (json_object_get(answer, "id"))
        terminal_print(terminal, TONE_PLAIN, "Silence %" PRId64 " lasts until %s.\n",
                       json_get_integer(answer, "id"),
                       time_local(json_get_time(answer, "until")).text);
    else if (json_object_get(answer, "cleared"))
        terminal_print(terminal, TONE_PLAIN, "Cleared silence %" PRId64 ".\n",
                       json_get_integer(answer, "cleared"));
    else
        print_list(answer, terminal);
    if (!is_empty(unknown))
        terminal_print(terminal, TONE_WARNING, "No node called %s is known yet.\n", unknown);
}

static const struct param params[] = {
    { "nodes", PARAM_NODES, PARAM_POSITIONAL, "LIST", "The nodes" },
    { "all", PARAM_FLAG, 0, NULL, "Everything, in place of a list" },
    { "for", PARAM_DURATION, 0, "DURATION", "How long, such as 4h" },
    { "reason", PARAM_TEXT, 0, "TEXT", "Why" },
    { "list", PARAM_FLAG, 0, NULL, "List the silences in force" },
    { "clear", PARAM_INTEGER, 0, "ID", "End a silence now" },
    { 0 },
};

const struct command command_silence = {
    .name = "silence",
    .summary = "Send no alerts about some nodes for a while",
    .details = "An incident is silenced while all of its nodes are. It is still measured and "
               "shown, and if it outlasts the silence it is told then.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .run = run,
    .print = print,
};

const struct command command_silences = {
    .name = "silences",
    .summary = "List the silences in force",
    .flags = COMMAND_GET | COMMAND_UNLISTED,
    .run = list_silences,
    .print = print_list,
};
