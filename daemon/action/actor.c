#include "action/actor.h"
#include "cycle/judge.h"
#include "store/retry_keys.h"
#include <string.h>

enum { MAX_KEY_BYTES = 100 };

int act_once(const struct actor *actor, const char *action, action_writer *write, void *context,
             int64_t *id, struct pl_error *err)
{
    struct retry_key retry = { .action = action, .key = actor->retry_key };
    if (retry.key && (is_empty(retry.key) || strlen(retry.key) > MAX_KEY_BYTES))
        return pl_refuse(err, "a retry key must have 1 to %d bytes", MAX_KEY_BYTES);
    if (store_begin(actor->store, err) < 0)
        return -1;
    int result = retry.key ? store_retry_key_find(actor->store, &retry, err) : 0;
    if (result == 0 && !retry.made) {
        result = write(actor, context, &retry.made, err);
        if (result >= 0 && retry.key)
            result = store_retry_key_add(actor->store, &retry, actor->now_us, err);
    }
    *id = retry.made;
    return store_end(actor->store, result, err);
}

int actor_reword_incidents(const struct actor *actor, struct pl_error *err)
{
    return actor->can_wait ? reword_stored(actor->store, actor->config, actor->now_us, err) : 0;
}
