/* fields.h - reading a section of the configuration into a struct, by a table of its keys.
 *
 *     static const struct field fields[] = {
 *         FIELD(struct group, "nodes", nodes, read_hostlist),
 *         { 0 },
 *     };
 *
 * A reader is never given a null: a key with no value keeps its default. */
#pragma once
#include "config/value.h"
#include "model/config.h"

struct reader {
    struct config *config; /* sections are read in the order of load.c's table */
    struct arena *arena;
    struct pl_error *err;
};

typedef int field_reader(struct reader *reader, struct value *value, void *target);

struct field {
    const char *key;
    field_reader *read;
    size_t offset;
};

#define FIELD(type, key, member, read)    \
    {                                     \
        key, read, offsetof(type, member) \
    }
/* For a reader that fills several members: its target is the whole struct. */
#define WHOLE(key, read) \
    {                    \
        key, read, 0     \
    }

/* Reads in the table's order. An unknown key is an error that suggests a known one. */
int read_fields(struct reader *reader, struct value *map, const struct field *fields, void *object);

/* Reads a map of names into an array of `size`-byte structs that start with their name. */
int read_named(struct reader *reader, struct value *map, field_reader *read_item, size_t size,
               void *items_pointer, size_t *count);
/* What `read_item` returns to leave an item out. */
enum { ITEM_DISABLED = 1 };
/* As read_fields, and returns ITEM_DISABLED for a section with `enabled: false`. */
int read_switchable(struct reader *reader, struct value *value, const struct field *fields,
                    void *target);

/* Sets `*index` to the word's place among the choices, whatever its case. */
int read_choice(struct reader *reader, struct value *value, const char *const *choices,
                size_t count, int *index);

/* A list's items, or a scalar as a list of one. */
struct value **value_items(struct value **value, size_t *count);

field_reader read_text;     /* const char * */
field_reader read_secret;   /* const char *, hidden in `plumbline config` */
field_reader read_path;     /* const char *, from the configuration's folder */
field_reader read_flag;     /* bool */
field_reader read_count;    /* int, from 1 to a million */
field_reader read_duration; /* int64_t microseconds, above 0 */
field_reader read_size;     /* int64_t bytes */
field_reader read_severity; /* enum severity */
field_reader read_share;    /* double: "5%" is 0.05 */
field_reader read_words;    /* struct strings: a list, or words between spaces */
field_reader read_names;    /* struct strings: likewise, or between commas */
field_reader read_hostlist; /* struct strings: a hostlist, or a list of them */
field_reader read_env;      /* struct settings, whose names suit a shell */
field_reader read_nothing;  /* for a key that is read elsewhere */

field_reader read_topology; /* struct topology, from a file of Slurm's */

/* These take a struct judging. */
field_reader read_sensitivity, read_contrasts;

/* Refuses or warns of those keys of a check, which has been read, that would do nothing. */
int vet_check(struct reader *reader, const struct value *value, const struct check *check);

/* Takes the section `groups` again, and the struct config, once the checks are known. */
field_reader read_floors;

/* The sections. Each takes the struct config as its target. */
field_reader read_cluster, read_fabric, read_groups, read_families, read_stacks, read_checks,
    read_notify, read_drain, read_watch, read_http;
