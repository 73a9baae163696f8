/* export: samples or facts as CSV that `import` reads back. */
#include "query/export.h"
#include "api/api.h"
#include "base/memory.h"
#include <stdlib.h>

struct export_stream {
    struct stream stream;
    struct export *export;
};

static int next(struct stream *stream, struct store *store, struct text *out, struct pl_error *err)
{
    return export_next(((struct export_stream *)stream)->export, store, out, err);
}

static void destroy(struct stream *stream)
{
    export_destroy(((struct export_stream *)stream)->export);
    free(stream);
}

static struct stream *open_stream(struct call *call, struct pl_error *err)
{
    struct filter filter = arg_filter(call);
    struct export *export =
        export_create(call->store, call->config, &filter, arg_flag(call, "facts"), err);
    if (!export)
        return NULL;
    struct export_stream *opened = xcalloc(1, sizeof *opened);
    *opened = (struct export_stream){ { "text/csv; charset=utf-8", next, destroy }, export };
    return &opened->stream;
}

static const struct param params[] = {
    CHECK_PARAM(PARAM_POSITIONAL),
    { "facts", PARAM_FLAG, 0, NULL, "facts, in place of samples" },
    MEASURE_PARAM(0),
    { 0 },
};

const struct command command_export = {
    .name = "export",
    .summary = "Print samples or facts as CSV that `import` reads back",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .open_stream = open_stream,
};
