#include "ingest/name_pattern.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "ingest/spelling.h"
#include "ingest/surroundings.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATTERN_BYTES = 255 };

enum placeholder { NODE, PEER, NODES, DATE, TIME, CHECK, STACK, VARIANT, RANKS, FIELD_COUNT };
static const char *const field_names[FIELD_COUNT] = {
    "{node}", "{peer}", "{nodes}", "{date}", "{time}", "{check}", "{stack}", "{variant}", "{ranks}",
};

struct piece {
    const char *start;
    size_t length;
};

/* What nodes' names must be like. The first that lets the pattern fit decides, so that
 * "{node}-{peer}" cuts r1-gpu-1-r1-gpu-2 in the middle. */
enum naming { NAMES_ALIKE, NAMES_END_IN_DIGITS, NAMES_ANY };

struct matcher {
    const char *pattern, *path;
    size_t path_length;
    enum naming naming;
    bool *failed; /* by place in the pattern and in the path, so that nothing is tried twice */
    struct piece pieces[FIELD_COUNT];
};

static int field_at(const char *pattern)
{
    for (int i = 0; i < FIELD_COUNT; i++)
        if (starts_with(pattern, field_names[i]))
            return i;
    return -1;
}

int name_pattern_check(const char *pattern, struct pl_error *err)
{
    if (strlen(pattern) > MAX_PATTERN_BYTES)
        return pl_refuse(err, "it is longer than %d bytes", MAX_PATTERN_BYTES);
    bool has[FIELD_COUNT] = { false };
    for (const char *at = pattern; (at = strchr(at, '{')); at++) {
        int field = field_at(at);
        if (field < 0)
            return pl_refuse(err,
                             "%.*s is none of {node}, {peer}, {nodes}, {date}, {time}, {check}, "
                             "{stack}, {variant} and {ranks}",
                             (int)strcspn(at, "}") + 1, at);
        if (has[field])
            return pl_refuse(err, "it has %s twice; put * for one of them", field_names[field]);
        has[field] = true;
    }
    if (!strchr(pattern, '{'))
        return pl_refuse(err, "it has no field, such as {node} or {date}");
    if (has[PEER] && !has[NODE])
        return pl_refuse(err, "it has {peer} but no {node}");
    return has[NODE] && has[NODES] ? pl_refuse(err, "it has both {node} and {nodes}") : 0;
}

/* -------------------------------------------------------------------------------- dates in names
 */

/* Reads up to three numbers, of which the first has `width` digits and the others two, with the
 * same mark or none between them. Returns how many, and sets the length that they take. */
static int read_numbers(const char *text, size_t width, const char *marks, int numbers[3],
                        size_t *length)
{
    int count = 0;
    char mark = '\0';
    *length = 0;
    for (size_t at = 0; count < 3 && strspn(text + at, DIGITS) >= width; width = 2) {
        for (numbers[count] = 0; width--; at++)
            numbers[count] = 10 * numbers[count] + text[at] - '0';
        *length = at;
        if (++count == 1 && text[at] && strchr(marks, text[at]))
            mark = text[at];
        if (mark && text[at++] != mark)
            break;
    }
    return count;
}

/* "02:00", "02-00-05" or "020005". Returns its length, or 0. */
static size_t read_clock(const char *text, int64_t *since_midnight_us)
{
    int parts[3] = { 0 };
    size_t length;
    if (read_numbers(text, 2, ":-_.", parts, &length) < 2 || isdigit((unsigned char)text[length]) ||
        parts[0] > 23 || parts[1] > 59 || parts[2] > 59)
        return 0;
    *since_midnight_us = parts[0] * HOUR_US + parts[1] * MINUTE_US + parts[2] * SECOND_US;
    return length;
}

/* "2026-03-01", "2026/03/01" or "20260301". Returns its length, or 0. */
static size_t read_day(const char *text, int64_t *as_utc_us)
{
    int parts[3];
    size_t length;
    char iso[40];
    if (read_numbers(text, 4, "-_./", parts, &length) < 3 || parts[0] < 1990 || parts[0] > 2099)
        return 0;
    snprintf(iso, sizeof iso, "%04d-%02d-%02d", parts[0], parts[1], parts[2]);
    return read_date(iso, DATES_UNKNOWN, as_utc_us) ? length : 0;
}

/* A day with or without a time of day, or seconds since 1970. */
static bool read_moment(struct piece piece, int64_t *time_us)
{
    const char *text = piece.start;
    int64_t day_us = 0, clock_us = 0;
    size_t length = read_day(text, &day_us);
    if (piece.length == 10 && strspn(text, DIGITS) == 10 && *text == '1') {
        *time_us = strtoll(text, NULL, 10) * SECOND_US;
        return true;
    }
    if (length && length < piece.length) {
        length += strchr("T_-. ", text[length]) != NULL;
        size_t clock = read_clock(text + length, &clock_us);
        length = clock ? length + clock : 0;
    }
    if (length != piece.length || isdigit((unsigned char)text[length]))
        return false;
    *time_us = text[length] == 'Z' ? day_us + clock_us : local_to_unix(day_us + clock_us);
    return true;
}

/* ------------------------------------------------------------------------------------ patterns */

static bool is_node_name(struct piece piece, bool is_strict)
{
    const char *end = piece.start + piece.length;
    if (isalnum((unsigned char)*end) || !isalnum((unsigned char)*piece.start) ||
        !isalnum((unsigned char)end[-1]))
        return false;
    if (is_strict)
        return looks_like_host(piece.start, piece.length) && isdigit((unsigned char)end[-1]);
    return strcspn(piece.start, "[], \t") >= piece.length;
}

static bool differ_only_in_digits(struct piece a, struct piece b)
{
    for (size_t i = 0, k = 0;; i++, k++) {
        i += strspn(a.start + i, DIGITS);
        k += strspn(b.start + k, DIGITS);
        if (i >= a.length || k >= b.length || a.start[i] != b.start[k])
            return i >= a.length && k >= b.length;
    }
}

static bool fits(const struct matcher *matcher, enum placeholder field, struct piece piece)
{
    int64_t time_us;
    if (field == DATE)
        return read_moment(piece, &time_us);
    if (field == TIME)
        return read_clock(piece.start, &time_us) == piece.length || read_moment(piece, &time_us);
    if (field == RANKS)
        return strspn(piece.start, DIGITS) == piece.length && piece.length < 9;
    if (memchr(piece.start, '/', piece.length))
        return false;
    char last = piece.start[piece.length - 1], next = piece.start[piece.length];
    bool is_strict = matcher->naming != NAMES_ANY;
    if (field == NODES)
        return !isalnum((unsigned char)next) && next != '[' && next != ',' &&
               (memchr(piece.start, '[', piece.length)
                    ? last == ']'
                    : !is_strict || isdigit((unsigned char)last));
    if (field == PEER && matcher->naming == NAMES_ALIKE &&
        (!matcher->pieces[NODE].start || !differ_only_in_digits(matcher->pieces[NODE], piece)))
        return false;
    return field > NODES || is_node_name(piece, is_strict);
}

/* Each field takes as little as it can, but a date as much. */
static bool match_from(struct matcher *matcher, size_t in_pattern,
                       size_t in_path) /* NOLINT(misc-no-recursion) */
{
    const char *pattern = matcher->pattern + in_pattern, *path = matcher->path + in_path;
    bool *failed = &matcher->failed[in_pattern * (matcher->path_length + 1) + in_path];
    if (!*pattern || *failed)
        return !*pattern && (!*path || same(path, ".gz"));
    *failed = true;
    bool may_skip = *path && *path != '/';
    if (*pattern == '*')
        return match_from(matcher, in_pattern + 1, in_path) ||
               (may_skip && match_from(matcher, in_pattern, in_path + 1));
    int field = field_at(pattern);
    if (field < 0)
        return (*pattern == '?' ? may_skip : *pattern == *path) &&
               match_from(matcher, in_pattern + 1, in_path + 1);
    size_t most = MIN(matcher->path_length - in_path, HOSTLIST_MAX_NAME);
    for (size_t i = 1; i <= most; i++) {
        struct piece piece = { path, field == DATE ? most + 1 - i : i };
        matcher->pieces[field] = piece;
        if (fits(matcher, (enum placeholder)field, piece) &&
            match_from(matcher, in_pattern + strlen(field_names[field]), in_path + piece.length))
            return true;
    }
    return false;
}

static bool match_tail(struct matcher *matcher)
{
    matcher->failed = xcalloc(strlen(matcher->pattern) + 1, matcher->path_length + 1);
    bool matches = false;
    for (size_t start = matcher->path_length; !matches && start-- > 0;)
        matches = (start == 0 || matcher->path[start - 1] == '/') && match_from(matcher, 0, start);
    free(matcher->failed);
    return matches;
}

static const char *copy_of(struct piece piece, struct arena *arena)
{
    return piece.start ? arena_strndup(arena, piece.start, piece.length) : NULL;
}

static int64_t time_of(const struct piece *pieces, struct arena *arena)
{
    int64_t time_us = 0;
    struct piece date = pieces[DATE], time = pieces[TIME];
    if (date.start && time.start) {
        const char *both = arena_printf(arena, "%sT%s", copy_of(date, arena), copy_of(time, arena));
        if (read_moment((struct piece){ both, strlen(both) }, &time_us))
            return time_us;
    }
    if (date.start || time.start)
        read_moment(date.start ? date : time, &time_us);
    return time_us;
}

bool name_pattern_match(const char *pattern, const char *path, struct arena *arena,
                        struct path_fields *fields)
{
    struct matcher matcher = { pattern + (starts_with(pattern, "./") ? 2 : 0), path, strlen(path),
                               .naming = NAMES_ALIKE };
    *fields = (struct path_fields){ 0 };
    while (!match_tail(&matcher))
        if (matcher.naming++ == NAMES_ANY)
            return false;
    const struct piece *pieces = matcher.pieces;
    *fields = (struct path_fields){
        .check = copy_of(pieces[CHECK], arena),
        .stack = copy_of(pieces[STACK], arena),
        .variant = copy_of(pieces[VARIANT], arena),
        .ranks = pieces[RANKS].start ? (int)strtol(pieces[RANKS].start, NULL, 10) : 0,
        .time_us = time_of(pieces, arena),
    };
    for (enum placeholder field = NODE; field <= PEER && pieces[field].start; field++)
        strings_add(&fields->nodes, arena, copy_of(pieces[field], arena));
    struct pl_error ignored;
    return !pieces[NODES].start ||
           hostlist_expand(copy_of(pieces[NODES], arena), arena, &fields->nodes, &ignored) == 0;
}

/* ------------------------------------------------------------------------------------- guesses */

/* The last in the path. Eight digits could be a job's id, unless they are a folder or have a time.
 */
static int64_t guess_time(const char *path)
{
    int64_t time_us = 0, day_us;
    for (const char *at = path; *at; at++) {
        size_t day = at == path || !isdigit((unsigned char)at[-1]) ? read_day(at, &day_us) : 0;
        if (!day)
            continue;
        bool is_plain = day > 8 || (at[day] == '/' && (at == path || at[-1] == '/'));
        size_t length = strnlen(at, strlen("2026-03-01T02:00:00"));
        while (length >= day + !is_plain && !read_moment((struct piece){ at, length }, &time_us))
            length--;
    }
    return time_us;
}

/* "cn01" and "cn02", but neither "v1" and "v2" nor "np16" and "np32". */
static bool are_neighbours(const char *a, const char *b)
{
    static const char *const counts[] = { "np",   "ppn",   "run",   "job", "rep",
                                          "size", "ranks", "nodes", "test" };
    size_t stem = strcspn(a, DIGITS), digits = strspn(a + stem, DIGITS);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (stem == strlen(counts[i]) && starts_with(a, counts[i]))
            return false;
    return stem >= 2 && digits >= 2 && !a[stem + digits] && strlen(a) == strlen(b) &&
           strncmp(a, b, stem) == 0 && strspn(b + stem, DIGITS) == digits;
}

static bool is_host(const char *word)
{
    return looks_like_host(word, strlen(word));
}

static struct strings guess_pair(const char *name, const char *separators, struct arena *arena)
{
    struct strings words = strings_split(name, separators, arena), pair = { 0 };
    const char **word = words.items;
    for (size_t i = 0; i + 1 < words.count; i++) {
        size_t other = i + 1 + (i + 2 < words.count && same(word[i + 1], "to"));
        if (!is_host(word[i]) || !is_host(word[other]) ||
            (other == i + 1 && !are_neighbours(word[i], word[other])))
            continue;
        strings_add(&pair, arena, word[i]);
        strings_add(&pair, arena, word[other]);
    }
    return pair.count == 2 ? pair : (struct strings){ 0 };
}

struct path_fields path_fields_guess(const char *path, struct arena *arena)
{
    struct path_fields fields = { .time_us = guess_time(path) };
    struct strings parts = strings_split(path, "/", arena);
    for (size_t i = parts.count; i-- > 0 && i + 2 >= parts.count && !fields.nodes.count;) {
        fields.nodes = guess_pair(parts.items[i], "_.,+", arena);
        if (!fields.nodes.count)
            fields.nodes = guess_pair(parts.items[i], "_.,+-", arena);
    }
    return fields;
}
