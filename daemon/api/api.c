#include "api/api.h"
#include "base/memory.h"
#include "base/units.h"
#include "query/names.h"
#include "render/json.h"
#include <inttypes.h>
#include <string.h>

static const struct param filter_params[] = {
    { "metric", PARAM_TEXT, 0, "NAME", "only this metric, such as latency" },
    { "bytes", PARAM_BYTES, 0, "SIZE", "only this message size, such as 8 or 1MiB" },
    { "nodes", PARAM_NODES, 0, "LIST", "only these nodes, as a hostlist" },
    { "group", PARAM_TEXT, 0, "NAME", "only within this group" },
    { "switch", PARAM_TEXT, 0, "NAME", "only the nodes under this switch" },
    { "path", PARAM_PATH, 0, "CLASS", "only same_node, same_switch, across, across_3 or across_4" },
    { "stack", PARAM_TEXT, 0, "NAME", "only this stack" },
    { "variant", PARAM_TEXT, 0, "NAME", "only this variant" },
    { "rail", PARAM_TEXT, 0, "NAME", "only this rail" },
    { "since", PARAM_TIME, 0, "TIME", "from this time on: ISO 8601, or an age such as 7d" },
    { "until", PARAM_TIME, 0, "TIME", "up to this time" },
};

const struct command *api_find(const char *name)
{
    for (const struct command *const *command = api_commands; *command; command++)
        if (same((*command)->name, name))
            return *command;
    return NULL;
}

const struct param *api_param_at(const struct command *command, size_t index)
{
    for (const struct param *param = command->params; param && param->name; param++, index--)
        if (index == 0)
            return param;
    return command->flags & COMMAND_FILTERS && index < COUNT_OF(filter_params)
               ? &filter_params[index]
               : NULL;
}

static const struct param *api_param_named(const struct command *command, const char *name)
{
    const struct param *param;
    for (size_t i = 0; (param = api_param_at(command, i)) && !same(param->name, name); i++)
        continue;
    return param;
}

char *param_spelling(const struct param *param, struct arena *arena)
{
    if (param->flags & PARAM_POSITIONAL)
        return arena_strdup(arena, param->placeholder ? param->placeholder : param->name);
    char *option = arena_printf(arena, "--%s", param->name);
    for (char *underscore = option; (underscore = strchr(underscore, '_'));)
        *underscore = '-';
    return option;
}

static const char *spelling(const struct call *call, const struct param *param)
{
    return call->door == DOOR_CLI ? param_spelling(param, call->arena) : param->name;
}

int args_add(json_t *args, const char *name, json_t *value)
{
    json_t *earlier = json_object_get(args, name);
    if (json_is_array(earlier))
        return json_push(earlier, value);
    return json_put(args, name, earlier ? json_pack("[Oo]", earlier, value) : value);
}

/* Each value as the text that a user would have typed. */
static int texts_of(const json_t *value, struct arena *arena, struct strings *texts,
                    struct pl_error *err)
{
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        if (json_is_string(item))
            strings_add(texts, arena, arena_strdup(arena, json_string_value(item)));
        else if (json_is_integer(item))
            strings_add(texts, arena,
                        arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(item)));
        else if (json_is_boolean(item))
            strings_add(texts, arena, json_is_true(item) ? "true" : "false");
        else
            return pl_refuse(err, "expected text, a whole number, true or false");
    }
    return 0;
}

/* Unchecked, since a file's name need not be UTF-8. */
static json_t *raw_list(const struct strings *texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_push(list, json_string_nocheck(texts->items[i]));
    return list;
}

static json_t *convert_nodes(const struct strings *lists, struct arena *arena, struct pl_error *err)
{
    struct strings names;
    if (names_parse_nodes(strings_join(lists, ",", arena), arena, &names, err) < 0)
        return NULL;
    return raw_list(&names);
}

static int convert_number(const struct call *call, enum param_type type, const char *text,
                          int64_t *number, struct pl_error *err)
{
    static const char *const flag_words[] = { "false", "true", "0", "1", "no", "" };
    switch (type) {
    case PARAM_FLAG:
        *number = word_index(flag_words, COUNT_OF(flag_words), text) % 2;
        return *number < 0 ? pl_refuse(err, "\"%.60s\" is neither true nor false", text) : 0;
    case PARAM_PATH:
        *number = word_index(path_names, PATH_COUNT, text);
        return *number >= 0 ? 0
                            : pl_refuse(err, "\"%.60s\" is none of %s", text,
                                        strings_join(&(struct strings){ (const char **)path_names,
                                                                        PATH_COUNT },
                                                     ", ", call->arena));
    case PARAM_BYTES:
        return bytes_parse(text, number, err);
    case PARAM_TIME:
        return time_parse(text, call->now_us, number, err);
    case PARAM_DURATION:
        return duration_parse(text, number, err);
    default:
        return parse_integer(text, number)
                   ? 0
                   : pl_refuse(err, "\"%.60s\" is not a whole number", text);
    }
}

static json_t *convert(const struct call *call, const struct param *param, const json_t *value,
                       struct pl_error *err)
{
    struct strings texts = { 0 };
    if (texts_of(value, call->arena, &texts, err) < 0)
        return NULL;
    if (param->type == PARAM_NODES)
        return convert_nodes(&texts, call->arena, err);
    if (param->flags & PARAM_REPEATED)
        return raw_list(&texts);
    if (texts.count != 1) {
        pl_error_set(err, PL_BAD_INPUT, "give it once");
        return NULL;
    }
    if (param->type == PARAM_TEXT)
        return json_string_nocheck(texts.items[0]);
    int64_t number;
    return convert_number(call, param->type, texts.items[0], &number, err) < 0
               ? NULL
               : json_integer(number);
}

/* A date alone as the end of a period means the end of that day. */
static void include_last_day(struct call *call, const json_t *args)
{
    const char *until = json_get_text(args, "until");
    if (strlen(until) == strlen("2026-03-03") && until[4] == '-')
        json_put(call->args, "until", json_integer(arg_number(call, "until", 0) + DAY_US - 1));
}

static int check_args(const struct command *command, struct call *call, const json_t *args,
                      struct pl_error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)args, name, value) {
        const struct param *param = api_param_named(command, name);
        if (!param || (param->flags & PARAM_LOCAL && call->door == DOOR_HTTP))
            return pl_refuse(err, "%s has no parameter \"%.60s\"", command->name, name);
        if (json_is_null(value))
            continue;
        json_t *converted = convert(call, param, value, err);
        if (!converted)
            return pl_context(err, "%s", spelling(call, param));
        json_put(call->args, name, converted);
    }

    const struct param *param;
    for (size_t i = 0; (param = api_param_at(command, i)); i++)
        if (param->flags & PARAM_REQUIRED && !arg_given(call, param->name))
            return pl_refuse(err, "%s needs %s", command->name, spelling(call, param));
    include_last_day(call, args);
    if (arg_number(call, "since", INT64_MIN) > arg_number(call, "until", INT64_MAX))
        return pl_refuse(err, "the period ends before it starts: `since` is later than `until`");
    return 0;
}

int api_invoke(const struct command *command, struct call *call, const json_t *args,
               struct reply *reply, struct pl_error *err)
{
    *reply = (struct reply){ 0 };
    call->args = json_object();
    call->typed_args = args;
    int result = check_args(command, call, args, err);
    if (result == 0 && command->open_stream)
        result = (reply->stream = command->open_stream(call, err)) ? 0 : -1;
    else if (result == 0 && command->answer_as_text)
        result = command->answer_as_text(call, &reply->json, err);
    else if (result == 0)
        result = command->answer(call, reply->answer = json_object(), err);
    json_decref(call->args);
    call->args = NULL;
    return result;
}

void reply_free(struct reply *reply)
{
    json_decref(reply->answer);
    text_free(&reply->json);
    if (reply->stream)
        reply->stream->destroy(reply->stream);
    *reply = (struct reply){ 0 };
}

bool arg_given(const struct call *call, const char *name)
{
    return json_object_get(call->args, name);
}

const char *arg_text(const struct call *call, const char *name)
{
    return arena_strdup(call->arena, json_string_value(json_object_get(call->args, name)));
}

bool arg_flag(const struct call *call, const char *name)
{
    return arg_number(call, name, 0);
}

int64_t arg_number(const struct call *call, const char *name, int64_t otherwise)
{
    return arg_given(call, name) ? json_get_integer(call->args, name) : otherwise;
}

struct strings arg_list(const struct call *call, const char *name)
{
    return json_get_strings(call->args, name, call->arena);
}

struct filter arg_filter(const struct call *call)
{
    return (struct filter){
        .measure = arg_number(call, "measure", 0),
        .check = arg_text(call, "check"),
        .metric = arg_text(call, "metric"),
        .stack = arg_text(call, "stack"),
        .variant = arg_text(call, "variant"),
        .rail = arg_text(call, "rail"),
        .bytes = arg_number(call, "bytes", NO_BYTES),
        .nodes = arg_list(call, "nodes"),
        .switch_name = arg_text(call, "switch"),
        .group = arg_text(call, "group"),
        .paths = arg_given(call, "path") ? 1U << arg_number(call, "path", 0) : 0,
        .since_us = arg_number(call, "since", 0),
        .until_us = arg_number(call, "until", 0),
    };
}

int arg_limit(const struct call *call, size_t usual, size_t most, size_t *limit,
              struct pl_error *err)
{
    int64_t given = arg_number(call, "limit", 1);
    if (given < 1)
        return pl_refuse(err, "the limit must be at least 1");
    if ((size_t)given > most)
        return pl_refuse(err, "the limit must be at most %zu", most);
    *limit = arg_given(call, "limit") ? (size_t)given : usual;
    return 0;
}

struct survey call_survey(const struct call *call)
{
    return survey_start(call->store, call->config, call->now_us, call->arena);
}
