/* command.c - the message to a site's own command: as JSON on its input, and in words in its
 * environment. Nothing from the message is ever part of the command line. */
#include "base/child.h"
#include "base/clock.h"
#include "base/memory.h"
#include "notify/sender.h"
#include "render/json.h"
#include <inttypes.h>

enum { MAX_OUTPUT_BYTES = 4096 };

static struct strings environment_of(const struct message *message, struct arena *arena)
{
    const struct notice *lead = message_lead(message);
    const char *const variables[] = {
        arena_printf(arena, "PLUMBLINE_EVENT=%s", incident_event_names[lead->event]),
        arena_printf(arena, "PLUMBLINE_EVENT_ID=%" PRId64, lead->event_id),
        arena_printf(arena, "PLUMBLINE_INCIDENT=%" PRId64, lead->incident.id),
        arena_printf(arena, "PLUMBLINE_SEVERITY=%s", severity_names[lead->incident.severity]),
        arena_printf(arena, "PLUMBLINE_SUBJECT=%s", message_headline(message, arena)),
        arena_printf(arena, "PLUMBLINE_TEXT=%s", message_body(message, arena)),
    };
    struct strings environment = { 0 };
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        strings_add(&environment, arena, variables[i]);
    return environment;
}

static enum send_result send_to_command(struct attempt *attempt)
{
    struct arena *arena = attempt->arena;
    struct text script = { 0 }, input = { 0 };
    text_add(&script, "cd ");
    text_add_shell_word(&script, attempt->folder);
    text_printf(&script, " || exit\n%s", attempt->target);
    json_t *json = message_json(attempt->message);
    text_add_json(&input, json);
    text_add(&input, "\n");
    json_decref(json);

    const char *const argv[] = { "/bin/sh", "-c", text_finish(&script, arena), NULL };
    struct child_request request = {
        .argv = argv,
        .env = environment_of(attempt->message, arena),
        .input = text_finish(&input, arena),
        .timeout_us = attempt->channel->timeout_us,
        .max_output_bytes = MAX_OUTPUT_BYTES,
    };
    struct child_result child;
    if (child_run(&request, arena, &child, &attempt->error) < 0)
        return SEND_FAILED;
    if (!child.timed_out && child.status == 0)
        return SEND_DONE;

    /* Its output may quote a secret, so only `notify test` shows it, to the admin who asked. */
    attempt->output = child.err;
    if (child.timed_out)
        pl_error_set(&attempt->error, PL_TROUBLE, "the command did not finish within %s",
                     duration_label(request.timeout_us).text);
    else
        pl_error_set(&attempt->error, PL_TROUBLE, "the command exited with status %d",
                     child.status);
    return SEND_FAILED;
}

const struct sender command_sender = { .send = send_to_command };
