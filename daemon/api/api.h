/* api.h - the table of questions and actions. The command line and HTTP are two doors to it.
 *
 * A door gathers the arguments as a JSON object, has api_invoke check them and run the command, and
 * sends the JSON. The commands only read their arguments, call query/ or action/ or an application
 * such as doctor/, and hand its structs to render/. */
#pragma once
#include "model/config.h"
#include "model/sample.h"
#include "query/survey.h"
#include "render/table.h"
#include "store/store.h"
#include <jansson.h>

enum param_type {
    PARAM_TEXT,
    PARAM_FLAG,
    PARAM_INTEGER,
    PARAM_BYTES,
    PARAM_TIME,
    PARAM_DURATION,
    PARAM_NODES,
    PARAM_PATH, /* a class of path, as its number */
};

enum {
    PARAM_POSITIONAL = 1 << 0, /* on the command line; over HTTP everything goes by name */
    PARAM_REQUIRED = 1 << 1,
    PARAM_REPEATED = 1 << 2, /* of text */
    PARAM_LOCAL = 1 << 3,    /* names a file, so HTTP refuses it */
    PARAM_PERIOD = 1 << 4,   /* of text: may be "time:T1..T2" */
};

struct param {
    const char *name; /* dry_run is --dry-run on the command line */
    enum param_type type;
    unsigned flags;
    const char *placeholder; /* "LIST" */
    const char *help;
};

/* The parameters that choose measures, beside those of COMMAND_FILTERS. */
#define CHECK_PARAM(flags)                                     \
    {                                                          \
        "check", PARAM_TEXT, flags, "CHECK", "only this check" \
    }
#define MEASURE_PARAM(flags)                                                               \
    {                                                                                      \
        "measure", PARAM_INTEGER, flags, "ID", "only this measure, as `measures` lists it" \
    }

enum command_flag {
    COMMAND_GET = 1 << 0,        /* served as GET /api/v1/NAME */
    COMMAND_POST = 1 << 1,       /* served as POST, with the token */
    COMMAND_WRITES = 1 << 2,     /* needs the store open for writing */
    COMMAND_STATELESS = 1 << 3,  /* needs no store */
    COMMAND_FILTERS = 1 << 4,    /* also takes metric, bytes, nodes and more: see arg_filter */
    COMMAND_ANY_FORMAT = 1 << 5, /* reads a database of an older format as it is */
    COMMAND_HTTP_ONLY = 1 << 6,  /* serves the dashboard, and has no text for a terminal */
    COMMAND_WARNS = 1 << 7,      /* logs what is doubtful in the configuration */
    COMMAND_DAEMON = 1 << 8,     /* gives up root for good, and has no answer to print */
};

enum door { DOOR_CLI, DOOR_HTTP };

struct call {
    enum door door; /* over HTTP a command must answer at once: `run` only stores its request */
    struct store *store;
    const struct config *config;
    int64_t now_us;
    const char *who;
    bool is_guest;             /* without the full token, and so not shown scripts and raw output */
    struct arena *arena;       /* lasts until the answer has been shown */
    struct terminal *terminal; /* NULL if JSON is wanted */
    json_t *args; /* checked and converted by api_invoke; read them with arg_text and kin */
    const json_t *typed_args; /* the same, as they were given */
    int exit_status;          /* a command sets 1 for a finding, or what --nagios calls for */
};

/* An answer too long to hold. Each call of `next` appends a bounded piece, leaves no query open,
 * and returns 1, or 0 at the end, or -1. It may be given another connection each time. */
struct stream {
    const char *media_type;
    int (*next)(struct stream *stream, struct store *store, struct text *out, struct pl_error *err);
    void (*destroy)(struct stream *stream);
};

struct command {
    const char *name; /* "nodes rename" is /api/v1/nodes/rename over HTTP */
    const char *summary;
    const char *details;        /* more for --help, or NULL */
    const struct param *params; /* ended by a NULL name; or NULL */
    unsigned flags;
    /* Asks or acts, and has render/ show the result: as text if the call has a terminal, and else
     * in `json`, which starts as an empty object. */
    int (*answer)(struct call *call, json_t *json, struct pl_error *err);
    /* In place of `answer`, where making the JSON as a tree would take most of the time. */
    int (*answer_as_text)(struct call *call, struct text *json, struct pl_error *err);
    /* In place of `answer`. */
    struct stream *(*open_stream)(struct call *call, struct pl_error *err);
};

extern const struct command *const api_commands[]; /* ended by NULL */
const struct command *api_find(const char *name);  /* or NULL */

/* The command's parameters in turn, the filter's included; NULL past the last. */
const struct param *api_param_at(const struct command *command, size_t index);
/* As on the command line: --dry-run, or LIST for a positional one. */
char *param_spelling(const struct param *param, struct arena *arena);

/* Takes over the value. A name that is repeated makes a list. Fails for a NULL value, or a name
 * that is not UTF-8. */
int args_add(json_t *args, const char *name, json_t *value);

/* What a command gives back: one of the three. */
struct reply {
    json_t *answer;
    struct text json;
    struct stream *stream;
};

/* Checks `args`, whose values may be typed or all strings, and runs the command. Whatever the
 * result, release the reply with reply_free. */
int api_invoke(const struct command *command, struct call *call, const json_t *args,
               struct reply *reply, struct pl_error *err);
void reply_free(struct reply *reply);

/* These cannot fail. Strings last as long as the call's arena. */
bool arg_given(const struct call *call, const char *name);
const char *arg_text(const struct call *call, const char *name); /* NULL if absent */
bool arg_flag(const struct call *call, const char *name);
/* An integer, a size in bytes, or a time or duration in microseconds. */
int64_t arg_number(const struct call *call, const char *name, int64_t otherwise);
/* Repeated text, or the names in a hostlist. */
struct strings arg_list(const struct call *call, const char *name);
/* With `check` and `measure` too, if the command has those parameters. */
struct filter arg_filter(const struct call *call);

/* The call's `limit`, or `usual` if it has none. */
int arg_limit(const struct call *call, size_t usual, size_t most, size_t *limit,
              struct pl_error *err);

/* What the questions in query/ need of a call. */
struct survey call_survey(const struct call *call);
