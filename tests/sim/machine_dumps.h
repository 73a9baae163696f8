/* machine_dumps.h - for a machine whose cables, or also routes, are known. */
#pragma once
#include "sim/machine.h"

#include <stdio.h>

/* As `ibnetdiscover -p` at that time, when an uplink at half speed runs at 2x. */
void machine_write_cables(const struct machine *machine, int64_t time_us, FILE *out);
/* As `dump_fts -n`. */
void machine_write_routes(const struct machine *machine, FILE *out);
