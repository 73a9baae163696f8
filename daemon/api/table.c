#include "api/api.h"

/* In the order of --help: looking, measuring, acting, history, upkeep, and the dashboard's own. */
/* clang-format off */
#define EACH_COMMAND(X) \
    X(status) X(incidents) X(why) X(nodes) X(node) X(fabric) X(jobs) \
    X(run) X(verify) X(requests) X(doctor) \
    X(ack) X(accept) X(silence) X(silences) X(pause) X(resume) \
    X(mark) X(mark_delete) X(changes) X(trend) X(compare) X(report) \
    X(import) X(export) X(rejudge) X(analyze) \
    X(config) X(backup) X(upgrade) X(token) X(notify_test) X(nodes_rename) X(nodes_retire) \
    X(metrics) \
    X(measures) X(map) X(matrix) X(curves) X(distribution) X(switches) X(crossed)
/* clang-format on */

#define DECLARE(name) extern const struct command command_##name;
EACH_COMMAND(DECLARE)

#define LIST(name) &command_##name,
const struct command *const api_commands[] = { EACH_COMMAND(LIST) NULL };
