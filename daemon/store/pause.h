/* pause.h - who has stopped new jobs, since when, and why. */
#pragma once
#include "model/status.h"
#include "store/store.h"

int store_pause(struct store *store, struct arena *arena, struct pause *pause,
                struct pl_error *err);

/* NULL ends the pause. */
int store_pause_set(struct store *store, const struct pause *pause, struct arena *arena,
                    struct pl_error *err);
