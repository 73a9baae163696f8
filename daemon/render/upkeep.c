#include "render/upkeep.h"
#include "base/units.h"
#include <inttypes.h>

void json_put_backup(json_t *object, const char *path, int64_t size_bytes)
{
    json_put(object, "file", json_text(path));
    json_put(object, "size_bytes", json_integer(size_bytes));
}

void backup_print(const char *path, int64_t size_bytes, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "Backed up to %s (%s MB).\n", path,
                   number_label((double)size_bytes / 1e6).text);
}

void json_put_upgrade(json_t *object, const struct upgrade_result *result)
{
    json_put(object, "due", json_boolean(result->was_due && !result->is_done));
    json_put(object, "needed_bytes", json_integer(result->needed_bytes));
}

/* An upgrade that is carried out logs its own progress. */
void upgrade_print(const struct upgrade_result *result, struct terminal *terminal)
{
    if (!result->was_due)
        terminal_print(terminal, TONE_PLAIN, "There is nothing to upgrade in %s.\n",
                       result->state_dir);
    else if (!result->is_done)
        terminal_print(terminal, TONE_PLAIN,
                       "Upgrading about %" PRId64 " samples needs %" PRId64 " MB free in %s.\n",
                       result->samples, result->needed_bytes / 1000000, result->state_dir);
}

void json_put_rejudge(json_t *object, const struct rejudge_result *result)
{
    json_put(object, "open", json_integer(result->open));
    json_put(object, "ended", json_integer(result->ended));
}

void rejudge_print(const struct rejudge_result *result, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN,
                   "Judged afresh. Incidents: %" PRId64 " open, %" PRId64
                   " ended. See `plumbline incidents --all`.\n",
                   result->open, result->ended);
}
