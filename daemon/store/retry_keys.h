/* retry_keys.h - which actions have been carried out, so that asking again doubles nothing. */
#pragma once
#include "store/store.h"

struct retry_key {
    const char *action, *key;
    int64_t made; /* the id of the mark, silence, request or incident */
};

/* Sets `made`, to 0 if the key is new. */
int store_retry_key_find(struct store *store, struct retry_key *retry, struct pl_error *err);

/* Also forgets the keys that are over a week old. */
int store_retry_key_add(struct store *store, const struct retry_key *retry, int64_t now_us,
                        struct pl_error *err);
