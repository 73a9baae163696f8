#include "ingest/surroundings.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "ingest/spelling.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DECORATION "#=*-+>[] \t"

enum { MAX_DATE_LINE = 120, MAX_NODES_LINE = 1 << 16 };

/* Whether the word is among those of a list, each of which stands between spaces. */
static bool is_among(const char *word, size_t length, const char *list)
{
    for (list++; *list; list += strcspn(list, " ") + 1)
        if (tolower((unsigned char)*list) == tolower((unsigned char)*word) &&
            strncasecmp(list, word, length) == 0 && list[length] == ' ')
            return true;
    return false;
}

/* --------------------------------------------------------------------------------------- dates */

int64_t local_to_unix(int64_t as_utc_us)
{
    time_t seconds = (time_t)(as_utc_us / SECOND_US);
    struct tm parts;
    gmtime_r(&seconds, &parts);
    parts.tm_isdst = -1;
    return as_utc_us + (mktime(&parts) - seconds) * SECOND_US;
}

/* Those that mean one thing. CST, IST and BST do not, and are taken as this host's zone. */
static bool find_zone(const char *word, size_t length, int64_t *offset_us)
{
    static const struct {
        int hours;
        const char *names;
    } zones[] = {
        { 0, " UTC GMT WET " },  { 1, " CET WEST " }, { 2, " CEST EET SAST " }, { 3, " EEST MSK " },
        { 8, " AWST HKT SGT " }, { 9, " JST KST " },  { 10, " AEST " },         { 11, " AEDT " },
        { 12, " NZST " },        { 13, " NZDT " },    { -4, " EDT " },          { -5, " EST CDT " },
        { -6, " MDT " },         { -7, " MST PDT " }, { -8, " PST " },          { -10, " HST " },
    };
    if (length == 3 && strchr("+-", *word) && strspn(word + 1, DIGITS) == 2) {
        *offset_us = (10 * (word[1] - '0') + word[2] - '0') * (*word == '-' ? -HOUR_US : HOUR_US);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        *offset_us = zones[i].hours * HOUR_US;
        if (is_among(word, length, zones[i].names))
            return true;
    }
    return false;
}

/* date(1) names its zone, before or after the year. */
static bool read_zoned_date(const char *text, struct log_time *time)
{
    char plain[MAX_DATE_LINE + 1];
    size_t kept = 0;
    int64_t offset_us = 0;
    bool has_zone = false, past_clock = false;
    for (size_t length; *text; text += length + strspn(text + length, " \t")) {
        length = strcspn(text, " \t");
        int64_t zone_us;
        if (past_clock && find_zone(text, length, &zone_us)) {
            has_zone = true;
            offset_us = zone_us;
        } else if (!past_clock || length < 3 ||
                   strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != length) {
            kept += (size_t)sprintf(plain + kept, "%s%.*s", kept ? " " : "", (int)length, text);
            past_clock |= memchr(text, ':', length) != NULL;
        }
    }
    int64_t time_us;
    if (!kept || !read_date(plain, DATES_UNKNOWN, &time_us) || time_us < EARLIEST_DATE_US)
        return false;
    const char *clock = strchr(plain, ':');
    has_zone |= parse_number(plain, &(double){ 0 }) || (clock && strpbrk(clock, "Z+-"));
    int64_t unix_us = has_zone ? time_us - offset_us : local_to_unix(time_us);
    *time = (struct log_time){ unix_us, !has_zone && unix_us != time_us };
    return true;
}

/* Most lines are rows of numbers, and trying every spelling on them would take most of the time.
 * A bare number could be anything, but ten digits after "Start time:" are seconds since 1970. */
static bool may_be_date(const char *text, bool is_labelled)
{
    size_t digits = strspn(text, DIGITS), number = strspn(text, DIGITS ".");
    if (!text[number] && digits > 4)
        return is_labelled && digits == 10 && *text == '1';
    if (digits)
        return digits <= 4 && text[digits] &&
               (strchr("-/", text[digits]) || isalpha((unsigned char)text[digits + 1]) ||
                memchr(text + digits + 1, '.', number - MIN(number, digits + 1)));
    return is_among(
        text, strnlen(text, 3),
        " mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec ");
}

bool read_date_line(const char *line, struct log_time *time)
{
    /* No other label will do: a build, a licence and a kernel have dates too. */
    static const char labels[] =
        " date time timestamp start started starting begin began end ended "
        "finished current job run test benchmark at on is of ";
    char text[MAX_DATE_LINE];
    size_t length = strlen(line);
    while (length && strchr(DECORATION, line[length - 1]))
        length--;
    if (length >= sizeof text)
        return false;
    snprintf(text, sizeof text, "%.*s", (int)length, line);
    bool is_labelled = false;
    for (const char *at = text;; at += length) {
        at += strspn(at, DECORATION ":_");
        length = strcspn(at, DECORATION ":_");
        bool is_label = is_among(at, length, labels);
        if (!is_label && may_be_date(at, is_labelled) && read_zoned_date(at, time))
            return true;
        bool is_job_id = is_labelled && length && strspn(at, DIGITS ".") == length;
        if (!is_label && !is_job_id)
            return false;
        is_labelled = true;
    }
}

/* --------------------------------------------------------------------------------------- nodes */

bool looks_like_host(const char *word, size_t length)
{
    bool has_digit = false;
    for (size_t i = 0; i < length; i++) {
        if (!isalnum((unsigned char)word[i]) && word[i] != '-' && word[i] != '.')
            return false;
        has_digit |= isdigit((unsigned char)word[i]) != 0;
    }
    return has_digit && isalpha((unsigned char)*word) && length <= HOSTLIST_MAX_NAME;
}

static bool read_hosts(const char *list, struct arena *arena, struct strings *nodes)
{
    struct pl_error ignored;
    struct strings words;
    if (hostlist_expand(list, arena, &words, &ignored) < 0)
        return false;
    *nodes = (struct strings){ 0 };
    for (size_t i = 0; i < words.count; i++) {
        if (looks_like_host(words.items[i], strlen(words.items[i])))
            strings_add(nodes, arena, words.items[i]);
        else if (!is_among(words.items[i], strlen(words.items[i]), " and to -> <-> "))
            return false;
    }
    return nodes->count > 0;
}

bool read_nodes_line(const char *line, struct arena *arena, struct strings *nodes)
{
    static const char keys[] = " node nodes nodelist host hosts hostname hostlist pair between "
                               "slurm_job_nodelist slurm_nodelist ",
                      others[] = " error warning failed exclude excluded excluding down drained "
                                 "skipping bad not no submit login ";
    if (strlen(line) > MAX_NODES_LINE)
        return false;
    for (size_t length; *line; line += length) {
        line += strspn(line, "#=: \t");
        length = strcspn(line, "#=: \t");
        if (is_among(line, length, others))
            return false;
        const char *rest = line + length + strspn(line + length, "=: \t");
        if (is_among(line, length, keys) &&
            (looks_like_host(rest, strcspn(rest, ", \t")) || strchr(rest, '[')))
            return read_hosts(rest, arena, nodes);
    }
    return false;
}

/* -------------------------------------------------------------------------------------- labels */

/* "2026-03-01T02:00:00Z ", or with a space for the T, or in brackets. */
static char *strip_time(char *line, struct log_time *time)
{
    char *date = line + (*line == '['), text[48];
    if (strspn(date, DIGITS "-") != strlen("2026-03-01") || date[4] != '-' || !date[10])
        return line;
    size_t length = 11 + strspn(date + 11, DIGITS ":.+-Z");
    char *rest = date + length + (date[length] == ']');
    /* A perflog's row also starts with its time. */
    if (length < 16 || length >= sizeof text || !isspace((unsigned char)*rest) ||
        strchr("|,", rest[strspn(rest, " \t")]))
        return line;
    snprintf(text, sizeof text, "%.*s", (int)length, date);
    struct log_time whole;
    return !read_date_line(line, &whole) && read_zoned_date(text, time) ? trim(rest) : line;
}

static char *strip_host(char *line, const char **host)
{
    size_t length = strcspn(line, ": \t");
    if (line[length] != ':' || (line[length + 1] && line[length + 1] != ' ') ||
        !looks_like_host(line, length))
        return line;
    line[length] = '\0';
    *host = line;
    return trim(line + length + 1);
}

/* "12: " from srun --label, "[1,12]<stdout>:" from Open MPI, "[12] " from Hydra. */
static char *strip_rank(char *line)
{
    size_t digits = strspn(line, DIGITS);
    if (digits && line[digits] == ':' && isspace((unsigned char)line[digits + 1]))
        return line + digits + 1;
    if (*line != '[')
        return line;
    char *close = line + 1 + strspn(line + 1, DIGITS ",");
    if (close == line + 1 || *close != ']')
        return line;
    return close + 1 + (starts_with(close + 1, "<stdout>:") ? strlen("<stdout>:") : 0);
}

char *strip_labels(char *line, struct line_labels *labels)
{
    *labels = (struct line_labels){ 0 };
    return trim(strip_rank(strip_host(strip_time(line, &labels->time), &labels->host)));
}
