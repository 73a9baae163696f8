/* token: the secrets that clients show over HTTP. */
#include "store/token.h"
#include "api/api.h"
#include "render/json.h"

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    enum token_kind kind = arg_flag(call, "read_only") ? TOKEN_READ_ONLY : TOKEN_FULL;
    const char *token =
        token_provide(call->config->state_dir, kind, arg_flag(call, "replace"), call->arena, err);
    return token ? json_put(answer, "token", json_text(token)) : -1;
}

static void print(const json_t *answer, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "%s\n", json_get_text(answer, "token"));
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
    .run = run,
    .print = print,
};
