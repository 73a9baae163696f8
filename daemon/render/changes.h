/* changes.h - marks and roll-outs. */
#pragma once
#include "model/change.h"
#include "render/json.h"
#include "render/table.h"

/* Adds the fields of a row of `changes`. */
void json_put_mark(json_t *object, const struct mark *mark, struct arena *arena);
/* A new array of such rows. */
json_t *json_changes(const struct change_log *log, struct arena *arena);

/* Adds `total` and `changes`. */
void json_put_change_log(json_t *object, const struct change_log *log, struct arena *arena);

/* "cn[012-059], openmpi", "one link" if no known node is under it, or "everywhere". */
const char *change_place(const struct change *change, struct arena *arena);

/* `advice` says how to see those that were left out. */
void changes_print(const struct change_log *log, const char *advice, struct terminal *terminal);
