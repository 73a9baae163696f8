/* import.h - bringing in the results that a site already has, and taking them out again. */
#pragma once
#include "ingest/csv.h"
#include "model/config.h"
#include "model/import.h"
#include "model/incident_list.h"
#include "store/store.h"

struct import_options {
    struct strings paths; /* files, folders, or "-" */
    int64_t now_us;
    const char *who;
    struct csv_style style;
    bool skip_bad;  /* wrong rows are left out, and do not stop the import */
    bool new_units; /* a metric may come in a unit that it has not had */
    bool dry_run;

    /* For results that do not say these themselves. NULL or 0 where the user gave none. */
    int64_t time_us;
    bool time_is_age; /* such as 7d, which is another time whenever it is typed */
    struct strings nodes;
    const char *check, *stack, *variant;
    int ranks;
    const char *name_pattern; /* see ingest/name_pattern.h */
};

/* Reads everything, and then stores what is new. Judges nothing. The account is in the arena. */
int import_files(struct store *store, const struct config *config,
                 const struct import_options *options, struct arena *arena,
                 struct import_account *account, struct pl_error *err);

/* Gives the account those incidents that are about its checks. Takes over the list. */
void import_pick_incidents(struct import_account *account, struct incident_list *of_period);

/* Removes what the import `id` added, unless it is a dry run, and gives its record. */
int import_undo(struct store *store, const struct config *config, int64_t id, bool dry_run,
                struct arena *arena, struct import_record *undone, struct pl_error *err);
