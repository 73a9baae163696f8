/* ack and accept: an admin's word on an open incident. */
#include "action/ack.h"
#include "api/action.h"
#include "query/incidents.h"
#include "render/actions.h"
#include "render/incident_detail.h"

static int act(const struct call *call, bool accepts, json_t *answer, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct incident_detail detail;
    struct actor actor = call_actor(call);
    const char *reason = arg_reason(call, err);
    int64_t id = arg_number(call, "id", 0);
    if (!reason || incident_ack(&actor, &id, accepts, reason, err) < 0 ||
        incident_read(&survey, id, &detail, err) < 0)
        return -1;
    if (call->terminal) {
        ack_print(id, accepts, call->terminal);
        return 0;
    }
    return json_put(answer, "incident", json_incident_detail(&detail));
}

static int run_ack(struct call *call, json_t *answer, struct pl_error *err)
{
    return act(call, false, answer, err);
}

static int run_accept(struct call *call, json_t *answer, struct pl_error *err)
{
    return act(call, true, answer, err);
}

static const struct param params[] = {
    { "id", PARAM_INTEGER, PARAM_POSITIONAL | PARAM_REQUIRED, "ID",
      "the incident, as `incidents` lists it" },
    { "reason", PARAM_TEXT, 0, "TEXT", "why, for the incident's timeline" },
    RETRY_KEY_PARAM,
    { 0 },
};

const struct command command_ack = {
    .name = "ack",
    .summary = "Say that an incident has been seen",
    .details = "It stays open. Channels hear of it again only if its severity rises, or it ends.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_ack,
};

const struct command command_accept = {
    .name = "accept",
    .summary = "Close an incident, and take its level as the new normal",
    .details = "Channels that heard of it are told that it is resolved.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_accept,
};
