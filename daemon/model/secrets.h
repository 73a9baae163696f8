/* secrets.h - what a site may have put in `env` and `setup`, such as licence keys, and what must
 * therefore stay out of all that is shown without the token or sent to a vendor. */
#pragma once
#include "model/config.h"

/* Whether the variable tunes an MPI or its network, and so is no secret. */
bool variable_is_tuning(const char *name);

/* The other variables' values, and the set-up lines with the values that they assign. */
struct strings config_secrets(const struct config *config, struct arena *arena);

/* The text with "(hidden)" for each. NULL stays NULL. */
const char *secrets_hide(const struct strings *secrets, const char *text, struct arena *arena);
