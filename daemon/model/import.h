/* import.h - the record of an import, and its account of what was read, assumed and stored. */
#pragma once
#include "base/text.h"
#include "model/dump.h"
#include "model/incident.h"

/* Stored by name. */
enum import_state { IMPORT_UNFINISHED, IMPORT_DONE, IMPORT_UNDONE };
extern const char *const import_state_names[3];

struct import_record {
    int64_t id, time_us;
    const char *who;
    const char *source; /* the files, as they were named */
    enum import_state state;
    int64_t samples, facts; /* added */
    int64_t dumps;          /* of the fabric; counted only by an undo */
};

struct format_count {
    const char *format;
    int64_t files, samples, facts;
};

/* Notes that differ only in their line and file are one. */
struct import_note {
    const char *file, *text; /* of its first appearance */
    int64_t count;
};

/* What became of a dump of the fabric. */
struct dump_account {
    const char *file;
    struct dump dump;
    bool is_new;           /* it differs from the one before */
    int64_t superseded_us; /* if it was left out, the time of the later one that is stored */
    size_t unmatched, changes, defects;
};

struct dump_accounts {
    struct dump_account *items;
    size_t count;
};

struct import_summary {
    int64_t samples, facts;    /* read */
    int64_t first_us, last_us; /* of the samples */
    int64_t past_retention;    /* samples */
    bool precedes_stored;      /* some are older than samples that their measure has */
    struct strings undirected; /* metrics with no better direction, which are never judged */
    int64_t of_renamed_nodes;  /* samples and facts */
    int64_t lone_crashes;      /* of benchmarks that have had no good launch */
    struct strings checks, lookalikes;

    /* Known once it is stored. */
    int64_t equal_samples; /* to an earlier one of their sheet */
    int64_t redirected_measures;
    bool has_late_facts; /* facts alone were added, beside samples that were there */
};

struct import_account {
    struct import_record record; /* its id is 0 if nothing was stored */
    bool dry_run;
    struct import_summary summary;
    struct dump_accounts dumps;
    struct format_count *formats;
    struct import_note *notes;
    size_t format_count, note_count;
    int64_t notes_left_out, rows_skipped;

    /* What the judge has made of these checks over the time of these samples, gravest first. */
    bool is_judged;
    struct incident *incidents;
    size_t incident_count;
};
