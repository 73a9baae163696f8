#include "config/load.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/log.h"
#include "base/units.h"
#include "config/fields.h"
#include "render/json.h"
#include <string.h>

static int read_retention(struct reader *reader, struct value *value, void *target)
{
    if (same(value->text, "forever"))
        return 0;
    if (read_duration(reader, value, target) < 0)
        return -1;
    if (*(int64_t *)target < DAY_US)
        return value_refuse(reader->err, value,
                            "the shortest is 1d; m means minutes, so write months as days");
    return 0;
}

static const struct field sections[] = {
    FIELD(struct config, "label", label, read_text),
    WHOLE("cluster", read_cluster),
    WHOLE("fabric", read_fabric),
    WHOLE("groups", read_groups),
    WHOLE("stacks", read_stacks),
    WHOLE("builtin_checks", read_nothing),
    WHOLE("checks", read_checks),
    WHOLE("notify", read_notify),
    WHOLE("drain", read_drain),
    WHOLE("watch", read_watch),
    WHOLE("http", read_http),
    FIELD(struct config, "retention", retention_us, read_retention),
    { 0 },
};

static struct value *builtin(struct reader *reader, const char *name)
{
    const struct embedded_file *file =
        embedded_find(arena_printf(reader->arena, "daemon/config/%s", name));
    return yaml_parse(name, file->data, file->size, reader->arena, reader->err);
}

/* A site's command takes the place of a built-in check of that name; anything else adjusts it. */
static void merge_checks(struct value *checks, struct value *builtin_checks, struct arena *arena)
{
    for (size_t i = 0; i < builtin_checks->count; i++) {
        struct value *check = builtin_checks->items[i];
        if (value_get(value_get(checks, check->key), "command"))
            check->count = 0;
    }
    value_merge(checks, builtin_checks, arena);
}

static int add_defaults(struct reader *reader, struct value *root)
{
    struct value *defaults, *check_defaults, *builtin_checks;
    if (!(defaults = builtin(reader, "defaults.yaml")) ||
        !(check_defaults = builtin(reader, "check_defaults.yaml")) ||
        !(builtin_checks = builtin(reader, "builtin_checks.yaml")))
        return -1;
    value_merge(root, defaults, reader->arena);

    struct value *checks = value_get(root, "checks");
    if (!checks || checks->type != VALUE_MAP)
        return 0; /* reading it will say what is wrong */
    bool wants_builtin;
    if (read_flag(reader, value_get(root, "builtin_checks"), &wants_builtin) < 0)
        return -1;
    if (wants_builtin)
        merge_checks(checks, builtin_checks, reader->arena);
    for (size_t i = 0; i < checks->count; i++) {
        struct value *check = checks->items[i];
        const struct value *namesake = value_get(builtin_checks, check->key);
        bool is_command = value_get(check, "command");
        /* Naming a built-in check brings it back. */
        if (namesake && !wants_builtin && !is_command && !value_get(check, "pattern"))
            value_merge(check, namesake, reader->arena);
        value_merge(check, value_get(check_defaults, is_command ? "command" : "pattern"),
                    reader->arena);
    }
    return 0;
}

static json_t *shown_scalar(const struct value *value)
{
    int64_t number;
    if (value->quoted || !*value->text)
        return *value->text ? json_text(value->text) : json_string("");
    if (same(value->text, "true") || same(value->text, "false"))
        return json_boolean(same(value->text, "true"));
    bool is_plain_number =
        parse_integer(value->text, &number) && strspn(value->text, "0+") == (number == 0);
    return is_plain_number ? json_integer(number) : json_text(value->text);
}

static json_t *shown(const struct value *value)
{
    if (value->secret)
        return json_string("(hidden)");
    if (value->type == VALUE_NULL || value->type == VALUE_SCALAR)
        return value->type == VALUE_NULL ? json_null() : shown_scalar(value);
    json_t *container = value->type == VALUE_MAP ? json_object() : json_array();
    for (size_t i = 0; i < value->count; i++) {
        if (value->type == VALUE_MAP)
            json_put(container, value->items[i]->key, shown(value->items[i]));
        else
            json_push(container, shown(value->items[i]));
    }
    return container;
}

static int read_config(struct reader *reader, const char *yaml, size_t length)
{
    struct config *config = reader->config;
    struct value *root, *families;
    if (!(root = yaml_parse(config->path ? config->path : "the configuration", yaml, length,
                            reader->arena, reader->err)) ||
        !(families = builtin(reader, "builtin_mpi.yaml")) ||
        read_families(reader, families, config) < 0 || add_defaults(reader, root) < 0 ||
        read_fields(reader, root, sections, config) < 0 ||
        read_floors(reader, value_get(root, "groups"), config) < 0)
        return -1;
    config->shown = shown(root);
    return 0;
}

static struct config *create(const char *path, const char *yaml, size_t length,
                             const char *state_dir, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct config *config = arena_new(arena, struct config, 1);
    config->arena = arena;
    config->path = path ? path_resolve(NULL, path, arena) : NULL;
    config->folder = path ? path_folder(config->path, arena) : path_resolve(NULL, ".", arena);
    config->state_dir = path_resolve(NULL, state_dir, arena);
    if (read_config(&(struct reader){ config, arena, err }, yaml, length) == 0)
        return config;
    config_destroy(config);
    return NULL;
}

struct config *config_load(const char *path, const char *state_dir, struct pl_error *err)
{
    struct text content = { 0 };
    struct config *config = NULL;
    if (!path || file_read(path, YAML_MAX_BYTES, &content, err) == 0)
        config = create(path, text_string(&content), content.length, state_dir, err);
    text_free(&content);
    return config;
}

void config_log_warnings(const struct config *config)
{
    for (size_t i = 0; i < config->warnings.count; i++)
        log_warning("%s", config->warnings.items[i]);
}

struct config *config_parse(const char *yaml, const char *state_dir, struct pl_error *err)
{
    return create(NULL, yaml, strlen(yaml), state_dir, err);
}

void config_destroy(struct config *config)
{
    if (!config)
        return;
    json_decref(config->shown);
    arena_destroy(config->arena);
}
