/* benchmark.h - what the readers of benchmarks' output share. A job's log is offered to every
 * format line by line; a format picks out its titles and headers, and the rows under a header are
 * read by that format's table of columns. A JSON object is offered whole.
 *
 * To add a format, write format_NAME.c and add it to the list in benchmarks.c. */
#pragma once
#include "base/hash.h"
#include "base/map.h"
#include "ingest/formats.h"
#include "ingest/surroundings.h"
#include <jansson.h>

#define HPCC "HPC Challenge (HPCC)"

enum column_role {
    COLUMN_MEDIAN, /* these four are parts of the column's metric */
    COLUMN_MIN,
    COLUMN_P99,
    COLUMN_MAX,
    COLUMN_SIZE,
    COLUMN_NAME,    /* of the row, which is put before its metrics */
    COLUMN_COUNT,   /* a number that is no result */
    COLUMN_WORD,    /* anything that is no result */
    COLUMN_SETTING, /* likewise, and may be blank; joins the variant unless it is `usual` */
    COLUMN_TIME,    /* the last, since it may hold spaces */
    COLUMN_VERDICT, /* Pass or Fail, or a count of wrong values */
};

struct column_rule {
    const char *heading; /* without its unit; case and spaces do not count */
    enum column_role role;
    const char *metric; /* "" or "_suffix" builds on the table's first metric */
    const char *unit;   /* where the heading gives none */
    const char *usual;  /* words between spaces */
    bool is_unjudged;
    bool may_lack; /* some programs print the heading, but no values under it */
};

struct bench_column {
    const struct column_rule *rule;
    const char *metric, *unit;
    const char *variant; /* where columns differ by a setting; or NULL */
};

struct bench_row {
    long line;
    int64_t bytes, time_us;
    const char *text, *name, *variant;
    double *cells; /* NAN where there is no number */
    bool is_corrupt;
    int repeat; /* how many rows of its size came before it, each a launch of its own */
};

struct bench_version {
    const char *fact, *value;
};

/* What the lines above a table say of it. It holds until the next title. */
struct bench_title {
    const struct bench_format *format;
    char check[96], rail[96];
    char variant[96], memory[32], datatype[48]; /* together they are the variant */
    int ranks, threads, node_count;
    struct strings nodes;
    int64_t time_us;
    double version;
    struct bench_version versions[3]; /* until they are given */
    size_t version_count;
    bool has_table;
    bool has_idle_ranks; /* so the launch's nodes are not the table's */

    /* From the log around it. */
    struct echoed_command command;
    struct strings job_nodes;
    bool is_of_pair; /* those were named as a pair, and so are not a collective's */
    struct log_time log_time;

    /* For formats that read their own rows. */
    struct strings headings;
    char separator;
    int64_t bytes;
    const char *run;
    struct reading *kept;
    size_t kept_count;
};

struct bench_table {
    const char *header; /* NULL while no table is open */
    long line;
    struct bench_column *columns;
    struct bench_row *rows;
    size_t column_count, row_count;
    bool is_corrupt;
    long misfit_line; /* of a row of numbers that the header does not describe */
};

/* A JSON object that has begun. */
struct bench_document {
    struct text text;
    long line, depth;
};

/* What the hosts of one file share. */
struct bench_file {
    struct pl_error *err;
    bool failed;            /* the sink did, and filled `err` */
    struct map *logs;       /* by host, of struct bench_log */
    struct map *short_runs; /* how often each table of few numbers has come */
    const char *unread_program;
    long death_line;

    /* The latest of each. */
    struct log_time time;
    struct strings nodes;
    bool is_of_pair;
    struct echoed_command command;
    long command_line;
    struct arena *nodes_arena, *command_arena;
};

/* The lines of one host, which as a rule are all of the file. */
struct bench_log {
    struct input *input;
    struct bench_file *file;
    const char *host; /* that labels each line, or NULL */
    long line;
    bool is_unfinished; /* the line is the last, and has no end */
    long command_line;  /* of the last command that a title took */

    /* What a benchmark prints above its title. */
    const char *memory;
    char program[64], versions[2][32];

    struct arena *title_arena, *table_arena, *line_arena;
    struct bench_title title;
    struct bench_table table;
    struct bench_document document;
};

struct bench_format {
    const char *name;
    /* Returns whether the line, which comes trimmed, was this format's. */
    bool (*read_line)(struct bench_log *log, const char *line);
    const struct column_rule *columns;     /* ended by { 0 } */
    const char *repeated;                  /* put before the metric of a heading that comes again */
    void (*adjust)(struct bench_log *log); /* a finished table, before it is given; or NULL */
    bool measures_again;                   /* it may go through its sizes over and over */
    bool has_two_ends;                     /* a server and a client, which may both print */
    bool is_local;                         /* one process, on one node */
    /* Returns whether the object was this format's. Either reader may be NULL. */
    bool (*read_document)(struct bench_log *log, json_t *document);
};

extern const struct bench_format format_osu, format_imb, format_nccl, format_perftest,
    format_fabtests, format_stream, format_reframe, format_mpigraph, format_gpcnet, format_iperf3,
    format_superbench;

/* Ends the table and the title before, and starts an empty title. */
struct bench_title *bench_begin(struct bench_log *log, const struct bench_format *format);
/* The format's current title, which is begun if the output lacks it. */
struct bench_title *bench_title(struct bench_log *log, const struct bench_format *format);

/* Ends the table before, unless it has the same header and no rows yet, and opens another. */
void bench_open_table(struct bench_log *log, const struct bench_format *format, const char *header);
/* Takes the line if it is a row of the open table. */
void bench_read_row(struct bench_log *log, const char *line);
/* Gives the open table, if any, to the sink. */
void bench_end_table(struct bench_log *log);
/* Whether a rate of small messages, printed with two decimals, has at most one digit to tell. */
bool is_coarse_rate(int64_t bytes, double printed);

/* Adds a word to the title's variant. */
void bench_add_setting(struct bench_log *log, const char *word);
const char *join_variant(const char *first, const char *second, struct arena *arena);
/* The first word of `version` becomes a fact, along with the title's first reading. */
void bench_note_version(struct bench_log *log, const char *fact, const char *version);

/* A launch is named after its values, so that it has one name in whatever file it is found. */
struct fingerprint {
    uint64_t hash;
    size_t digits; /* that another launch is unlikely to share */
};

struct fingerprint bench_fingerprint(const struct bench_log *log);
void fingerprint_add(struct fingerprint *print, double value);
const char *bench_name_run(struct bench_log *log, struct fingerprint print, struct arena *arena);

/* All that the title and the log around it say of a reading. */
struct reading bench_blank_reading(struct bench_log *log, struct arena *arena);
void bench_give(struct bench_log *log, const struct bench_format *format, struct reading reading);
/* For readings that come in no table: they are named and given together, or when the title ends. */
void bench_keep(struct bench_log *log, struct reading reading);
void bench_give_kept(struct bench_log *log);

/* Returns whether the line is part of a JSON object. */
bool bench_read_json(struct bench_log *log, const char *line);
void bench_end_document(struct bench_log *log);
void bench_offer_document(struct bench_log *log, json_t *document);
const char *json_word(const json_t *value); /* "" for anything but a string */
int64_t unix_seconds(double seconds);       /* 0 if that is no time */

/* The columns that a header names. */
void bench_read_header(struct bench_log *log, const char *header);

#define bench_set(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)
/* The whole number after `label` in the line, if there is one. */
bool number_after(const char *line, const char *label, int *number);
/* "Pure Comm." is "pure_comm". */
char *slug(const char *text, struct arena *arena);
/* For a time that a tool printed by its host's clock, and that was read as if it were in UTC. */
int64_t bench_local_time(const struct bench_log *log, int64_t as_utc_us);
void bench_note_local_time(const struct bench_log *log);
