/* defect.h - what is wrong with a link or a switch, or was changed there, in words. */
#pragma once
#include "model/defect.h"
#include "model/fabric_view.h"

/* "The link leaf17:33--spine2:17 runs at 1x, and was 4x until 2026-03-03 03:10 CET." `when` is
 * time_local or the like. */
const char *defect_sentence(const struct defect *defect, struct label (*when)(int64_t),
                            struct arena *arena);
/* "the switch spine2 was replaced" */
const char *fabric_change_clause(const struct fabric_change *change, struct arena *arena);
const char *oddity_sentence(const struct oddity *oddity, struct arena *arena);
