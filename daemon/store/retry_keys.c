#include "store/retry_keys.h"
#include "base/clock.h"
#include "store/query.h"

#define KEPT_US (7 * DAY_US)

static const char sql_find[] = "SELECT made FROM retry_keys WHERE action = :action AND key = :key";
static const char sql_forget[] = "DELETE FROM retry_keys WHERE time < :before";
static const char sql_add[] = "INSERT INTO retry_keys (action, key, made, time)"
                              " VALUES (:action, :key, :made, :time)";

int store_retry_key_find(struct store *store, struct retry_key *retry, struct pl_error *err)
{
    struct query *query = store_query(store, sql_find);
    query_bind_text(query, ":action", retry->action);
    query_bind_text(query, ":key", retry->key);
    return query_one_int(query, &retry->made, err);
}

int store_retry_key_add(struct store *store, const struct retry_key *retry, int64_t now_us,
                        struct pl_error *err)
{
    struct query *query = query_with(store, sql_forget, ":before", now_us - KEPT_US);
    if (query_run(query, err) < 0)
        return -1;
    query = store_query(store, sql_add);
    query_bind_text(query, ":action", retry->action);
    query_bind_text(query, ":key", retry->key);
    query_bind_int(query, ":made", retry->made);
    query_bind_int(query, ":time", now_us);
    return query_run(query, err);
}
