/* actor.h - who changes something by hand, and how each change is made only once.
 *
 * A client that got no answer cannot know whether its action was carried out. If it asks again with
 * the same retry key, it is told of the first one, and nothing is done twice. */
#pragma once
#include "model/config.h"
#include "store/store.h"

struct actor {
    struct store *store; /* open for writing */
    const struct config *config;
    int64_t now_us;
    const char *who;
    const char *retry_key; /* or NULL */
    bool can_wait;         /* as on the command line; else slow work is left to the daemon */
    struct arena *arena;   /* holds the results */
};

/* Writes something, and sets the id of what it made. */
typedef int action_writer(const struct actor *actor, void *context, int64_t *id,
                          struct pl_error *err);

/* Calls `write` in a transaction, unless the retry key has been used for `action`. Either way it
 * sets *id. */
int act_once(const struct actor *actor, const char *action, action_writer *write, void *context,
             int64_t *id, struct pl_error *err);

/* Brings the open incidents up to date with a changed mark or node, if the actor can wait. */
int actor_reword_incidents(const struct actor *actor, struct pl_error *err);
