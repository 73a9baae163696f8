/* config: the configuration in force. */
#include "render/config.h"
#include "api/api.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    (void)err;
    if (call->terminal)
        config_print(call->config, call->terminal);
    else
        json_put_config(json, call->config);
    return 0;
}

const struct command command_config = {
    .name = "config",
    .summary = "Check the configuration, and show what is in force",
    .details = "Defaults and built-in checks are included, and secrets are hidden.",
    .flags = COMMAND_STATELESS | COMMAND_WARNS,
    .answer = answer,
};
