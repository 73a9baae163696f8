#include "base/clock.h"
#include "base/memory.h"
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define YEAR_US (365 * DAY_US)
#define START_OF_1990_US (631152000 * SECOND_US)

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_US + now.tv_nsec / 1000;
}

int64_t clock_unix_us(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_mono_us(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void clock_sleep(int64_t duration_us)
{
    struct timespec left = { duration_us / SECOND_US, duration_us % SECOND_US * 1000 };
    while (duration_us > 0 && nanosleep(&left, &left) < 0 && errno == EINTR)
        continue;
}

static int fraction_us(int64_t unix_us)
{
    return (int)((unix_us % SECOND_US + SECOND_US) % SECOND_US);
}

static time_t whole_seconds(int64_t unix_us)
{
    return (unix_us - fraction_us(unix_us)) / SECOND_US;
}

/* Without strftime, which took a tenth of the time of a long answer. */
bool wait_is_over(int64_t since_us, int64_t wait_us, int64_t now_us)
{
    return now_us - since_us >= wait_us || now_us < since_us;
}

struct label time_iso(int64_t unix_us)
{
    struct label label = { "" };
    struct tm parts;
    if (!gmtime_r(&(time_t){ whole_seconds(unix_us) }, &parts))
        return label;
    int year = parts.tm_year + 1900;
    if (year < 0 || year > 9999) {
        strftime(label.text, sizeof label.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
        return label;
    }
    const int fields[] = { year / 100,    year % 100,   parts.tm_mon + 1, parts.tm_mday,
                           parts.tm_hour, parts.tm_min, parts.tm_sec };
    char *end = label.text;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        *end++ = (char)('0' + fields[i] / 10);
        *end++ = (char)('0' + fields[i] % 10);
        if (i > 0)
            *end++ = "--T::Z"[i - 1];
    }
    return label;
}

struct label time_iso_exact(int64_t unix_us)
{
    struct label label = time_iso(unix_us);
    char *zone = strchr(label.text, 'Z');
    if (zone && fraction_us(unix_us))
        snprintf(zone, sizeof ".000000Z", ".%06uZ", (unsigned)fraction_us(unix_us) % 1000000);
    return label;
}

struct label time_local(int64_t unix_us)
{
    struct label label = { "" };
    struct tm parts;
    if (localtime_r(&(time_t){ whole_seconds(unix_us) }, &parts))
        strftime(label.text, sizeof label.text, "%4Y-%m-%d %H:%M %Z", &parts);
    return label;
}

struct label duration_label(int64_t duration_us)
{
    static const struct {
        const char *name;
        int64_t size_us, below_us;
    } units[] = {
        { "ms", MILLISECOND_US, SECOND_US }, { "s", SECOND_US, 2 * MINUTE_US },
        { "min", MINUTE_US, 2 * HOUR_US },   { "h", HOUR_US, 2 * DAY_US },
        { "d", DAY_US, INT64_MAX },
    };
    size_t i = duration_us == 0;
    while (i + 1 < COUNT_OF(units) && fabs((double)duration_us) >= (double)units[i].below_us)
        i++;
    double count = (double)duration_us / (double)units[i].size_us;
    struct label label;
    snprintf(label.text, sizeof label.text, fabs(count) < 10 ? "%.2g %s" : "%.0f %s",
             fabs(count) < 10 ? round(count * 10) / 10 : count, units[i].name);
    return label;
}

/* Each take_ function moves the cursor past what it reads, and says whether that was there. */
static bool take_char(const char **cursor, const char *choices)
{
    if (!**cursor || !strchr(choices, **cursor))
        return false;
    ++*cursor;
    return true;
}

static bool take_digits(const char **cursor, int count, int max, int *value)
{
    for (*value = 0; count--; ++*cursor) {
        if (!isdigit((unsigned char)**cursor))
            return false;
        *value = *value * 10 + (**cursor - '0');
    }
    return *value <= max;
}

static bool take_date(const char **cursor, int64_t *unix_us)
{
    int year, month, day;
    if (!take_digits(cursor, 4, 9999, &year))
        return false;
    bool dashed = take_char(cursor, "-");
    if (!take_digits(cursor, 2, 12, &month) || dashed != take_char(cursor, "-") ||
        !take_digits(cursor, 2, 31, &day))
        return false;
    struct tm date = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
    *unix_us = timegm(&date) * SECOND_US;
    return date.tm_mon == month - 1; /* timegm turns 30 February into a day in March */
}

static bool take_time_of_day(const char **cursor, int64_t *since_midnight_us)
{
    int hour, minute, second = 0;
    if (!take_digits(cursor, 2, 23, &hour))
        return false;
    bool colons = take_char(cursor, ":");
    if (!take_digits(cursor, 2, 59, &minute))
        return false;
    bool has_seconds = colons ? take_char(cursor, ":") : isdigit((unsigned char)**cursor);
    if (has_seconds && !take_digits(cursor, 2, 60, &second))
        return false;
    *since_midnight_us = hour * HOUR_US + minute * MINUTE_US + second * SECOND_US;
    if (has_seconds && take_char(cursor, ".,"))
        for (int64_t place = SECOND_US / 10; isdigit((unsigned char)**cursor); place /= 10)
            *since_midnight_us += (*(*cursor)++ - '0') * place;
    return true;
}

/* The zone is optional, and must end the text. */
static bool take_zone(const char **cursor, int64_t *offset_us)
{
    take_char(cursor, " ");
    if (strncasecmp(*cursor, "UTC", 3) == 0 || strncasecmp(*cursor, "GMT", 3) == 0)
        *cursor += 3;
    if (take_char(cursor, "Zz") || !**cursor)
        return !**cursor;

    int sign = **cursor == '-' ? -1 : 1, hours, minutes = 0;
    if (!take_char(cursor, "+-") || !take_digits(cursor, 2, 23, &hours))
        return false;
    if ((take_char(cursor, ":") || **cursor) && !take_digits(cursor, 2, 59, &minutes))
        return false;
    *offset_us = sign * (hours * HOUR_US + minutes * MINUTE_US);
    return !**cursor;
}

int time_parse_iso(const char *text, int64_t *unix_us, struct pl_error *err)
{
    const char *cursor = text;
    int64_t date_us, time_us = 0, offset_us = 0;
    bool valid = take_date(&cursor, &date_us);
    if (valid && *cursor)
        valid = take_char(&cursor, "Tt ") && take_time_of_day(&cursor, &time_us) &&
                take_zone(&cursor, &offset_us);
    if (!valid)
        return pl_refuse(err, "\"%.60s\" is not a time such as 2026-03-03T14:00:00Z", text);
    *unix_us = date_us + time_us - offset_us;
    return 0;
}

bool time_is_age(const char *text)
{
    int64_t age_us;
    struct pl_error unused;
    return strcasecmp(text, "now") == 0 || duration_parse(text, &age_us, &unused) == 0;
}

bool time_lacks_zone(const char *text)
{
    int64_t unused;
    return take_date(&text, &unused) &&
           (!*text || (take_char(&text, "Tt ") && take_time_of_day(&text, &unused) && !*text));
}

/* A zone's name means nothing but on a host that uses it: CST is in Chicago and in Shanghai. It
 * also tells apart the hour that comes twice in autumn. */
static bool parse_local(const char *text, int64_t *unix_us)
{
    int64_t date_us, time_us;
    if (!take_date(&text, &date_us) || !take_char(&text, "Tt ") ||
        !take_time_of_day(&text, &time_us) || !take_char(&text, " "))
        return false;
    time_t seconds = (date_us + time_us) / SECOND_US;
    for (int is_summer = 0; is_summer <= 1; is_summer++) {
        struct tm parts;
        gmtime_r(&seconds, &parts);
        parts.tm_isdst = is_summer;
        *unix_us = mktime(&parts) * SECOND_US + time_us % SECOND_US;
        if (parts.tm_isdst == is_summer && parts.tm_zone && !strcasecmp(parts.tm_zone, text))
            return true;
    }
    return false;
}

int time_parse(const char *text, int64_t now_us, int64_t *unix_us, struct pl_error *err)
{
    int64_t age_us = 0;
    if (strcasecmp(text, "now") == 0 || duration_parse(text, &age_us, err) == 0) {
        *unix_us = now_us - age_us;
        return 0;
    }
    if (time_parse_iso(text, unix_us, err) == 0 || parse_local(text, unix_us))
        return 0;
    return pl_refuse(err, "\"%.60s\" is not a time such as 2026-03-03, 2026-03-03T14:00Z or 7d",
                     text);
}

int time_check_plausible(int64_t unix_us, int64_t now_us, int64_t ahead_us, struct pl_error *err)
{
    if (unix_us < START_OF_1990_US)
        return pl_refuse(err, "%s is too long ago; check its year", time_iso(unix_us).text);
    if (unix_us > now_us + ahead_us)
        return pl_refuse(err, "%s is in the future (a time without a zone is taken as UTC)",
                         time_iso(unix_us).text);
    return 0;
}

/* The size of the unit spelt by `length` letters, or 0. */
static int64_t duration_unit_us(const char *word, size_t length)
{
    static const struct {
        const char *spellings[5];
        int64_t size_us;
    } units[] = {
        { { "ms" }, MILLISECOND_US },
        { { "s", "sec", "secs", "second", "seconds" }, SECOND_US },
        { { "m", "min", "mins", "minute", "minutes" }, MINUTE_US },
        { { "h", "hr", "hrs", "hour", "hours" }, HOUR_US },
        { { "d", "day", "days" }, DAY_US },
        { { "w", "week", "weeks" }, 7 * DAY_US },
        { { "y", "year", "years" }, YEAR_US },
    };
    if (length == 1 && *word == 'M')
        return 0; /* months to some, minutes to others */
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t k = 0; k < COUNT_OF(units[i].spellings) && units[i].spellings[k]; k++)
            if (strlen(units[i].spellings[k]) == length &&
                strncasecmp(units[i].spellings[k], word, length) == 0)
                return units[i].size_us;
    return 0;
}

int duration_parse(const char *text, int64_t *duration_us, struct pl_error *err)
{
    double total_us = 0;
    const char *cursor = text;
    do {
        char *unit;
        double count = strtod(cursor, &unit);
        bool is_decimal = unit > cursor && unit == cursor + strspn(cursor, "0123456789.");
        unit += strspn(unit, " ");
        size_t length = 0;
        while (isalpha((unsigned char)unit[length]))
            length++;
        int64_t unit_us = duration_unit_us(unit, length);
        if (!is_decimal || !unit_us)
            return pl_refuse(err, "\"%.60s\" is not a duration such as 30s, 5m, 4h or 7d", text);
        total_us += count * (double)unit_us;
        cursor = unit + length + strspn(unit + length, " ");
    } while (*cursor);

    if (total_us > 100 * (double)YEAR_US)
        return pl_refuse(err, "\"%.60s\" is longer than 100 years", text);
    *duration_us = llround(total_us);
    return 0;
}

int month_parse(const char *text, int64_t now_us, int64_t *first_us, int64_t *last_us,
                struct pl_error *err)
{
    struct tm month = { 0 };
    if (strcmp(text, "last") == 0) {
        gmtime_r(&(time_t){ now_us / SECOND_US }, &month);
        month.tm_mon--;
    } else {
        const char *end = strptime(text, "%Y-%m", &month);
        if (!end || *end || month.tm_year <= 70)
            return pl_refuse(err, "\"%.60s\" is neither a month such as 2026-03 nor \"last\"",
                             text);
    }
    struct tm first = { .tm_year = month.tm_year, .tm_mon = month.tm_mon, .tm_mday = 1 },
              next = first;
    next.tm_mon++;
    *first_us = timegm(&first) * SECOND_US;
    *last_us = timegm(&next) * SECOND_US - 1;
    return 0;
}
