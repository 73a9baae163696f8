/* notify test: a made-up incident to each channel. */
#include "action/channel_test.h"
#include "api/action.h"
#include "render/actions.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct strings names = arg_list(call, "channel");
    struct channel_tests tests;
    if (channels_test(&actor, &names, &tests, err) < 0)
        return -1;
    call->exit_status = tests.failures > 0 ? 2 : 0;
    if (call->terminal)
        channel_tests_print(&tests, call->terminal);
    else
        json_put_channel_tests(json, &tests);
    return 0;
}

static const struct param params[] = {
    { "channel", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REPEATED, "CHANNEL",
      "the channels (default: all)" },
    { 0 },
};

const struct command command_notify_test = {
    .name = "notify test",
    .summary = "Send a test alert through each channel",
    .params = params,
    .answer = answer,
};
