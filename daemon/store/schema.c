/* schema.c - migrations: schema/NNN.sql takes the database from format NNN - 1 to NNN. */
#include "base/embedded.h"
#include "store/connection.h"
#include <stdio.h>
#include <string.h>

/* The format whose file has a line at which the samples are repacked. That takes many
 * transactions, during which the database bears the new number, so that older programs keep out. */
enum { REPACKING_FORMAT = 2 };
#define REPACKING_LINE "\n-- Here store/repack.c"

static const char sql_identity[] =
    "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master),"
    "       EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'sample_peers')"
    " FROM pragma_user_version, pragma_application_id";

static const struct embedded_file *migration(int version)
{
    char path[32];
    snprintf(path, sizeof path, "schema/%03d.sql", version);
    return embedded_find(path);
}

static int latest_version(void)
{
    int version = 0;
    while (migration(version + 1))
        version++;
    return version;
}

int schema_read(struct store *store, struct format *format, struct pl_error *err)
{
    struct query *query = store_query(store, sql_identity);
    query_row(query);
    int version = (int)query_int(query, 0);
    bool is_ours = query_int(query, 1) == APPLICATION_ID, is_empty = query_int(query, 2) == 0;
    bool is_half_done = version == REPACKING_FORMAT && query_int(query, 3);
    *format =
        (struct format){ version, is_half_done, version == latest_version() && !is_half_done };
    if (query_end(query, err) < 0)
        return -1;
    if (version < 0 || (!is_ours && !is_empty))
        return pl_fail(err, "%s is another program's database", store->path);
    if (version > latest_version())
        return pl_fail(err,
                       "%s has format %d, but this plumbline knows only formats up to %d; use the "
                       "newer plumbline that wrote it, or restore a backup",
                       store->path, version, latest_version());
    return 0;
}

static int begin_format(struct store *store, int version, struct pl_error *err)
{
    const char *sql = migration(version)->data, *end = strstr(sql, REPACKING_LINE);
    const char *stamped =
        arena_printf(store->arena, "%.*s\nPRAGMA application_id = %d; PRAGMA user_version = %d",
                     (int)(end ? (size_t)(end - sql) : strlen(sql)), sql, APPLICATION_ID, version);
    return store_execute(store, stamped, err);
}

int schema_step(struct store *store, int64_t *samples_moved, struct pl_error *err)
{
    struct format format;
    if (schema_read(store, &format, err) < 0)
        return -1;
    if (format.is_current)
        return 0;
    if (!format.is_half_done)
        return begin_format(store, format.version + 1, err) < 0 ? -1 : 1;

    int moved = store_repack_some(store, err);
    if (moved < 0)
        return -1;
    *samples_moved += moved;
    const char *rest = strstr(migration(REPACKING_FORMAT)->data, REPACKING_LINE);
    return moved == 0 && store_execute(store, rest, err) < 0 ? -1 : 1;
}

int schema_migrate(struct store *store, struct pl_error *err)
{
    int64_t moved = 0;
    int more = 1;
    while (more > 0)
        more = schema_step(store, &moved, err);
    return more;
}
