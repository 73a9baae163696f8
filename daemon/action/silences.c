#include "action/silences.h"
#include "base/hostlist.h"
#include "query/names.h"
#include "store/silences.h"

static int write_silence(const struct actor *actor, void *context, int64_t *id,
                         struct pl_error *err)
{
    struct silence *silence = context;
    int result = store_silence_add(actor->store, silence, err);
    *id = silence->id;
    return result;
}

int silence_add(const struct actor *actor, const struct strings *nodes, int64_t duration_us,
                const char *reason, struct silence_list *list, struct pl_error *err)
{
    struct silence silence = { .since_us = actor->now_us,
                               .until_us = actor->now_us + duration_us,
                               .nodes = hostlist_compress(nodes, actor->arena),
                               .who = actor->who,
                               .reason = reason };
    if (names_unknown_nodes(actor->store, actor->arena, nodes, &list->unknown_nodes, err) < 0)
        return -1;
    return act_once(actor, "silence", write_silence, &silence, &list->added, err);
}

int silence_clear(const struct actor *actor, int64_t id, struct pl_error *err)
{
    return STORE_TRANSACTION(
        actor->store, store_silence_clear(actor->store, id, actor->who, actor->now_us, err), err);
}
