/* resumer.h - what `verify --resume` needs of a scheduler: to let plumbline's jobs, and no others,
 * onto drained nodes. The rules of scheduler.h apply. */
#pragma once
#include "base/text.h"

struct resumer {
    /* Those that a job would wait long for: they do not respond, or still run a user's job. */
    int (*list_unready)(struct arena *arena, struct strings *nodes, struct pl_error *err);

    /* Keeps others off the nodes until `unreserve`, however long that takes. A job that names the
     * reservation may have other nodes too. Both succeed if there is nothing left to do. */
    int (*reserve)(const char *name, const struct strings *nodes, struct arena *arena,
                   struct pl_error *err);
    int (*unreserve)(const char *name, struct arena *arena, struct pl_error *err);

    /* Clears a drain, and revives a node that is down. */
    int (*resume)(const struct strings *nodes, struct arena *arena, struct pl_error *err);
};

extern const struct resumer slurm_resumer;
