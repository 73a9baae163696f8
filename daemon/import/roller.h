/* roller.h - a thread that makes roll-ups, on a connection of its own, while an import stores the
 * next samples. It only saves time: whatever it leaves, store_rollups_refresh still finds. */
#pragma once
#include "model/config.h"

struct roller;

/* Borrows the configuration. Holds off SIGTSTP until it is stopped. */
struct roller *roller_start(const struct config *config);
void roller_stop(struct roller *roller); /* accepts NULL */
