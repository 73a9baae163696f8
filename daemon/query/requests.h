/* requests.h - each `run` and `verify`, with its jobs and its result. */
#pragma once
#include "model/request_view.h"
#include "store/store.h"

int request_read(struct store *store, int64_t id, struct arena *arena, struct request_view *view,
                 struct pl_error *err);

/* The latest that are older than that one, newest first. */
int requests_list(struct store *store, int64_t before_id, size_t limit, struct arena *arena,
                  struct request_views *views, struct pl_error *err);
