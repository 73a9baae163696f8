/* overview.h - a glance at jobs and incidents. */
#pragma once
#include "model/status.h"
#include "store/store.h"

int store_overview(struct store *store, struct arena *arena, struct overview *overview,
                   struct pl_error *err);
