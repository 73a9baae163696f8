#include "render/changes.h"

#include "base/hostlist.h"

static void put_nodes(json_t *object, const struct strings *nodes, struct arena *arena)
{
    json_put(object, "nodes", json_text(hostlist_compress(nodes, arena)));
    json_put(object, "node_count", json_integer((json_int_t)nodes->count));
}

void json_put_rollout(json_t *object, const struct rollout *rollout, struct arena *arena)
{
    const struct fact *fact = &rollout->fact;
    json_put(object, "type", json_text("fact"));
    json_put(object, "time", json_time(fact->time_us));
    json_put(object, "until", json_time(rollout->until_us));
    json_put(object, "fact", json_text(fact->name));
    json_put(object, "from", json_text(fact->previous));
    json_put(object, "to", json_text(fact->value));
    json_put(object, "stack", json_text(fact->stack));
    json_put(object, "check", json_text(fact->check));
    json_put(object, "variant", json_text(fact->variant));
    put_nodes(object, &rollout->nodes, arena);
}

void json_put_mark(json_t *object, const struct mark *mark, struct arena *arena)
{
    json_put(object, "type", json_text("mark"));
    json_put(object, "time", json_time(mark->time_us));
    json_put(object, "id", json_id(mark->id));
    json_put(object, "text", json_text(mark->text));
    json_put(object, "who", json_text(mark->who));
    put_nodes(object, &mark->nodes, arena);
}
