#include "action/marks.h"
#include "base/clock.h"
#include "query/fabric.h"
#include "query/names.h"
#include "store/marks.h"
#include <string.h>

enum { MAX_TEXT_BYTES = 1000 };

/* Clocks differ a little; a mark further ahead than this is a slip of the finger. */
static const int64_t MAX_AHEAD_US = HOUR_US;

static int write_mark(const struct actor *actor, void *context, int64_t *id, struct pl_error *err)
{
    struct mark *mark = context;
    int result = store_mark_add(actor->store, mark, err);
    *id = mark->id;
    return result;
}

static int check_mark(const struct actor *actor, const struct mark *mark, struct pl_error *err)
{
    if (is_empty(mark->text))
        return pl_refuse(err, "a mark needs a text that says what changed");
    if (strlen(mark->text) > MAX_TEXT_BYTES)
        return pl_refuse(err, "a mark's text may have %d bytes, and this one has %zu",
                         MAX_TEXT_BYTES, strlen(mark->text));
    if (mark->time_us > actor->now_us + MAX_AHEAD_US)
        return pl_refuse(err, "%s is in the future; mark a change once it is made",
                         time_iso(mark->time_us).text);
    return time_check_plausible(mark->time_us, actor->now_us, MAX_AHEAD_US, err);
}

/* Gives the mark the nodes that were under its switch at its time. */
static int place_on_switch(const struct actor *actor, struct mark *mark, struct pl_error *err)
{
    struct survey survey = survey_start(actor->store, actor->config, actor->now_us, actor->arena);
    if (mark->nodes.count)
        return pl_refuse(err, "a mark is on --nodes or on a --switch, but not on both");
    if (fabric_switch_nodes(&survey, mark->time_us, &mark->switch_name, &mark->nodes, err) < 0)
        return -1;
    return mark->nodes.count ? 0 : pl_refuse(err, "no known node is under %s", mark->switch_name);
}

int mark_add(const struct actor *actor, struct mark *mark, struct strings *unknown_nodes,
             struct pl_error *err)
{
    mark->text = trim(arena_strdup(actor->arena, mark->text));
    mark->who = actor->who;
    if (check_mark(actor, mark, err) < 0 ||
        (mark->switch_name && place_on_switch(actor, mark, err) < 0) ||
        names_unknown_nodes(actor->store, actor->arena, &mark->nodes, unknown_nodes, err) < 0 ||
        act_once(actor, "mark", write_mark, mark, &mark->id, err) < 0)
        return -1;
    return store_mark_get(actor->store, mark->id, actor->arena, mark, err);
}

int mark_delete(const struct actor *actor, int64_t id, struct mark *deleted, struct pl_error *err)
{
    if (store_mark_get(actor->store, id, actor->arena, deleted, err) < 0)
        return -1;
    return STORE_TRANSACTION(actor->store, store_mark_delete(actor->store, id, err), err);
}
