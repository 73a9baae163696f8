#include "model/import.h"

const char *const import_state_names[3] = { "unfinished", "done", "undone" };
