#include "ingest/formats.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void input_remark(const struct input *input, enum remark kind, const char *format, ...)
{
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (input->remark)
        input->remark(input->sink->context, kind, text);
}

/* Rounded, so that 1.1 ms is 1100 us and not 1100.0000000000002. */
static double scaled(double value, double factor)
{
    if (factor == 1 || isnan(value))
        return value;
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", value * factor);
    return strtod(digits, NULL);
}

void reading_set_unit(struct reading *reading, const char *unit)
{
    double factor = 1;
    bool is_stored_unit = same(unit, "us") || same(unit, "MB/s");
    reading->measure.unit = is_stored_unit ? unit : unit_normalize(unit, &factor);
    reading->measure.better = better_guess(reading->measure.metric, reading->measure.unit);
    struct values *values = &reading->values;
    *values = (struct values){ scaled(values->median, factor), scaled(values->min, factor),
                               scaled(values->p99, factor), scaled(values->max, factor) };
}

void reading_place(struct reading *reading, const struct strings *nodes, bool as_pair,
                   struct arena *arena)
{
    reading->node = reading->peer = reading->nodes = NULL;
    if (nodes->count == 1 || (nodes->count == 2 && as_pair)) {
        reading->node = nodes->items[0];
        reading->peer = as_pair ? nodes->items[nodes->count - 1] : NULL;
    } else {
        reading->nodes = hostlist_compress(nodes, arena);
    }
}

/* Saves reading the whole of a program or an archive that lies among the results. */
static int refuse_binary(FILE *file, struct pl_error *err)
{
    static const struct {
        const char *magic, *advice;
    } kinds[] = {
        { "BZh", "it is compressed; use bzcat FILE | plumbline import -" },
        { "\x28\xb5\x2f\xfd", "it is compressed; use zstdcat FILE | plumbline import -" },
        { "\xfd"
          "7zXZ",
          "it is compressed; use xzcat FILE | plumbline import -" },
        { "PK\x03\x04", "it is a spreadsheet or an archive; save it as CSV, or unpack it" },
        { "\x7f"
          "ELF",
          "it is a program" },
    };
    char head[264] = "";
    if (fread(head, 1, sizeof head - 1, file) == 0)
        return ferror(file) ? pl_fail_errno(err, "cannot read it") : pl_missing(err, "it is empty");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(head, kinds[i].magic))
            return pl_missing(err, "%s", kinds[i].advice);
    return starts_with(head + 257, "ustar") ? pl_missing(err, "it is a tar archive; unpack it") : 0;
}

static int start_over(FILE *file, struct pl_error *err)
{
    return fseeko(file, 0, SEEK_SET) < 0 ? pl_fail_errno(err, "cannot read it") : 0;
}

int ingest_file(struct input *input, struct pl_error *err)
{
    if (refuse_binary(input->file, err) < 0 || start_over(input->file, err) < 0)
        return -1;
    input->format = NULL;
    input->line = 0;
    input->is_distinctive = true;
    if (ingest_csv(input, err) == 0)
        return 0;
    bool has_odd_header = input->line && !input->format;
    if (!has_odd_header && err->kind != PL_NOT_FOUND)
        return -1;

    /* A job's log may have a line that looks like a header. If it has no results either, what that
     * header lacks is the likelier cause. */
    struct pl_error as_csv = *err;
    if (start_over(input->file, err) == 0 && ingest_benchmarks(input, err) == 0)
        return 0;
    if (has_odd_header && err->kind == PL_NOT_FOUND)
        *err = as_csv;
    return -1;
}
