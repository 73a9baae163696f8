/* comparison.h - the answer of `compare`. */
#pragma once
#include "model/comparison.h"
#include "render/json.h"
#include "render/table.h"

void json_put_comparison(json_t *object, const struct comparison_table *table, struct arena *arena);
void comparison_print(const struct comparison_table *table, struct terminal *terminal);

/* From comparison_words.c: a row's title, the verdict in a sentence, and what else to know. */
const char *row_title(const struct comparison_row *row, struct arena *arena);
const char *comparison_summary(const struct comparison_table *table, struct arena *arena);
struct strings comparison_notes(const struct comparison_table *table, struct arena *arena);
