/* listings.h - what the batch schedulers print, as values. Each parser cuts up the text that it is
 * given, passes over lines that it does not understand, and cannot fail. */
#pragma once
#include "launch/scheduler.h"

/* Job names start with these, and end with the token. */
#define SLURM_NAME_PREFIX "plumbline-"
#define PBS_NAME_PREFIX "pl-"

#define SQUEUE_FORMAT "%i|%T|%N|%j|%r"
#define SINFO_FORMAT "%N|%T|%E|%P"

struct sinfo {
    struct node *nodes;
    struct strings *partitions; /* of each node */
    size_t count;
    struct strings all_partitions;
    const char *default_partition; /* or NULL */
};

struct queue parse_squeue(char *text, struct arena *arena);
struct sinfo parse_sinfo(char *text, struct arena *arena);

/* `scontrol -o show reservation`: each one's name, and its nodes as a hostlist or "". */
struct settings parse_reservations(char *text, struct arena *arena);

/* PBS lists jobs, nodes, queues and servers alike: a line in the margin, then indented lines of
 * `key = value`. */
struct pbs_record {
    const char *heading;
    struct settings attributes;
};

struct pbs_records {
    struct pbs_record *items;
    size_t count;
};

struct pbs_records parse_pbs_records(char *text, struct arena *arena);        /* accepts NULL */
const char *pbs_attribute(const struct pbs_record *record, const char *name); /* or "" */

struct pbsnodes {
    struct node *nodes;         /* one for each host, whose vnodes add up to its size */
    struct pbs_record *records; /* of each node: its first vnode that has CPUs */
    size_t count;
};

/* `qstat -f` and `pbsnodes -a`, of PBS Pro or Torque. */
struct queue parse_qstat(char *text, struct arena *arena);
struct user_jobs parse_qstat_user_jobs(char *text, struct arena *arena); /* with times in UTC */
struct pbsnodes parse_pbsnodes(char *text, struct arena *arena);
