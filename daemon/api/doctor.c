#include "doctor/doctor.h"
#include "api/api.h"
#include "base/clock.h"
#include "render/diagnosis.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct doctor_request request = { .nodes = arg_list(call, "nodes"),
                                      .reservation = arg_text(call, "reservation"),
                                      .now_us = call->now_us,
                                      .timeout_us = arg_number(call, "timeout", 15 * MINUTE_US) };
    struct diagnosis diagnosis;
    if (doctor_examine(call->store, call->config, &request, call->arena, &diagnosis, err) < 0)
        return -1;
    if (call->terminal)
        diagnosis_print(&diagnosis, call->terminal);
    else
        json_put_diagnosis(json, &diagnosis);
    call->exit_status = diagnosis.failures > 0;
    return 0;
}

static const struct param params[] = {
    { "nodes", PARAM_NODES, 0, "LIST", "take the test jobs' nodes from these" },
    { "reservation", PARAM_TEXT, 0, "NAME", "run in this reservation" },
    { "timeout", PARAM_DURATION, 0, "DURATION",
      "how long to wait for the test jobs (default: 15m)" },
    { 0 },
};

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Try the whole set-up with a real job, and say how to mend what fails",
    .details = "Runs a job of two nodes in each group, with every stack. What it measures is not "
               "kept as samples. Exits with 1 if anything failed.",
    .params = params,
    .flags = COMMAND_WRITES | COMMAND_WARNS,
    .answer = answer,
};
