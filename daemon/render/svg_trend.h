/* svg_trend.h - a trend as a picture that needs no script. report.css gives it its looks. */
#pragma once
#include "base/text.h"
#include "model/trend.h"

/* A labelled moment on the time axis. */
struct chart_flag {
    int64_t time_us;
    const char *label; /* a few characters */
    const char *style; /* a class */
    int weight;
};

struct chart_flags {
    struct chart_flag *items;
    size_t count;
};

/* Adds an <svg> of series that share their measure and step: each one's median and its band from
 * 10% to 90%, the share of samples that failed, and the flags that fall within it. Every flag gets
 * its line. Where they crowd, the weightiest is labelled, with the number of the others. */
void text_add_svg_trend(struct text *text, const struct trend *trend, const char *title,
                        struct chart_flags *flags, int64_t until_us, struct arena *arena);
