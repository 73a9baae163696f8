#include "cli/cli.h"
#include "base/clock.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/memory.h"
#include "config/load.h"
#include "render/json.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SYSTEM_CONFIG "/etc/plumbline/plumbline.yaml"
#define SYSTEM_STATE "/var/lib/plumbline"

/* The value of an option that every command takes, or NULL. */
static const char *global(const struct invocation *invocation, const char *name)
{
    return json_string_value(json_object_get(invocation->globals, name));
}

/* A package makes the service's folder at once. Until the service has used it, it is not the
 * default of other users, who can then try the program out. */
static const char *default_state_dir(struct arena *arena)
{
    const char *xdg = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (access(SYSTEM_STATE, W_OK) == 0 || access(SYSTEM_STATE "/plumbline.db", F_OK) == 0 ||
        errno == EACCES)
        return SYSTEM_STATE;
    if (xdg && xdg[0] == '/')
        return arena_printf(arena, "%s/plumbline", xdg);
    return is_empty(home) ? SYSTEM_STATE : arena_printf(arena, "%s/.local/state/plumbline", home);
}

static struct config *load_config(const struct invocation *invocation, struct arena *arena,
                                  struct pl_error *err)
{
    const char *path = global(invocation, "config"), *state_dir = global(invocation, "state");
    if ((path && !*path) || (state_dir && !*state_dir)) {
        pl_error_set(err, PL_BAD_INPUT, "%s is empty", path && !*path ? "--config" : "--state");
        return NULL;
    }
    if (!path && access(SYSTEM_CONFIG, F_OK) == 0)
        path = SYSTEM_CONFIG;
    return config_load(path, state_dir ? state_dir : default_state_dir(arena), err);
}

static struct terminal open_terminal(struct arena *arena)
{
    struct terminal terminal = { .out = stdout, .now_us = clock_unix_us(), .arena = arena };
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
        terminal.width = size.ws_col;
        terminal.colour = is_empty(getenv("NO_COLOR")) && !same(getenv("TERM"), "dumb");
    }
    return terminal;
}

static void print_json(const struct reply *reply)
{
    bool indents = isatty(STDOUT_FILENO);
    json_t *tree = json_incref(reply->answer);
    if (!tree && indents)
        tree = json_loads(reply->json.data, 0, NULL);
    if (tree)
        json_dumpf(tree, stdout,
                   JSON_REAL_PRECISION(10) | (indents ? JSON_INDENT(2) : JSON_COMPACT));
    else
        fputs(reply->json.data, stdout);
    putchar('\n');
    json_decref(tree);
}

/* A file or a pipe gets every byte, but a terminal would obey the escape sequences among them. */
static int copy_stream(struct stream *stream, struct store *store, struct pl_error *err)
{
    struct text piece = { 0 };
    bool is_terminal = isatty(STDOUT_FILENO);
    int more;
    do {
        struct arena *arena = arena_create();
        text_clear(&piece);
        more = stream->next(stream, store, &piece, err);
        if (is_terminal)
            fputs(printable(text_string(&piece), true, arena), stdout);
        else
            fwrite(text_string(&piece), 1, piece.length, stdout);
        arena_destroy(arena);
    } while (more > 0 && !ferror(stdout));
    text_free(&piece);
    return more < 0 ? -1 : 0;
}

/* Text has been printed by the command itself. */
static int show(const struct command *command, struct call *call, const struct reply *reply,
                struct pl_error *err)
{
    if (reply->stream)
        return copy_stream(reply->stream, call->store, err);
    if (!call->terminal && !(command->flags & COMMAND_DAEMON))
        print_json(reply);
    return 0;
}

static int open_store(const struct command *command, struct call *call, struct pl_error *err)
{
    const char *state_dir = call->config->state_dir;
    if (command->flags & COMMAND_STATELESS)
        return 0;
    if (identity_become_owner(state_dir, command->flags & COMMAND_DAEMON, err) < 0)
        return -1;
    enum store_mode mode = command->flags & COMMAND_WRITES       ? STORE_WRITE
                           : command->flags & COMMAND_ANY_FORMAT ? STORE_ANY_FORMAT
                                                                 : STORE_READ;
    call->store = store_open(state_dir, mode, err);
    return call->store ? 0 : -1;
}

/* Returns the exit status, or -1. */
static int run_command(const struct invocation *invocation, struct arena *arena,
                       struct pl_error *err)
{
    struct config *config = load_config(invocation, arena, err);
    struct terminal terminal = open_terminal(arena);
    struct call call = { DOOR_CLI,
                         .config = config,
                         .now_us = clock_unix_us(),
                         .who = identity_who(arena),
                         .arena = arena,
                         .terminal = global(invocation, "json") ? NULL : &terminal };
    struct reply reply = { 0 };
    int result = -1;
    if (config && invocation->command->flags & COMMAND_WARNS)
        config_log_warnings(config);
    cli_explain_times(invocation, arena);
    if (config && open_store(invocation->command, &call, err) == 0 &&
        api_invoke(invocation->command, &call, invocation->args, &reply, err) >= 0 &&
        show(invocation->command, &call, &reply, err) == 0)
        result = call.exit_status;
    reply_free(&reply);
    store_close(call.store);
    config_destroy(config);
    return result;
}

/* Returns the exit status, or -1. */
static int dispatch(const struct invocation *invocation, struct arena *arena, struct pl_error *err)
{
    enum log_level level = LEVEL_INFO;
    if (global(invocation, "log_level") &&
        log_level_parse(global(invocation, "log_level"), &level, err) < 0)
        return -1;
    log_set_level(level);

    bool wants_help = global(invocation, "help");
    if (global(invocation, "version")) {
        puts("plumbline " PLUMBLINE_VERSION);
    } else if (wants_help || !invocation->command) {
        struct terminal terminal = open_terminal(arena);
        terminal.out = wants_help ? stdout : stderr;
        cli_print_help(invocation->command, &terminal);
        return wants_help ? 0 : EXIT_TROUBLE;
    } else {
        return run_command(invocation, arena, err);
    }
    return 0;
}

/* Nagios reads standard output, and takes the usual status for trouble as CRITICAL. */
static int report_failure(int argc, char **argv, const struct pl_error *err, struct arena *arena)
{
    if (word_index((const char *const *)argv, (size_t)argc, "--nagios") < 0) {
        log_error("%s", err->text);
        return EXIT_TROUBLE;
    }
    printf("PLUMBLINE UNKNOWN - %s\n", printable(err->text, false, arena));
    return EXIT_NAGIOS_UNKNOWN;
}

int cli_main(int argc, char **argv)
{
    tzset();
    struct arena *arena = arena_create();
    struct invocation invocation;
    struct pl_error err;
    int status = cli_parse(argc, argv, arena, &invocation, &err) < 0
                     ? -1
                     : dispatch(&invocation, arena, &err);
    if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
        status = pl_fail_errno(&err, "cannot write the output");
    if (status < 0)
        status = report_failure(argc, argv, &err, arena);
    json_decref(invocation.args);
    json_decref(invocation.globals);
    arena_destroy(arena);
    return status;
}
