/* help.c - --help, made from the table of commands. */
#include "cli/cli.h"

static char *usage_of(const struct command *command, struct arena *arena)
{
    struct text usage = { 0 };
    text_add(&usage, command->name);
    const struct param *param;
    for (size_t i = 0; (param = api_param_at(command, i)); i++) {
        const char *spelling = param_spelling(param, arena),
                   *more = param->flags & PARAM_REPEATED ? "..." : "";
        if (param->flags & PARAM_POSITIONAL)
            text_printf(&usage, param->flags & PARAM_REQUIRED ? " %s%s" : " [%s%s]", spelling,
                        more);
        else if (param->flags & PARAM_REQUIRED)
            text_printf(&usage, " %s %s", spelling, param->placeholder);
    }
    return text_finish(&usage, arena);
}

static const char *value_of(const struct param *param)
{
    return param->type == PARAM_FLAG || param->flags & PARAM_POSITIONAL ? NULL : param->placeholder;
}

static void print_params(const struct command *command, const char *headings,
                         struct terminal *terminal)
{
    struct table *table = table_create(terminal, headings);
    const struct param *param;
    for (size_t i = 0; (param = api_param_at(command, i)); i++) {
        const char *value = value_of(param);
        table_cell(table, TONE_PLAIN, "  %s %s", param_spelling(param, terminal->arena),
                   value ? value : "");
        table_text(table, param->help);
    }
    if (api_param_at(command, 0))
        terminal_print(terminal, TONE_PLAIN, "\n");
    table_print(table);
}

static void print_commands(struct terminal *terminal)
{
    terminal_print(terminal, TONE_STRONG, "Usage: plumbline [OPTIONS] COMMAND\n\n");
    terminal_paragraph(terminal, 0,
                       "Watches a cluster's fabric, and says what got slower, where, since when, "
                       "and what changed.");
    terminal_print(terminal, TONE_PLAIN, "\n");
    struct table *table = table_create(terminal, "Commands| ");
    const struct command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        table_cell(table, TONE_PLAIN, "  %s", command->name);
        table_text(table, command->summary);
    }
    table_print(table);
}

void cli_print_help(const struct command *command, struct terminal *terminal)
{
    if (command) {
        terminal_print(terminal, TONE_STRONG, "Usage: plumbline %s [OPTIONS]\n\n",
                       usage_of(command, terminal->arena));
        terminal_paragraph(terminal, 0, arena_printf(terminal->arena, "%s.", command->summary));
        struct strings lines =
            strings_split(command->details ? command->details : "", "\n", terminal->arena);
        for (size_t i = 0; i < lines.count; i++)
            terminal_paragraph(terminal, 0, lines.items[i]);
        print_params(command, "Options| ", terminal);
    } else {
        print_commands(terminal);
    }
    print_params(&global_options, "For any command| ", terminal);
    terminal_print(terminal, TONE_PLAIN, "\nExit status: 0 fine, 1 a finding, 2 trouble.%s\n",
                   command ? "" : " `plumbline COMMAND --help` says more.");
}
