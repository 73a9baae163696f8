/* backup: a copy of the database, taken while the daemon runs. */
#include "action/upkeep.h"
#include "api/action.h"
#include "render/upkeep.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    const char *path = arg_text(call, "file");
    int64_t size_bytes;
    if (upkeep_backup(&actor, path, &size_bytes, err) < 0)
        return -1;
    if (call->terminal)
        backup_print(path, size_bytes, call->terminal);
    else
        json_put_backup(json, path, size_bytes);
    return 0;
}

static const struct param params[] = {
    { "file", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED | PARAM_LOCAL, "FILE",
      "the copy; an earlier backup of that name is replaced" },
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
