/* silences.h - periods in which nobody is to be alerted about some nodes. */
#pragma once
#include "model/incident.h"
#include "model/silence.h"
#include "store/store.h"

/* Sets its id. */
int store_silence_add(struct store *store, struct silence *silence, struct pl_error *err);

/* Ends it now. Fails with PL_NOT_FOUND if it is not in force. */
int store_silence_clear(struct store *store, int64_t id, const char *who, int64_t now_us,
                        struct pl_error *err);

/* Those in force, oldest first. */
int store_silences(struct store *store, int64_t now_us, struct arena *arena,
                   struct silence **silences, size_t *count, struct pl_error *err);

/* Sets `silenced` in each incident all of whose nodes are under a silence. One that names no
 * node counts as naming every node that is measured. */
int store_silences_apply(struct store *store, int64_t now_us, struct incident *incidents,
                         size_t count, struct pl_error *err);
/* The same for a resolved incident, by the silences that were in force when it ended. */
int store_silences_apply_at_end(struct store *store, struct incident *incident,
                                struct pl_error *err);
