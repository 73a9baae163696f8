/* timed_series.h - one series of values from a user's file, oldest first. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct series_row {
    const char *time; /* as written */
    int64_t time_us;
    size_t index; /* among the file's rows, from 0 */
};

struct timed_series {
    struct series_row *rows;
    double *values; /* NAN for a gap */
    size_t count, gaps;
    const char *unread_time; /* why the rows were left in the file's order; or NULL */
};
