/* backup: a copy of the database, taken while the daemon runs. */
#include "store/backup.h"
#include "api/api.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/units.h"
#include "render/json.h"
#include <sys/stat.h>

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    const char *path = arg_text(call, "file");
    const char *database = path_resolve(call->config->state_dir, "plumbline.db", call->arena);
    struct stat status;
    /* A mistyped --state must not replace last night's backup with an empty one. */
    if (stat(database, &status) < 0)
        return pl_fail_errno(err, "cannot back up %s", database);
    identity_use_own_files(true);
    int result = store_backup(call->store, path, err);
    if (result == 0 && stat(path, &status) < 0)
        result = pl_fail_errno(err, "cannot find %s again", path);
    identity_use_own_files(false);
    if (result < 0)
        return -1;
    if (call->terminal) {
        terminal_print(call->terminal, TONE_PLAIN, "Backed up to %s (%s MB).\n", path,
                       number_label((double)status.st_size / 1e6).text);
    } else {
        json_put(json, "file", json_text(path));
        json_put(json, "size_bytes", json_integer(status.st_size));
    }
    return 0;
}

static const struct param params[] = {
    { "file", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED | PARAM_LOCAL, "FILE",
      "The copy; an earlier backup of that name is replaced" },
    { 0 },
};

const struct command command_backup = {
    .name = "backup",
    .summary = "Copy the database, safely while the daemon runs",
    .details = "To restore, stop plumbline, move plumbline.db and its -wal and -shm files out of "
               "the state folder, and copy the backup there as plumbline.db, owned by the "
               "service's user.",
    .params = params,
    .flags = COMMAND_ANY_FORMAT,
    .answer = answer,
};
