/* json.h - values as the API spells them, and reading members of a document. Nothing here fails. */
#pragma once
#include "base/memory.h"
#include "base/text.h"
#include "model/measure.h"
#include "stats/summary.h"
#include <jansson.h>

/* Each returns a new reference. What is absent (NULL, "", NAN, time 0, id 0) is null. */
json_t *json_text(const char *text); /* repairs invalid UTF-8 */
json_t *json_measured(double value);
json_t *json_time(int64_t unix_us);
json_t *json_id(int64_t id);
json_t *json_count(size_t count);
json_t *json_strings(const struct strings *list);
json_t *json_hostlist(const struct strings *names, struct arena *arena);

/* Adds check, stack, variant, metric, bytes, rail, node_count, ranks, threads, unit and better. */
void json_put_measure(json_t *object, const struct measure *measure);

/* A new object with the measure's id and fields; null for NULL. */
json_t *json_of_measure(const struct measure *measure);
/* For long arrays: a value to six significant digits, and a distance to a tenth of a per cent. */
json_t *json_rounded_value(double value);
json_t *json_rounded_distance(double distance);
/* Adds median, p10, p90, min, max, count and failed. */
void json_put_summary(json_t *object, const struct summary *summary, size_t failed);

/* Sets a member and takes over the value. */
#define json_put json_object_set_new
#define json_push json_array_append_new
/* Each adds an empty container to `object` and returns it, borrowed. */
json_t *json_put_array(json_t *object, const char *key);
json_t *json_put_object(json_t *object, const char *key);

/* A member that is absent or null gives "", NAN, 0, false, 0 and an empty list. */
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);
int64_t json_get_time(const json_t *object, const char *key);
struct strings json_get_strings(const json_t *object, const char *key, struct arena *arena);
/* As json_get_text, and outlasting the object. */
const char *json_copy_text(const json_t *object, const char *key, struct arena *arena);
/* The member's index in an array of names, or 0. */
#define json_get_word(object, key, names) \
    MAX(word_index(names, COUNT_OF(names), json_get_text(object, key)), 0)
/* What json_put_measure added, but for `better`. */
struct measure json_get_measure(const json_t *object, struct arena *arena);

/* Compact JSON, with ten significant digits. */
void text_add_json(struct text *text, const json_t *value);
/* The same for json_text(string) and json_measured(value), and quick for the usual ones. */
void text_add_json_text(struct text *text, const char *string);
void text_add_json_measured(struct text *text, double value);
/* Likewise, in the arena. Takes over the value. */
char *json_flatten(json_t *value, struct arena *arena);
