#include "render/json.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include <math.h>
#include <string.h>

json_t *json_text(const char *text)
{
    if (is_empty(text))
        return json_null();
    json_t *value = json_string(text);
    if (!value) {
        struct arena *arena = arena_create();
        value = json_string(utf8_repair(text, strlen(text), arena));
        arena_destroy(arena);
    }
    return value;
}

json_t *json_measured(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_time(int64_t unix_us)
{
    return unix_us ? json_string(time_iso(unix_us).text) : json_null();
}

json_t *json_id(int64_t id)
{
    return id ? json_integer(id) : json_null();
}

json_t *json_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_hostlist(const struct strings *names, struct arena *arena)
{
    return json_text(hostlist_compress(names, arena));
}

static json_t *json_bytes(int64_t bytes)
{
    return bytes == NO_BYTES ? json_null() : json_integer(bytes);
}

json_t *json_strings(const struct strings *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_push(array, json_text(list->items[i]));
    return array;
}

void json_put_measure(json_t *object, const struct measure *measure)
{
    json_put(object, "check", json_text(measure->check));
    json_put(object, "stack", json_text(measure->stack));
    json_put(object, "variant", json_text(measure->variant));
    json_put(object, "metric", json_text(measure->metric));
    json_put(object, "bytes", json_bytes(measure->bytes));
    json_put(object, "rail", json_text(measure->rail));
    json_put(object, "node_count", json_id(measure->node_count));
    json_put(object, "ranks", json_id(measure->ranks));
    json_put(object, "threads", json_id(measure->threads));
    json_put(object, "unit", json_text(measure->unit));
    json_put(object, "better", json_string(better_names[measure->better]));
}

json_t *json_put_array(json_t *object, const char *key)
{
    json_put(object, key, json_array());
    return json_object_get(object, key);
}

json_t *json_put_object(json_t *object, const char *key)
{
    json_put(object, key, json_object());
    return json_object_get(object, key);
}

const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double json_get_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

int64_t json_get_time(const json_t *object, const char *key)
{
    int64_t unix_us;
    struct pl_error ignored;
    return time_parse_iso(json_get_text(object, key), &unix_us, &ignored) == 0 ? unix_us : 0;
}

const char *json_copy_text(const json_t *object, const char *key, struct arena *arena)
{
    return arena_strdup(arena, json_get_text(object, key));
}

struct strings json_get_strings(const json_t *object, const char *key, struct arena *arena)
{
    struct strings list = { 0 };
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(object, key), i, item)
        if (json_is_string(item))
            strings_add(&list, arena, arena_strdup(arena, json_string_value(item)));
    return list;
}

struct measure json_get_measure(const json_t *object, struct arena *arena)
{
    const json_t *bytes = json_object_get(object, "bytes");
    return (struct measure){
        .check = json_copy_text(object, "check", arena),
        .stack = json_copy_text(object, "stack", arena),
        .variant = json_copy_text(object, "variant", arena),
        .metric = json_copy_text(object, "metric", arena),
        .rail = json_copy_text(object, "rail", arena),
        .unit = json_copy_text(object, "unit", arena),
        .bytes = json_is_integer(bytes) ? json_integer_value(bytes) : NO_BYTES,
        .node_count = (int)json_get_integer(object, "node_count"),
        .ranks = (int)json_get_integer(object, "ranks"),
        .threads = (int)json_get_integer(object, "threads"),
    };
}

static int append_piece(const char *piece, size_t length, void *text)
{
    text_append(text, piece, length);
    return 0;
}

void text_add_json(struct text *text, const json_t *value)
{
    json_dump_callback(value, append_piece, text,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
}

static void add_and_free(struct text *text, json_t *value)
{
    text_add_json(text, value);
    json_decref(value);
}

void text_add_json_text(struct text *text, const char *string)
{
    string = string ? string : "";
    const char *end = string;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (end == string || *end) {
        add_and_free(text, json_text(string));
        return;
    }
    text_append(text, "\"", 1);
    text_append(text, string, (size_t)(end - string));
    text_append(text, "\"", 1);
}

/* Most values have six decimals at most, and ten digits in all. */
void text_add_json_measured(struct text *text, double value)
{
    double millionths = round(value * 1e6);
    bool is_short = value < 1e4 || (value < 1e8 && fmod(millionths, 1e4) == 0);
    if (!(value >= 1e-4 && is_short && millionths / 1e6 == value)) {
        add_and_free(text, json_measured(value));
        return;
    }
    char digits[16], *end = digits + sizeof digits, *start = end;
    for (int64_t rest = (int64_t)millionths; rest > 0 || end - start < 8; rest /= 10) {
        if (end - start == 6)
            *--start = '.';
        *--start = (char)('0' + rest % 10);
    }
    while (end[-1] == '0' && end[-2] != '.')
        end--;
    text_append(text, start, (size_t)(end - start));
}

char *json_flatten(json_t *value, struct arena *arena)
{
    struct text text = { 0 };
    add_and_free(&text, value);
    return text_finish(&text, arena);
}

json_t *json_of_measure(const struct measure *measure)
{
    if (!measure)
        return json_null();
    json_t *object = json_object();
    json_put(object, "id", json_id(measure->id));
    json_put_measure(object, measure);
    return object;
}

json_t *json_rounded_value(double value)
{
    double scale = isnormal(value) ? pow(10, 5 - floor(log10(fabs(value)))) : 1;
    return json_measured(round(value * scale) / scale);
}

json_t *json_rounded_distance(double distance)
{
    return json_measured(round(distance * 1000) / 1000 + 0.0); /* the sum has no negative zero */
}

void json_put_summary(json_t *object, const struct summary *summary, size_t failed)
{
    json_put(object, "median", json_measured(summary->median));
    json_put(object, "p10", json_measured(summary->p10));
    json_put(object, "p90", json_measured(summary->p90));
    json_put(object, "min", json_measured(summary->min));
    json_put(object, "max", json_measured(summary->max));
    json_put(object, "count", json_count(summary->count));
    json_put(object, "failed", json_count(failed));
}
