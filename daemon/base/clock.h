/* clock.h - times and durations, in microseconds.
 *
 * A name that ends in _us is a duration or a Unix time; _mono_us is on the monotonic clock, which
 * every deadline uses. Only the top of a command, request or thread reads the Unix clock, and
 * passes the time down. A time of 0 means "never". */
#pragma once
#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>

#define MILLISECOND_US INT64_C(1000)
#define SECOND_US INT64_C(1000000)
#define MINUTE_US (60 * SECOND_US)
#define HOUR_US (60 * MINUTE_US)
#define DAY_US (24 * HOUR_US)
enum { MINUTES_A_DAY = 24 * 60 };

int64_t clock_unix_us(void);
int64_t clock_mono_us(void);
void clock_sleep(int64_t duration_us);
/* A start in the future means that the clock was set back, which must hold nothing up. */
bool wait_is_over(int64_t since_us, int64_t wait_us, int64_t now_us);

/* A short string returned by value: printf("%s", time_iso(t).text). It lives until the end of the
 * full expression, so keep the struct, never the pointer. */
struct label {
    char text[48];
};

/* "2026-03-03T14:00:00Z". */
struct label time_iso(int64_t unix_us);
/* Likewise with the fraction, if there is one, so that the time reads back exactly. */
struct label time_iso_exact(int64_t unix_us);
/* "2026-03-03 15:00 CET", in the local zone. */
struct label time_local(int64_t unix_us);
/* "250 ms", "45 s", "12 min", "3.5 h", "4 d". */
struct label duration_label(int64_t duration_us);

/* ISO 8601: a date, optionally with a time (after T or a space), a fraction and a zone. Without a
 * zone the time is UTC. */
int time_parse_iso(const char *text, int64_t *unix_us, struct pl_error *err);
/* Whether time_parse counts the text from the present. */
bool time_is_age(const char *text);
/* Whether the text is ISO 8601 without a zone. */
bool time_lacks_zone(const char *text);
/* As a user types it: ISO 8601, what time_local prints, "now", or an age such as "7d". */
int time_parse(const char *text, int64_t now_us, int64_t *unix_us, struct pl_error *err);
/* For a time that is to be stored: refuses one before 1990, or over `ahead_us` after `now_us`. */
int time_check_plausible(int64_t unix_us, int64_t now_us, int64_t ahead_us, struct pl_error *err);
/* "2026-03", or "last" for the one before this, in UTC. Gives its first and last microsecond. */
int month_parse(const char *text, int64_t now_us, int64_t *first_us, int64_t *last_us,
                struct pl_error *err);
/* "500ms", "1s", "5m", "1.5h", "1h30m", "7d", "2w", "1y". */
int duration_parse(const char *text, int64_t *duration_us, struct pl_error *err);
