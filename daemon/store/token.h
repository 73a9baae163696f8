/* token.h - the secrets that clients show over HTTP, each a file in the state folder. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>

enum token_kind { TOKEN_FULL, TOKEN_READ_ONLY };

/* Fails with PL_NOT_FOUND if there is none. The token is never empty. */
const char *token_read(const char *state_dir, enum token_kind kind, struct arena *arena,
                       struct pl_error *err);

/* Makes a new one if there is none, or if `replace`. Returns the one in force, or NULL. */
const char *token_provide(const char *state_dir, enum token_kind kind, bool replace,
                          struct arena *arena, struct pl_error *err);

/* Takes the same time wherever the two differ. */
bool token_matches(const char *token, const char *offered);
