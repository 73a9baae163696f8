#include "base/text.h"
#include "base/memory.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void reserve(struct text *text, size_t more)
{
    if (text->length + more < text->capacity)
        return;
    text->capacity = MAX(2 * text->capacity, text->length + more + 64);
    text->data = xrealloc(text->data, text->capacity, 1);
}

void text_append(struct text *text, const void *bytes, size_t length)
{
    reserve(text, length);
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

__attribute__((nonnull)) static size_t format_at_end(struct text *text, const char *format,
                                                     va_list args)
{
    int length = vsnprintf(text->data + text->length, text->capacity - text->length, format, args);
    return (size_t)MAX(length, 0);
}

void text_printf(struct text *text, const char *format, ...)
{
    for (size_t length = 0;;) {
        reserve(text, length);
        va_list args;
        va_start(args, format);
        length = format_at_end(text, format, args);
        va_end(args);
        if (text->length + length < text->capacity) {
            text->length += length;
            return;
        }
    }
}

void text_add_shell_word(struct text *text, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";
    if (*word && word[strspn(word, plain)] == '\0') {
        text_add(text, word);
        return;
    }
    text_add(text, "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_add(text, "'\\''");
        else
            text_append(text, word, 1);
    }
    text_add(text, "'");
}

char *shell_word(const char *word, struct arena *arena)
{
    struct text quoted = { 0 };
    text_add_shell_word(&quoted, word);
    return text_finish(&quoted, arena);
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

void text_clear(struct text *text)
{
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){ 0 };
}

char *text_finish(struct text *text, struct arena *arena)
{
    char *string = arena_copy(arena, text_string(text), text->length + 1, 1);
    text_free(text);
    return string;
}

void strings_add(struct strings *list, struct arena *arena, const char *item)
{
    *arena_push(arena, list->items, list->count) = item;
}

void strings_add_all(struct strings *list, struct arena *arena, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        strings_add(list, arena, more->items[i]);
}

bool strings_contain(const struct strings *list, const char *item)
{
    return word_index(list->items, list->count, item) >= 0;
}

char *strings_join(const struct strings *list, const char *separator, struct arena *arena)
{
    struct text joined = { 0 };
    for (size_t i = 0; i < list->count; i++)
        text_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return text_finish(&joined, arena);
}

struct strings strings_split(const char *string, const char *separators, struct arena *arena)
{
    struct strings pieces = { 0 };
    while (*(string += strspn(string, separators))) {
        size_t length = strcspn(string, separators);
        strings_add(&pieces, arena, arena_strndup(arena, string, length));
        string += length;
    }
    return pieces;
}

const char *option_value(const struct strings *args, const char *option, const char *letter,
                         const char *otherwise)
{
    const char *value = otherwise;
    for (size_t i = 0; i < args->count; i++) {
        const char *word = args->items[i];
        if ((option && same(word, option)) || (letter && same(word, letter)))
            value = ++i < args->count ? args->items[i] : value;
        else if (option && starts_with(word, option) && word[strlen(option)] == '=')
            value = word + strlen(option) + 1;
        else if (letter && starts_with(word, letter))
            value = word + strlen(letter);
    }
    return value;
}

bool same(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

bool is_empty(const char *string)
{
    return !string || !*string;
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

char *trim(char *string)
{
    while (isspace((unsigned char)*string))
        string++;
    size_t length = strlen(string);
    while (length && isspace((unsigned char)string[length - 1]))
        string[--length] = '\0';
    return string;
}

size_t bom_length(const char *string)
{
    return starts_with(string, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
}

char *cut_line(char **rest)
{
    bool ends_with_crlf = starts_with(*rest + strcspn(*rest, "\r\n"), "\r\n");
    char *line = strsep(rest, "\r\n");
    if (ends_with_crlf)
        ++*rest;
    return line;
}

int word_index(const char *const *words, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (same(words[i], word))
            return (int)i;
    return -1;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The length of the well-formed UTF-8 sequence at `at` (Unicode's table 3-7), or 0. */
static size_t utf8_sequence(const unsigned char *at, size_t available)
{
    if (at[0] < 0x80)
        return at[0] != '\0';
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc2 || at[0] > 0xf4 || length > available)
        return 0;
    unsigned low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    unsigned high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (at[i] < low || at[i] > high)
            return 0;
    return length;
}

bool utf8_is_valid(const char *string)
{
    for (size_t left = strlen(string), step; left; left -= step, string += step)
        if (!(step = utf8_sequence((const unsigned char *)string, left)))
            return false;
    return true;
}

char *utf8_repair(const char *bytes, size_t length, struct arena *arena)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    for (size_t at = 0; at < length;) {
        size_t step = utf8_sequence((const unsigned char *)bytes + at, length - at);
        if (step)
            memcpy(copy + at, bytes + at, step);
        else
            copy[at] = '?';
        at += MAX(step, 1);
    }
    return copy;
}

char *printable(const char *string, bool keep_lines, struct arena *arena)
{
    char *copy = utf8_repair(string, strlen(string), arena);
    for (unsigned char *at = (unsigned char *)copy; *at; at++) {
        bool is_c1_control = at[0] == 0xc2 && at[1] < 0xa0;
        if (is_c1_control)
            at[0] = at[1] = ' ';
        else if (iscntrl(*at) && !(keep_lines && (*at == '\n' || *at == '\t')))
            *at = ' ';
    }
    return copy;
}

/* Levenshtein's distance without regard to case, one row at a time. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b), *row = xcalloc(length + 1, sizeof *row);
    for (size_t k = 0; k <= length; k++)
        row[k] = k;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            size_t replaced = diagonal + (strncasecmp(a, &b[k - 1], 1) != 0);
            diagonal = row[k];
            row[k] = MIN(replaced, MIN(row[k], row[k - 1]) + 1);
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

const char *nearest_word(const char *typed, const struct strings *words)
{
    const char *nearest = NULL;
    size_t least = strlen(typed) < 4 ? 2 : 3;
    for (size_t i = 0; i < words->count; i++) {
        size_t distance = edit_distance(typed, words->items[i]);
        if (distance < least) {
            least = distance;
            nearest = words->items[i];
        }
    }
    return nearest;
}
