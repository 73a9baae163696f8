/* defect.h - what is wrong with a link or a switch, in words, and what to run to see it. */
#pragma once
#include "model/defect.h"
#include "model/fabric_view.h"

/* "The link leaf17:33--spine2:17 runs at 1xEDR, and was 4xEDR until 2026-03-03 03:10 CET." */
const char *defect_sentence(const struct defect *defect, struct arena *arena);
const char *oddity_sentence(const struct oddity *oddity, struct arena *arena);
