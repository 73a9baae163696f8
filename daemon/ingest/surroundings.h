/* surroundings.h - what a job's log says around the benchmarks' own output: the date, the nodes,
 * the commands that it echoes, and the labels that launchers put before each line. */
#pragma once
#include "base/text.h"
#include <stdint.h>

/* What an echoed command says of the launch that follows it. Unknown is 0, empty or NULL. */
struct echoed_command {
    const char *program;
    struct strings hosts;
    int node_count, ranks;
    char buffers[3]; /* OSU's arguments: "DH" */
};

/* Returns whether the line launches a benchmark. */
bool read_echoed_command(const char *line, struct arena *arena, struct echoed_command *command);

/* Returns whether the line names the nodes of what follows, as "Nodes: cn[01-02]" does. */
bool read_nodes_line(const char *line, struct arena *arena, struct strings *nodes);

struct log_time {
    int64_t time_us;
    bool is_local; /* it had no zone, and was taken as this host's */
};

/* Returns whether the line is a date, alone as from date(1) or after a label such as "Started:". */
bool read_date_line(const char *line, struct log_time *time);

struct line_labels {
    const char *host;     /* as pdsh and clush put it; or NULL */
    struct log_time time; /* as ts puts it; or 0 */
};

/* Returns the rest of the line, after any time, host and rank. Changes the line. */
char *strip_labels(char *line, struct line_labels *labels);

/* Starts with a letter, has a digit, and holds nothing that a host's name cannot. */
bool looks_like_host(const char *word, size_t length);

/* For a time by this host's clock that was read as if it were in UTC. */
int64_t local_to_unix(int64_t as_utc_us);
