/* overview.h - a glance at jobs, incidents and the pause. */
#pragma once
#include "model/status.h"
#include "store/store.h"

int store_overview(struct store *store, struct arena *arena, struct overview *overview,
                   struct pl_error *err);

int store_pause(struct store *store, struct arena *arena, struct pause *pause,
                struct pl_error *err);
