#include "api/retry.h"
#include "store/retry_keys.h"
#include <string.h>

enum { MAX_KEY_BYTES = 100 };

int act_once(const struct call *call, const char *action, action_writer *write, void *context,
             int64_t *id, struct pl_error *err)
{
    struct retry_key retry = { .action = action, .key = arg_text(call, "retry_key") };
    if (retry.key && (is_empty(retry.key) || strlen(retry.key) > MAX_KEY_BYTES))
        return pl_refuse(err, "a retry key must have 1 to %d bytes", MAX_KEY_BYTES);
    if (store_begin(call->store, err) < 0)
        return -1;
    int result = retry.key ? store_retry_key_find(call->store, &retry, err) : 0;
    if (result == 0 && !retry.made) {
        result = write(call, context, &retry.made, err);
        if (result >= 0 && retry.key)
            result = store_retry_key_add(call->store, &retry, call->now_us, err);
    }
    *id = retry.made;
    return store_end(call->store, result, err);
}
