/* upgrade: converting an older version's database without starting the daemon. */
#include "store/upgrade.h"
#include "api/api.h"
#include "render/json.h"
#include <inttypes.h>

static int upgrade(const char *state_dir, struct pl_error *err)
{
    struct store *store = store_open(state_dir, STORE_WRITE, err);
    int result = store ? 0 : -1;
    store_close(store);
    return result;
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct upgrade_cost cost;
    if (store_upgrade_cost(call->store, &cost, err) < 0)
        return -1;
    bool acts = cost.is_due && !arg_flag(call, "dry_run");
    if (acts && upgrade(call->config->state_dir, err) < 0)
        return -1;

    if (!call->terminal) {
        json_put(json, "due", json_boolean(cost.is_due && !acts));
        json_put(json, "needed_bytes", json_integer(cost.needed_bytes));
    } else if (!cost.is_due) {
        terminal_print(call->terminal, TONE_PLAIN, "There is nothing to upgrade in %s.\n",
                       call->config->state_dir);
    } else if (!acts) {
        terminal_print(call->terminal, TONE_PLAIN,
                       "Upgrading about %" PRId64 " samples needs %" PRId64 " MB free in %s.\n",
                       cost.samples, cost.needed_bytes / 1000000, call->config->state_dir);
    }
    return 0;
}

static const struct param params[] = {
    { "dry_run", PARAM_FLAG, 0, NULL, "Only say how much free disk it needs" },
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
