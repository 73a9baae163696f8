/* lookalikes.h - names that differ only in case, domain or a stop at the end, and so are probably
 * of one thing. */
#pragma once
#include "base/text.h"

enum name_kind { NAME_OF_NODE, NAME_OF_CHECK, NAME_OF_METRIC, NAME_OF_STACK, NAME_OF_VARIANT };

struct lookalikes;

/* What is found goes in the arena. */
struct lookalikes *lookalikes_create(struct arena *arena);
void lookalikes_destroy(struct lookalikes *lookalikes); /* accepts NULL */

/* Stored names come first, and are not held against each other. */
void lookalikes_add(struct lookalikes *lookalikes, enum name_kind kind, const char *name,
                    bool is_stored);

/* The first few, each as "cn001 and CN001". */
struct strings lookalikes_found(const struct lookalikes *lookalikes);
