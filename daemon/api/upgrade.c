/* upgrade: converting an older version's database without starting the daemon. */
#include "action/upkeep.h"
#include "api/action.h"
#include "render/upkeep.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct upgrade_result result;
    if (upkeep_upgrade(&actor, arg_flag(call, "dry_run"), &result, err) < 0)
        return -1;
    if (call->terminal)
        upgrade_print(&result, call->terminal);
    else
        json_put_upgrade(json, &result);
    return 0;
}

static const struct param params[] = {
    { "dry_run", PARAM_FLAG, 0, NULL, "only say how much free disk it needs" },
    { 0 },
};

const struct command command_upgrade = {
    .name = "upgrade",
    .summary = "Convert the database of an older version",
    .details = "Stop the old daemon first. The new one does the same as it starts. If the upgrade "
               "is killed or the disk fills, nothing is lost, and the next try carries on. "
               "Older versions refuse the result, so take a backup before.",
    .params = params,
    .flags = COMMAND_ANY_FORMAT,
    .answer = answer,
};
