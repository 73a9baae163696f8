#include "store/packing.h"
#include "base/memory.h"
#include <endian.h>
#include <math.h>
#include <string.h>

#define LARGEST_EXACT_POWER_OF_TEN 1e22
enum { NUMBER_BITS = 62 };

struct packed pack(const int64_t *numbers, size_t count, uint8_t *room)
{
    int64_t least = numbers[0], most = numbers[0];
    for (size_t i = 1; i < count; i++) {
        least = MIN(least, numbers[i]);
        most = MAX(most, numbers[i]);
    }
    struct packed column = { .base = least, .bits = room };
    if (least == most)
        return column;
    size_t needed = 64 - (size_t)__builtin_clzll((uint64_t)(most - least));
    column.size = (needed * count + 7) / 8;
    column.width = (unsigned)(column.size * 8 / count);

    uint64_t word = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t number = (uint64_t)(numbers[i] - least);
        word |= number << filled;
        if (filled + column.width >= 64) {
            memcpy(room, &(uint64_t){ htole64(word) }, sizeof word);
            room += sizeof word;
            word = filled ? number >> (64 - filled) : 0;
        }
        filled = (filled + column.width) % 64;
    }
    memcpy(room, &(uint64_t){ htole64(word) }, (size_t)(column.bits + column.size - room));
    return column;
}

int64_t packed_at(const struct packed *column, size_t index)
{
    if (column->width == 0)
        return column->base;
    size_t byte = index * column->width / 8, shift = index * column->width % 8;
    uint64_t word = 0;
    if (byte + sizeof word <= column->size)
        memcpy(&word, column->bits + byte, sizeof word);
    else
        memcpy(&word, column->bits + byte, column->size - byte);
    word = le64toh(word) >> shift;
    if (shift + column->width > 64)
        word |= (uint64_t)column->bits[byte + sizeof word] << (64 - shift);
    return (int64_t)((uint64_t)column->base + (word & UINT64_MAX >> (64 - column->width)));
}

static bool is_whole_by(double value, double divisor, int64_t *number)
{
    double scaled = value * divisor;
    if (!(fabs(scaled) < 0x1p62))
        return false;
    *number = llrint(scaled);
    return (double)*number / divisor == value;
}

/* Returns the index of the first value that the divisor does not suit, or `count`. */
static size_t scale_by(double divisor, const double *values, size_t count, int64_t *numbers)
{
    int64_t number = 0;
    size_t leading_nans = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            leading_nans += leading_nans == i;
        else if (!is_whole_by(values[i], divisor, &number))
            return i;
        numbers[i] = number;
    }
    for (size_t i = 0; leading_nans < count && i < leading_nans; i++)
        numbers[i] = numbers[leading_nans];
    return count;
}

static double scale_by_ten(const double *values, size_t count, int64_t *numbers)
{
    double divisor = 1;
    for (size_t odd; (odd = scale_by(divisor, values, count, numbers)) < count;) {
        do {
            if (divisor == LARGEST_EXACT_POWER_OF_TEN)
                return 0;
            divisor *= 10;
        } while (!is_whole_by(values[odd], divisor, &numbers[odd]));
    }
    return divisor;
}

static double scale_by_two(const double *values, size_t count, int64_t *numbers)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    int exponent;
    frexp(largest, &exponent);
    if (isinf(largest) ||
        scale_by(ldexp(1, NUMBER_BITS - exponent), values, count, numbers) < count)
        return 0;

    uint64_t used = 0;
    for (size_t i = 0; i < count; i++)
        used |= (uint64_t)numbers[i];
    double divisor = ldexp(1, NUMBER_BITS - exponent - __builtin_ctzll(used));
    return scale_by(divisor, values, count, numbers) == count ? divisor : 0;
}

double scale_to_whole(const double *values, size_t count, int64_t *numbers)
{
    double divisor = scale_by_ten(values, count, numbers);
    return divisor != 0 ? divisor : scale_by_two(values, count, numbers);
}
