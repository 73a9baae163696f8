#include "render/config.h"
#include <ctype.h>
#include <string.h>

void json_put_config(json_t *object, const struct config *config)
{
    json_put(object, "file", json_text(config->path));
    json_put(object, "state", json_text(config->state_dir));
    json_object_update(object, config->shown);
}

static bool needs_no_quotes(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(at == text ? "/-" : "_./%=+-", *at))
            return false;
    return text[strspn(text, DIGITS)] && !same(text, "null") && !same(text, "-");
}

/* JSON is YAML too, which takes care of all quoting. */
static void add_inline(struct text *line, const json_t *value)
{
    if (json_is_array(value)) {
        text_add(line, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            text_add(line, i ? ", " : "");
            add_inline(line, json_array_get(value, i));
        }
        text_add(line, "]");
    } else if (json_is_string(value) && needs_no_quotes(json_string_value(value))) {
        text_add(line, json_string_value(value));
    } else {
        text_add_json(line, value);
    }
}

static void print_member(struct terminal *terminal, const char *key, json_t *value, int indent)
{
    terminal_print(terminal, indent ? TONE_PLAIN : TONE_STRONG, "%*s%s:", indent, "", key);
    if (json_object_size(value) == 0) {
        struct text line = { 0 };
        add_inline(&line, value);
        terminal_print(terminal, TONE_PLAIN, " %s\n", text_finish(&line, terminal->arena));
        return;
    }
    terminal_print(terminal, TONE_PLAIN, "\n");
    json_t *member;
    json_object_foreach (value, key, member)
        print_member(terminal, key, member, indent + 2);
}

void config_print(const struct config *config, struct terminal *terminal)
{
    terminal_print(terminal, TONE_DIM, "# file: %s\n# state: %s\n",
                   config->path ? config->path : "none", config->state_dir);
    const char *key;
    json_t *value;
    json_object_foreach (config->shown, key, value)
        print_member(terminal, key, value, 0);
}
