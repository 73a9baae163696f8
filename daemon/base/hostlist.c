#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS ", \t\r\n"

enum { MAX_DIGITS = 18 };

struct expansion {
    struct arena *arena;
    struct strings *names;
    struct map *seen;
    size_t produced; /* repeats included, since they cost time too */
    char name[HOSTLIST_MAX_NAME + 1];
    struct pl_error *err;
};

static int emit(struct expansion *expansion)
{
    if (++expansion->produced > HOSTLIST_MAX_NODES)
        return pl_refuse(expansion->err, "it names more than %d nodes", HOSTLIST_MAX_NODES);
    bool *seen = map_slot_name(expansion->seen, expansion->name);
    if (!*seen)
        strings_add(expansion->names, expansion->arena,
                    arena_strdup(expansion->arena, expansion->name));
    *seen = true;
    return 0;
}

static bool take_bound(const char **cursor, uint64_t *bound, int *width)
{
    *cursor += strspn(*cursor, " ");
    size_t digits = strspn(*cursor, DIGITS);
    *width = (int)MIN(digits, MAX_DIGITS);
    *bound = strtoull(*cursor, NULL, 10);
    *cursor += digits + strspn(*cursor + digits, " ");
    return digits > 0 && digits <= MAX_DIGITS;
}

static int expand_rest(struct expansion *expansion, size_t length, const char *rest);

/* Expands "1,3-4]" at `ranges`, each number followed by what comes after the bracket. */
static int expand_ranges(struct expansion *expansion, size_t length, const char *ranges)
{
    const char *close = strchr(ranges, ']');
    if (!close)
        return pl_refuse(expansion->err, "a [ is never closed");
    for (const char *cursor = ranges; cursor <= close; cursor++) {
        uint64_t low, high;
        int width, high_width;
        bool valid = take_bound(&cursor, &low, &width);
        high = low;
        if (valid && *cursor == '-') {
            cursor++;
            valid = take_bound(&cursor, &high, &high_width);
        }
        if (!valid || (*cursor != ',' && cursor != close))
            return pl_refuse(expansion->err, "brackets hold numbers and ranges, as in [1,3-4]");
        if (high < low)
            return pl_refuse(expansion->err, "the range %" PRIu64 "-%" PRIu64 " runs backwards",
                             low, high);
        for (uint64_t number = low; number <= high; number++) {
            int added = snprintf(expansion->name + length, sizeof expansion->name - length,
                                 "%0*" PRIu64, width, number);
            if (expand_rest(expansion, length + (size_t)added, close + 1) < 0)
                return -1;
        }
    }
    return 0;
}

/* Continues the name, of which `length` characters are written, with the pattern `rest`. */
static int expand_rest(struct expansion *expansion, size_t length, const char *rest)
{
    size_t plain = strcspn(rest, "[]");
    if (length + plain > HOSTLIST_MAX_NAME)
        return pl_refuse(expansion->err, "a name is longer than %d characters", HOSTLIST_MAX_NAME);
    memcpy(expansion->name + length, rest, plain);
    expansion->name[length + plain] = '\0';
    if (rest[plain] == ']')
        return pl_refuse(expansion->err, "a ] was never opened");
    return rest[plain] ? expand_ranges(expansion, length + plain, rest + plain + 1)
                       : emit(expansion);
}

/* Up to the first separator outside brackets. */
static size_t item_length(const char *list)
{
    size_t length = strcspn(list, "[" SEPARATORS);
    while (list[length] == '[') {
        length += strcspn(list + length, "]");
        length += strcspn(list + length, "[" SEPARATORS);
    }
    return length;
}

int hostlist_expand(const char *list, struct arena *arena, struct strings *names,
                    struct pl_error *err)
{
    *names = (struct strings){ 0 };
    struct expansion expansion = { arena, names, map_create(sizeof(bool)), .err = err };
    int result = 0;
    while (result == 0 && *(list += strspn(list, SEPARATORS))) {
        size_t length = item_length(list);
        const char *item = arena_strndup(arena, list, length);
        if (expand_rest(&expansion, 0, item) < 0)
            result = pl_context(err, "\"%.80s\" is not a hostlist", item);
        list += length;
    }
    map_destroy(expansion.seen);
    return result;
}

int hostname_compare(const char *a, const char *b)
{
    const char *whole_a = a, *whole_b = b;
    while (*a && *b) {
        if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b)) {
            if (*a != *b)
                break;
            a++, b++;
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        size_t a_digits = strspn(a, DIGITS), b_digits = strspn(b, DIGITS);
        int order = a_digits == b_digits ? memcmp(a, b, a_digits) : COMPARE(a_digits, b_digits);
        if (order)
            return order;
        a += a_digits, b += b_digits;
    }
    return *a == *b ? strcmp(whole_a, whole_b) : COMPARE((unsigned char)*a, (unsigned char)*b);
}

static int compare_items(const void *a, const void *b)
{
    return hostname_compare(*(const char *const *)a, *(const char *const *)b);
}

void hostnames_sort(struct strings *names)
{
    array_sort(names->items, names->count, sizeof *names->items, compare_items);
}

bool hostnames_contain(const struct strings *sorted, const char *name)
{
    return sorted->count &&
           bsearch(&name, sorted->items, sorted->count, sizeof *sorted->items, compare_items);
}

/* Where the number that ends a name starts. Slurm takes no text after a bracket, so a number in
 * the middle is of no use. */
static const char *final_number(const char *name)
{
    const char *end = name + strlen(name), *start = end;
    while (start > name && isdigit((unsigned char)start[-1]))
        start--;
    return end - start > MAX_DIGITS ? end : start;
}

static bool share_a_stem(const char *a, const char *b)
{
    const char *a_number = final_number(a), *b_number = final_number(b);
    return *a_number && *b_number && a_number - a == b_number - b &&
           memcmp(a, b, (size_t)(a_number - a)) == 0;
}

/* Whether a range that starts at the digits `first` gives `digits` after `steps` steps. */
static bool continues(const char *first, size_t steps, const char *digits)
{
    char expected[MAX_DIGITS + 3];
    snprintf(expected, sizeof expected, "%0*llu", (int)strlen(first),
             strtoull(first, NULL, 10) + steps);
    return strcmp(expected, digits) == 0;
}

/* Writes sorted names until the text passes `max_length`, and returns how many it wrote. */
static size_t write_ranges(const struct strings *names, size_t max_length, struct text *text)
{
    const char **name = names->items;
    size_t i = 0;
    while (i < names->count && text->length < max_length) {
        text_add(text, i ? "," : "");
        if (i + 1 == names->count || !share_a_stem(name[i], name[i + 1])) {
            text_add(text, name[i++]);
            continue;
        }
        const char *head = name[i], *separator = "[";
        int stem = (int)(final_number(head) - head);
        text_printf(text, "%.*s", stem, head);
        do {
            size_t first = i++;
            while (i < names->count && share_a_stem(head, name[i]) &&
                   continues(name[first] + stem, i - first, name[i] + stem))
                i++;
            text_printf(text, "%s%s", separator, name[first] + stem);
            if (i - first > 1)
                text_printf(text, "-%s", name[i - 1] + stem);
            separator = ",";
        } while (i < names->count && share_a_stem(head, name[i]) && text->length < max_length);
        text_add(text, "]");
    }
    return i;
}

char *hostlist_fold(const struct strings *names, size_t max_length, struct arena *arena)
{
    struct strings sorted = { xcalloc(names->count, sizeof *names->items), names->count };
    for (size_t i = 0; i < names->count; i++)
        sorted.items[i] = names->items[i];
    hostnames_sort(&sorted);
    sorted.count = 0;
    for (size_t i = 0; i < names->count; i++)
        if (i == 0 || !same(sorted.items[i], sorted.items[sorted.count - 1]))
            sorted.items[sorted.count++] = sorted.items[i];

    struct text text = { 0 };
    size_t written = write_ranges(&sorted, max_length, &text);
    if (written < sorted.count)
        text_printf(&text, " and %zu more", sorted.count - written);
    free(sorted.items);
    return text_finish(&text, arena);
}

char *hostlist_compress(const struct strings *names, struct arena *arena)
{
    return hostlist_fold(names, SIZE_MAX, arena);
}

const char *local_hostname(struct arena *arena)
{
    char name[HOST_NAME_MAX + 1] = "localhost";
    gethostname(name, sizeof name - 1);
    return arena_strndup(arena, name, strcspn(name, "."));
}
