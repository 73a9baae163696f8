/* parse.c - words on the command line to a command and its arguments. */
#include "cli/cli.h"
#include "render/json.h"
#include <ctype.h>
#include <string.h>

static const struct param global_params[] = {
    { "config", PARAM_TEXT, 0, "FILE",
      "the configuration (default: /etc/plumbline/plumbline.yaml, if it exists)" },
    { "state", PARAM_TEXT, 0, "DIR",
      "the state folder (default: /var/lib/plumbline for the service, else "
      "~/.local/state/plumbline)" },
    { "json", PARAM_FLAG, 0, NULL, "print JSON" },
    { "log_level", PARAM_TEXT, 0, "LEVEL", "error, warning, info (the default) or debug" },
    { "help", PARAM_FLAG, 0, NULL, "describe the program, or a command" },
    { "version", PARAM_FLAG, 0, NULL, "print the version" },
    { 0 },
};

const struct command global_options = { .name = "plumbline", .params = global_params };

struct parser {
    char **next; /* the words that are left, ended by NULL */
    struct arena *arena;
    struct invocation *invocation;
    size_t position; /* of the first parameter that may still take an operand */
    struct pl_error *err;
};

const struct command *cli_command_at(size_t index)
{
    if (index == 0)
        return &command_serve;
    for (const struct command *const *command = api_commands; *command; command++)
        if (!((*command)->flags & COMMAND_HTTP_ONLY) && --index == 0)
            return *command;
    return NULL;
}

static const struct command *find_command(const char *name)
{
    const struct command *command;
    for (size_t i = 0; (command = cli_command_at(i)) && !same(command->name, name); i++)
        continue;
    return command;
}

static int refuse_word(struct parser *parser, const char *what, const char *word,
                       const struct strings *known)
{
    const struct command *command = parser->invocation->command;
    const char *nearest = nearest_word(word, known);
    if (nearest)
        return pl_refuse(parser->err, "there is no %s \"%.60s\"; did you mean %s?", what, word,
                         nearest);
    return pl_refuse(parser->err, "there is no %s \"%.60s\"; see `plumbline %s%s--help`", what,
                     word, command ? command->name : "", command ? " " : "");
}

static int take_command(struct parser *parser, const char *word)
{
    if (same(word, "help")) {
        json_put(parser->invocation->globals, "help", json_string(""));
        return 0;
    }
    const struct command **command = &parser->invocation->command;
    if (*parser->next &&
        (*command = find_command(arena_printf(parser->arena, "%s %s", word, *parser->next)))) {
        parser->next++;
        return 0;
    }
    if ((*command = find_command(word)))
        return 0;

    struct strings names = { 0 };
    for (size_t i = 0; cli_command_at(i); i++) {
        const char *name = cli_command_at(i)->name;
        if (starts_with(name, arena_printf(parser->arena, "%s ", word)))
            return pl_refuse(parser->err, "\"%s\" is half a command; did you mean %s?", word, name);
        strings_add(&names, parser->arena, name);
    }
    return refuse_word(parser, "command", word, &names);
}

static int take_operand(struct parser *parser, const char *word)
{
    const struct command *command = parser->invocation->command;
    const struct param *param;
    while ((param = api_param_at(command, parser->position)) && !(param->flags & PARAM_POSITIONAL))
        parser->position++;
    if (!param)
        return pl_refuse(parser->err,
                         "%s has no use for \"%.60s\"; put text with spaces in quotes, or see "
                         "`plumbline %s --help`",
                         command->name, word, command->name);
    args_add(parser->invocation->args, param->name, json_string_nocheck(word));
    parser->position += !(param->flags & PARAM_REPEATED);
    return 0;
}

/* The command's option of that spelling, or NULL. Adds every spelling to `known`. */
static const struct param *find_option(struct parser *parser, const struct command *command,
                                       const char *option, struct strings *known)
{
    const struct param *param;
    for (size_t i = 0; command && (param = api_param_at(command, i)); i++) {
        strings_add(known, parser->arena, param_spelling(param, parser->arena));
        if (same(known->items[known->count - 1], option))
            return param;
    }
    return NULL;
}

static int take_option(struct parser *parser, const char *word)
{
    const char *equals = strchr(word, '=');
    const char *option =
        same(word, "-h") ? "--help" : arena_strndup(parser->arena, word, strcspn(word, "="));
    struct strings known = { 0 };
    json_t *args = parser->invocation->args;
    const struct param *param = find_option(parser, parser->invocation->command, option, &known);
    if (!param) {
        param = find_option(parser, &global_options, option, &known);
        args = parser->invocation->globals;
        if (!param)
            return refuse_word(parser, "option", option, &known);
        json_object_del(args, param->name); /* the last one counts, so an alias may set one */
    }

    if (param->type == PARAM_FLAG && equals)
        return pl_refuse(parser->err, "%s takes no value", option);
    if (param->type != PARAM_FLAG && !equals &&
        (!*parser->next || starts_with(*parser->next, "--")))
        return pl_refuse(parser->err, "%s needs a value: %s %s", option, option,
                         param->placeholder);
    args_add(args, param->name,
             json_string_nocheck(param->type == PARAM_FLAG ? ""
                                 : equals                  ? equals + 1
                                                           : *parser->next++));
    return 0;
}

int cli_parse(int argc, char **argv, struct arena *arena, struct invocation *invocation,
              struct pl_error *err)
{
    *invocation = (struct invocation){ NULL, json_object(), json_object() };
    struct parser parser = { argv + (argc > 0), arena, invocation, .err = err };
    bool options_ended = false;
    int result = 0;
    while (result == 0 && *parser.next) {
        const char *word = *parser.next++;
        if (!options_ended && same(word, "--"))
            options_ended = true;
        else if (!options_ended && word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]))
            result = take_option(&parser, word);
        else
            result = (invocation->command ? take_operand : take_command)(&parser, word);
    }
    return result;
}
