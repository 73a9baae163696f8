#include "config/fields.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MAX_NAME_LENGTH = 64, MAX_COUNT = 1000000 };

static int expect(struct reader *reader, const struct value *value, enum value_type type)
{
    static const char *const descriptions[] = { "nothing", "a single value", "a list",
                                                "keys with values (`key: value`)" };
    if (value->type == type || (value->type == VALUE_NULL && type == VALUE_MAP))
        return 0;
    return value_refuse(reader->err, value, "expected %s, but found %s", descriptions[type],
                        descriptions[value->type]);
}

static int refuse_key(struct reader *reader, const struct value *item, const struct field *fields)
{
    struct strings keys = { 0 };
    for (; fields->key; fields++)
        strings_add(&keys, reader->arena, fields->key);
    const char *nearest = nearest_word(item->key, &keys);
    if (nearest)
        return value_refuse(reader->err, item, "unknown key; did you mean \"%s\"?", nearest);
    return value_refuse(reader->err, item, "unknown key; the keys here are %s",
                        strings_join(&keys, ", ", reader->arena));
}

int read_fields(struct reader *reader, struct value *map, const struct field *fields, void *object)
{
    if (expect(reader, map, VALUE_MAP) < 0)
        return -1;
    for (size_t i = 0; i < map->count; i++) {
        const struct field *field = fields;
        while (field->key && !same(field->key, map->items[i]->key))
            field++;
        if (!field->key)
            return refuse_key(reader, map->items[i], fields);
    }
    for (; fields->key; fields++) {
        struct value *item = value_get(map, fields->key);
        if (item && item->type != VALUE_NULL &&
            fields->read(reader, item, (char *)object + fields->offset) < 0)
            return -1;
    }
    return 0;
}

/* Names become file names, labels and words in scripts, so they are kept plain. */
static bool is_name(const char *name)
{
    return isalnum((unsigned char)*name) && strlen(name) <= MAX_NAME_LENGTH &&
           !name[strspn(name, LETTERS DIGITS "_.+-")];
}

int read_named(struct reader *reader, struct value *map, field_reader *read_item, size_t size,
               void *items_pointer, size_t *count)
{
    if (expect(reader, map, VALUE_MAP) < 0)
        return -1;
    char *items = arena_alloc(reader->arena, map->count, size);
    memcpy(items_pointer, &items, sizeof items);
    *count = 0;
    for (size_t i = 0; i < map->count; i++) {
        struct value *value = map->items[i];
        if (!is_name(value->key))
            return value_refuse(
                reader->err, value,
                "a name has up to %d letters, digits and _.+- and starts with a letter or digit",
                MAX_NAME_LENGTH);
        void *item = memset(items + *count * size, 0, size);
        *(const char **)item = value->key;
        int result = read_item(reader, value, item);
        if (result < 0)
            return -1;
        *count += result != ITEM_DISABLED;
    }
    return 0;
}

int read_choice(struct reader *reader, struct value *value, const char *const *choices,
                size_t count, int *index)
{
    if (expect(reader, value, VALUE_SCALAR) < 0)
        return -1;
    for (*index = 0; (size_t)*index < count; ++*index)
        if (strcasecmp(choices[*index], value->text) == 0)
            return 0;
    struct strings list = { (const char **)choices, count };
    return value_refuse(reader->err, value, "\"%.60s\" is not one of %s", value->text,
                        strings_join(&list, ", ", reader->arena));
}

struct value **value_items(struct value **value, size_t *count)
{
    bool is_list = (*value)->type == VALUE_LIST;
    *count = is_list ? (*value)->count : 1;
    return is_list ? (*value)->items : value;
}

int read_text(struct reader *reader, struct value *value, void *target)
{
    *(const char **)target = value->text;
    return expect(reader, value, VALUE_SCALAR);
}

int read_secret(struct reader *reader, struct value *value, void *target)
{
    value->secret = true;
    return read_text(reader, value, target);
}

int read_path(struct reader *reader, struct value *value, void *target)
{
    if (expect(reader, value, VALUE_SCALAR) < 0)
        return -1;
    if (is_empty(value->text) || value->text[0] == '~' || value->text[0] == '$')
        return value_refuse(reader->err, value, "write the path out; ~ and $ are not expanded");
    value->text = path_resolve(reader->config->folder, value->text, reader->arena);
    return read_text(reader, value, target);
}

int read_flag(struct reader *reader, struct value *value, void *target)
{
    static const char *const words[] = { "true", "false", "yes", "no", "on", "off" };
    int index;
    if (read_choice(reader, value, words, COUNT_OF(words), &index) < 0)
        return -1;
    *(bool *)target = index % 2 == 0;
    return 0;
}

int read_count(struct reader *reader, struct value *value, void *target)
{
    int64_t count;
    if (expect(reader, value, VALUE_SCALAR) < 0)
        return -1;
    if (!parse_integer(value->text, &count) || count < 1 || count > MAX_COUNT)
        return value_refuse(reader->err, value, "\"%.60s\" is not a whole number from 1 to %d",
                            value->text, MAX_COUNT);
    *(int *)target = (int)count;
    return 0;
}

int read_duration(struct reader *reader, struct value *value, void *target)
{
    if (expect(reader, value, VALUE_SCALAR) < 0)
        return -1;
    if (duration_parse(value->text, target, reader->err) < 0)
        return value_context(reader->err, value);
    return *(int64_t *)target > 0 ? 0
                                  : value_refuse(reader->err, value, "it must be longer than 0");
}

int read_size(struct reader *reader, struct value *value, void *target)
{
    if (expect(reader, value, VALUE_SCALAR) < 0)
        return -1;
    return bytes_parse(value->text, target, reader->err) < 0 ? value_context(reader->err, value)
                                                             : 0;
}

int read_severity(struct reader *reader, struct value *value, void *target)
{
    return read_choice(reader, value, severity_names, COUNT_OF(severity_names), target);
}

/* The sign is required: a bare 0.5 could be a half or half a percent. */
int read_share(struct reader *reader, struct value *value, void *target)
{
    if (expect(reader, value, VALUE_SCALAR) < 0)
        return -1;
    double percent;
    if (!ends_with(value->text, "%") ||
        !parse_number(arena_strndup(reader->arena, value->text, strlen(value->text) - 1),
                      &percent) ||
        percent < 0)
        return value_refuse(reader->err, value, "\"%.60s\" is not a percentage such as 0.5%%",
                            value->text);
    *(double *)target = percent / 100;
    return 0;
}

static int read_split(struct reader *reader, struct value *value, const char *separators,
                      struct strings *list)
{
    *list = (struct strings){ 0 };
    if (value->type == VALUE_SCALAR) {
        *list = strings_split(value->text, separators, reader->arena);
        return 0;
    }
    if (expect(reader, value, VALUE_LIST) < 0)
        return -1;
    for (size_t i = 0; i < value->count; i++)
        if (read_text(reader, value->items[i],
                      arena_push(reader->arena, list->items, list->count)) < 0)
            return -1;
    return 0;
}

int read_words(struct reader *reader, struct value *value, void *target)
{
    if (value->type == VALUE_SCALAR && strpbrk(value->text, "\"'"))
        return value_refuse(
            reader->err, value,
            "quotes are not read as a shell would; write a list such as [--comment, two words]");
    return read_split(reader, value, " \t\n", target);
}

int read_names(struct reader *reader, struct value *value, void *target)
{
    return read_split(reader, value, ", \t\n", target);
}

int read_hostlist(struct reader *reader, struct value *value, void *target)
{
    struct strings lists, *names = target;
    if (read_split(reader, value, "", &lists) < 0)
        return -1;
    if (hostlist_expand(strings_join(&lists, ",", reader->arena), reader->arena, names,
                        reader->err) < 0)
        return value_context(reader->err, value);
    return names->count ? 0 : value_refuse(reader->err, value, "this names no node");
}

static int read_settings(struct reader *reader, struct value *value, void *target)
{
    struct settings *settings = target;
    *settings = (struct settings){ 0 };
    if (expect(reader, value, VALUE_MAP) < 0)
        return -1;
    for (size_t i = 0; i < value->count; i++) {
        struct setting *setting = arena_push(reader->arena, settings->items, settings->count);
        setting->name = value->items[i]->key;
        if (read_text(reader, value->items[i], &setting->value) < 0)
            return -1;
    }
    return 0;
}

int read_env(struct reader *reader, struct value *value, void *target)
{
    if (read_settings(reader, value, target) < 0)
        return -1;
    for (size_t i = 0; i < value->count; i++) {
        const char *name = value->items[i]->key;
        if (!*name || isdigit((unsigned char)*name) || name[strspn(name, LETTERS DIGITS "_")])
            return value_refuse(reader->err, value->items[i],
                                "this is not the name of an environment variable");
    }
    return 0;
}

int read_nothing(struct reader *reader, struct value *value, void *target)
{
    (void)reader, (void)value, (void)target;
    return 0;
}

/* Reads the fields, and returns ITEM_DISABLED for `enabled: false`. */
int read_switchable(struct reader *reader, struct value *value, const struct field *fields,
                    void *target)
{
    struct value *flag = value_get(value, "enabled");
    bool enabled = true;
    if (flag && flag->type != VALUE_NULL && read_flag(reader, flag, &enabled) < 0)
        return -1;
    if (read_fields(reader, value, fields, target) < 0)
        return -1;
    return enabled ? 0 : ITEM_DISABLED;
}
