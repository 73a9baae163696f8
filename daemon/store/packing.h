/* packing.h - a column of numbers in as few bits as their range needs, in a form that plain SQL
 * can read too: see the view packed_samples. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each number is `base` plus the next `width` bits, lowest first. The width is not stored: it is
 * size * 8 / count. */
struct packed {
    int64_t base;
    const uint8_t *bits;
    size_t size;
    unsigned width;
};

/* The numbers lie within 2^62 of zero. `room` has 8 bytes for each, and the result points to it. */
struct packed pack(const int64_t *numbers, size_t count, uint8_t *room);

int64_t packed_at(const struct packed *column, size_t index);

/* Finds whole numbers that give the values exactly when divided by the result: a power of ten if
 * they were written with few digits, or else of two. Returns 0 if they lie too far apart for that.
 * A NAN gets the number of another value. */
double scale_to_whole(const double *values, size_t count, int64_t *numbers);
