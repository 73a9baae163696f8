/* text.h - a growing string, lists of strings, and small questions about strings. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>

#define DIGITS "0123456789"
#define UTF8_BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Starts as { 0 }. Once anything was added, `data` ends with a NUL that `length` does not count. */
struct text {
    char *data;
    size_t length, capacity;
};

void text_append(struct text *text, const void *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PL_PRINTF(2);
/* Adds `word` so that a POSIX shell reads it as one literal word; plain words stay unquoted. */
void text_add_shell_word(struct text *text, const char *word);
char *shell_word(const char *word, struct arena *arena); /* the same, by itself */
const char *text_string(const struct text *text);        /* never NULL */
void text_clear(struct text *text);                      /* keeps the memory */
void text_free(struct text *text);
/* Moves the string into the arena and frees the text. */
char *text_finish(struct text *text, struct arena *arena);

/* A list in an arena. Starts as { 0 }. */
struct strings {
    const char **items;
    size_t count;
};

/* Keeps the pointer, not a copy. The list must have grown by this call alone, in this arena. */
void strings_add(struct strings *list, struct arena *arena, const char *item);
void strings_add_all(struct strings *list, struct arena *arena, const struct strings *more);
bool strings_contain(const struct strings *list, const char *item);
char *strings_join(const struct strings *list, const char *separator, struct arena *arena);
/* Splits at any of the separators, leaving out empty pieces. */
struct strings strings_split(const char *string, const char *separators, struct arena *arena);

/* What a command line last gives an option, or `otherwise`. An `option` such as "--queue" is
 * followed by = or by another word, and a `letter` such as "-q" by anything. Either may be NULL. */
const char *option_value(const struct strings *args, const char *option, const char *letter,
                         const char *otherwise);

/* NULL equals NULL and "". */
bool same(const char *a, const char *b);
bool is_empty(const char *string); /* NULL or "" */
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
char *trim(char *string);              /* cuts white space from both ends, in place */
size_t bom_length(const char *string); /* of the byte order mark that it starts with, or 0 */
/* Cuts off a line, whichever of LF, CR and CRLF ends it. After the last, `rest` is NULL. */
char *cut_line(char **rest);
/* The index of `word` among `count` words, or -1. */
int word_index(const char *const *words, size_t count, const char *word);
const char *plural(size_t count); /* "s" or "" */
/* The word of which `typed` is likely a misspelling, or NULL. */
const char *nearest_word(const char *typed, const struct strings *words);

bool utf8_is_valid(const char *string);
/* A copy that is valid UTF-8, with '?' for each stray byte and NUL. */
char *utf8_repair(const char *bytes, size_t length, struct arena *arena);
/* Likewise, and safe for a terminal, a log line or a mail header: control characters become
 * spaces, but for newlines and tabs if `keep_lines`. */
char *printable(const char *string, bool keep_lines, struct arena *arena);
