/* Times are shown in the host's zone, so people may think that they are read in it too. */
#include "base/clock.h"
#include "base/log.h"
#include "cli/cli.h"
#include <string.h>
#include <time.h>

#define PERIOD_PREFIX "time:"

static void explain(const char *text)
{
    int64_t time_us;
    struct pl_error unused;
    if (!time_lacks_zone(text) || time_parse_iso(text, &time_us, &unused) < 0)
        return;
    time_t seconds = time_us / SECOND_US;
    struct tm local;
    if (!localtime_r(&seconds, &local) || local.tm_gmtoff == 0)
        return;
    if (strpbrk(text, "Tt "))
        log_warning(
            "%s has no zone, so it is read as UTC, which is %s; for local time write '%s %s'", text,
            time_local(time_us).text, text, local.tm_zone);
    else
        log_warning("%s has no zone, so it is read as the day in UTC, which starts at %s", text,
                    time_local(time_us).text);
}

static void explain_period(const char *period, struct arena *arena)
{
    const char *dots = strstr(period, "..");
    if (!dots)
        return;
    explain(arena_strndup(arena, period, (size_t)(dots - period)));
    explain(dots + 2);
}

void cli_explain_times(const struct invocation *invocation, struct arena *arena)
{
    const struct param *param;
    for (size_t i = 0; (param = api_param_at(invocation->command, i)); i++) {
        const char *text = json_string_value(json_object_get(invocation->args, param->name));
        if (text && param->type == PARAM_TIME)
            explain(text);
        else if (text && param->flags & PARAM_PERIOD && starts_with(text, PERIOD_PREFIX))
            explain_period(text + strlen(PERIOD_PREFIX), arena);
    }
}
