/* metrics: the page that Prometheus scrapes. */
#include "render/metrics.h"
#include "api/api.h"
#include "base/memory.h"
#include "cycle/coverage.h"
#include "query/metrics.h"
#include "render/prometheus.h"
#include <stdlib.h>

/* The page is made at once, so that a failure is an error and not half a scrape. */
struct scrape {
    struct stream stream;
    struct text page;
};

static int next(struct stream *stream, struct store *store, struct text *out, struct pl_error *err)
{
    (void)store, (void)err;
    struct text *page = &((struct scrape *)stream)->page;
    text_append(out, page->data, page->length);
    text_free(page);
    return 0;
}

static void destroy(struct stream *stream)
{
    text_free(&((struct scrape *)stream)->page);
    free(stream);
}

static struct stream *open_stream(struct call *call, struct pl_error *err)
{
    struct metrics metrics;
    struct survey survey = call_survey(call);
    struct coverage coverage;
    if (cycle_coverage(call->store, call->config, call->now_us, &coverage, err) < 0 ||
        query_metrics(&survey, &coverage, &metrics, err) < 0)
        return NULL;
    struct scrape *scrape = xcalloc(1, sizeof *scrape);
    scrape->stream = (struct stream){ PROMETHEUS_MEDIA_TYPE, next, destroy };
    text_add_metrics(&scrape->page, &metrics, call->arena);
    return &scrape->stream;
}

const struct command command_metrics = {
    .name = "metrics",
    .summary = "Print what /metrics serves to Prometheus",
    .flags = COMMAND_GET,
    .open_stream = open_stream,
};
