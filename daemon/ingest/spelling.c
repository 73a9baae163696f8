#include "ingest/spelling.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_NUMBER_LENGTH = 64 };

/* For strptime. %Y would also take the "14" of 14/03/26, so a year must be a likely one. */
static const struct {
    const char *format;
    enum date_order order;
} date_formats[] = {
    { "%Y-%m-%d", DATES_UNKNOWN },      { "%Y/%m/%d", DATES_UNKNOWN },
    { "%Y.%m.%d", DATES_UNKNOWN },      { "%d.%m.%Y", DATES_UNKNOWN },
    { "%d.%m.%y", DATES_UNKNOWN },      { "%d %b %Y", DATES_UNKNOWN },
    { "%d-%b-%Y", DATES_UNKNOWN },      { "%d-%b-%y", DATES_UNKNOWN },
    { "%b %d, %Y", DATES_UNKNOWN },     { "%b %d %Y", DATES_UNKNOWN },
    { "%a, %d %b %Y", DATES_UNKNOWN },  { "%a %d %b %Y", DATES_UNKNOWN },
    { "%a, %b %d, %Y", DATES_UNKNOWN }, { "%d/%m/%Y", DATES_DAY_FIRST },
    { "%m/%d/%Y", DATES_MONTH_FIRST },  { "%d-%m-%Y", DATES_DAY_FIRST },
    { "%m-%d-%Y", DATES_MONTH_FIRST },  { "%d/%m/%y", DATES_DAY_FIRST },
    { "%m/%d/%y", DATES_MONTH_FIRST },
};

/* Each holds the date and the time of day, and no more. */
static const char *const whole_formats[] = {
    "%a %b %d %H:%M:%S %Y",     "%a %b %d %I:%M:%S %p %Y",  "%a %d %b %H:%M:%S %Y",
    "%a %b %d %H:%M:%S UTC %Y", "%a %b %d %H:%M:%S GMT %Y",
};

static const char *const clock_formats[] = { "%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M" };

/* Respells the parts and what follows them, a fraction or a zone, as ISO 8601, which checks them.
 */
static bool finish_date(const struct tm *parts, const char *rest, int64_t *unix_us)
{
    char iso[96];
    struct pl_error unused;
    int length = snprintf(iso, sizeof iso, "%04d-%02d-%02dT%02d:%02d:%02d%s", parts->tm_year + 1900,
                          parts->tm_mon + 1, parts->tm_mday, parts->tm_hour, parts->tm_min,
                          parts->tm_sec, rest);
    return parts->tm_year >= 0 && length < (int)sizeof iso &&
           time_parse_iso(iso, unix_us, &unused) == 0;
}

static bool read_formatted(const char *text, const char *format, int64_t *unix_us)
{
    struct tm date = { 0 };
    const char *rest = strptime(text, format, &date);
    if (!rest || !strchr("T, ", *rest))
        return false;
    rest += strspn(rest, "T, ");
    if (!*rest)
        return finish_date(&date, "", unix_us);
    for (size_t i = 0; i < COUNT_OF(clock_formats); i++) {
        struct tm parts = date;
        const char *end = strptime(rest, clock_formats[i], &parts);
        if (end)
            return finish_date(&parts, end, unix_us);
    }
    return false;
}

/* What the last digit of 1.74194E+12 counts; 1 for a number without an exponent. */
static double last_place(const char *number)
{
    const char *exponent = strpbrk(number, "eE"), *point = strchr(number, '.');
    if (!exponent)
        return 1;
    return pow(10, strtod(exponent + 1, NULL) - (point ? (double)(exponent - point - 1) : 0));
}

/* The unit shows in the size: 1e11 seconds would be in the year 5138, and as many ms in 1973. */
static bool read_unix_time(const char *text, int64_t *unix_us)
{
    double count, unit_us = 1e6;
    if (!parse_number(text, &count) || fabs(count) >= 1e19)
        return false;
    while (fabs(count) * unit_us >= 1e17)
        unit_us /= 1000;
    *unix_us = llround(count * unit_us);
    return last_place(text) * unit_us < 2 * SECOND_US;
}

bool read_date(const char *text, enum date_order order, int64_t *unix_us)
{
    struct pl_error unused;
    if (time_parse_iso(text, unix_us, &unused) == 0 || read_unix_time(text, unix_us))
        return true;
    for (size_t i = 0; i < COUNT_OF(date_formats); i++)
        if ((date_formats[i].order == DATES_UNKNOWN || date_formats[i].order == order) &&
            read_formatted(text, date_formats[i].format, unix_us))
            return true;
    for (size_t i = 0; i < COUNT_OF(whole_formats); i++) {
        struct tm parts = { 0 };
        const char *rest = strptime(text, whole_formats[i], &parts);
        if (rest && finish_date(&parts, rest, unix_us))
            return true;
    }
    return false;
}

/* The length of what sets off thousands at the start of the text, or 0. */
static size_t grouping_length(const char *text, char decimal_mark)
{
    const char *const marks[] = { decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f" };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (starts_with(text, marks[i]) && strspn(text + strlen(marks[i]), DIGITS) == 3)
            return strlen(marks[i]);
    return 0;
}

bool read_number(const char *text, char decimal_mark, double *value)
{
    if (decimal_mark == '.' && parse_number(text, value))
        return true;
    if (strlen(text) >= MAX_NUMBER_LENGTH)
        return false;

    char plain[MAX_NUMBER_LENGTH];
    size_t sign = strspn(text, "+-"), digits = strspn(text + sign, DIGITS), length = sign + digits;
    memcpy(plain, text, length);
    bool may_group = digits >= 1 && digits <= 3 && text[sign] != '0';
    text += length;
    for (size_t mark; may_group && (mark = grouping_length(text, decimal_mark)); length += 3) {
        memcpy(plain + length, text + mark, 3);
        text += mark + 3;
    }
    if (decimal_mark != '.' && strchr(text, '.'))
        return false;
    memcpy(plain + length, text, strlen(text) + 1);
    if (plain[length] == decimal_mark)
        plain[length] = '.';
    return parse_number(plain, value);
}
