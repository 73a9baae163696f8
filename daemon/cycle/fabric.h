/* fabric.h - runs the fabric's own tools on a thread of their own, since they may take minutes. */
#pragma once
#include "config/live.h"

/* The parts (see store/health.h) that fail while a kind of dump cannot be had. */
#define READING_CABLES "fabric.discover"
#define READING_ROUTES "fabric.routes"
#define READING_ERRORS "fabric.errors"

struct fabric_thread;

struct fabric_thread *fabric_thread_start(struct live_config *config, const char *state_dir,
                                          struct pl_error *err);
/* Ends a tool that is running. Otherwise as thread_stop. */
bool fabric_thread_stop(struct fabric_thread *thread, int64_t deadline_mono_us);
