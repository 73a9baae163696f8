/* token: the secrets that clients show over HTTP. */
#include "store/token.h"
#include "api/api.h"
#include "render/json.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    enum token_kind kind = arg_flag(call, "read_only") ? TOKEN_READ_ONLY : TOKEN_FULL;
    const char *token =
        token_provide(call->config->state_dir, kind, arg_flag(call, "replace"), call->arena, err);
    if (!token)
        return -1;
    if (call->terminal)
        terminal_print(call->terminal, TONE_PLAIN, "%s\n", token);
    else
        json_put(json, "token", json_text(token));
    return 0;
}

static const struct param params[] = {
    { "read_only", PARAM_FLAG, 0, NULL, "the token that can change nothing, as for Prometheus" },
    { "replace", PARAM_FLAG, 0, NULL, "make a new one; the old one stops working at once" },
    { 0 },
};

const struct command command_token = {
    .name = "token",
    .summary = "Print the token that the dashboard and the API ask for",
    .params = params,
    .flags = COMMAND_WRITES,
    .answer = answer,
};
