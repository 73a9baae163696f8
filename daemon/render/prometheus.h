/* prometheus.h - Prometheus's text format. A family's lines must follow its heading, together. */
#pragma once
#include "base/text.h"

#define PROMETHEUS_MEDIA_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* All but the first two start as zeros. */
struct exposition {
    struct text *text;
    const char *cluster; /* a label of every line, or NULL */
    const char *family, *help;
    bool has_heading;
};

/* Begins a family of gauges, whose name gets the prefix plumbline_. Keeps both pointers. A family
 * without lines is left out. */
void exposition_family(struct exposition *page, const char *name, const char *help);

/* `labels` is names and values in turn, ended by NULL; or NULL. An empty label is left out, and so
 * is the line if the value is NAN. */
void exposition_line(struct exposition *page, const char *const *labels, double value);
#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* A family of one line without labels. */
void exposition_gauge(struct exposition *page, const char *name, const char *help, double value);
