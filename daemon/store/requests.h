/* requests.h - `run` and `verify`, from the asking to the result. */
#pragma once
#include "model/request.h"
#include "store/store.h"

/* Sets the request's id. */
int store_request_add(struct store *store, struct request *request, struct pl_error *err);

/* Stores its round, its end and its result. */
int store_request_update(struct store *store, const struct request *request, struct pl_error *err);

/* Cancels its jobs and lets it have no more. It ends once they are final. */
int store_request_stop(struct store *store, int64_t id, const char *why, int64_t now_us,
                       struct pl_error *err);

/* Fails with PL_NOT_FOUND if there is none. */
int store_request(struct store *store, int64_t id, struct arena *arena, struct request *request,
                  struct pl_error *err);

/* Those that have not ended, oldest first. */
int store_requests_open(struct store *store, struct arena *arena, struct requests *requests,
                        struct pl_error *err);
/* Those with a lower id, newest first. */
int store_requests_before(struct store *store, int64_t id, size_t limit, struct arena *arena,
                          struct requests *requests, struct pl_error *err);
