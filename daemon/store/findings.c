#include "store/findings.h"

#include "base/memory.h"
#include "store/query.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FINDING_COLUMNS                                                                        \
    "id, incident, measure, kind, severity, culprit, name, value, group_name, mark,"           \
    " from_path, members, factor, first_factor, former_factor, share, measured, yardstick,"    \
    " last_good, began, confirmed, ended, closed, judged, live, bad_jobs, failed_run,"         \
    " launches, slow_launches, failed_launches, worst_factor, jobs, subject, found, expected," \
    " stands_apart, some_nodes, shown"

static const char sql_findings[] =
    "SELECT " FINDING_COLUMNS " FROM findings"
    " WHERE incident IN (SELECT incident FROM findings WHERE closed IS NULL OR closed >= :since)"
    " ORDER BY id";

static const char sql_measure_findings[] =
    "SELECT " FINDING_COLUMNS " FROM findings"
    " WHERE measure = :measure AND confirmed IS NOT NULL"
    "   AND began <= :until AND (ended IS NULL OR ended > :since)"
    " ORDER BY id";

static const char sql_finding_put[] =
    "INSERT OR REPLACE INTO findings (" FINDING_COLUMNS ")"
    " VALUES (:id, :incident, :measure, :kind, :severity, :culprit, :name, :value, :group, :mark,"
    "         :from_path, :members, :factor, :first_factor, :former_factor, :share, :measured,"
    "         :yardstick, :last_good, :began, :confirmed, :ended, :closed, :judged, :live,"
    "         :bad_jobs, :failed_run, :launches, :slow, :failed, :worst_factor, :jobs, :subject,"
    "         :found, :expected, :stands_apart, :some_nodes, :shown)";

static const char sql_finding_delete[] = "DELETE FROM findings WHERE id = :id";

/* "12 13:1772992800000000:0": a node's id and, for a change, its times. */
static void read_members(const char *text, struct culprit *culprit, struct arena *arena)
{
    for (char *end; *text; text = end + (*end != '\0')) {
        struct member member = { .node = strtoll(text, &end, 10) };
        if (*end == ':')
            member.since_us = strtoll(end + 1, &end, 10);
        if (*end == ':')
            member.until_us = strtoll(end + 1, &end, 10);
        culprit_add_member(culprit, arena, member);
    }
}

static void bind_members(struct query *query, const struct culprit *culprit)
{
    struct text text = { 0 };
    for (size_t i = 0; i < culprit->member_count; i++) {
        const struct member *member = &culprit->members[i];
        text_printf(&text, "%s%" PRId64, i ? " " : "", member->node);
        if (member->since_us || member->until_us)
            text_printf(&text, ":%" PRId64 ":%" PRId64, member->since_us, member->until_us);
    }
    query_bind_text(query, ":members", text_string(&text));
    text_free(&text);
}

/* Returns how many items the blob had room for. */
static size_t read_items(struct query *query, int column, void *items, size_t size, size_t most)
{
    size_t bytes;
    const void *blob = query_blob(query, column, &bytes);
    size_t count = MIN(bytes / size, most);
    if (count > 0)
        memcpy(items, blob, count * size);
    return count;
}

static struct finding *read_finding(struct query *query, struct arena *arena)
{
    struct finding *finding = arena_new(arena, struct finding, 1);
    *finding = (struct finding){
        .id = query_int(query, 0),
        .incident = query_int(query, 1),
        .measure = query_int(query, 2),
        .kind = query_enum(query, 3, incident_kind_names, COUNT_OF(incident_kind_names)),
        .severity = query_enum(query, 4, severity_names, COUNT_OF(severity_names)),
        .culprit = { .kind = query_enum(query, 5, culprit_kind_names, COUNT_OF(culprit_kind_names)),
                     .name = query_copy(query, 6, arena),
                     .value = query_copy(query, 7, arena),
                     .group = query_copy(query, 8, arena),
                     .mark = query_int(query, 9),
                     .is_some = query_int(query, 36),
                     .from_path = (enum path)query_int(query, 10) },
        .size = log(query_real(query, 12)),
        .fit_size = log(query_real(query, 12)),
        .first_size = log(query_real(query, 13)),
        .former_size = log(query_real(query, 14)),
        .share = query_real(query, 15),
        .value = query_real(query, 16),
        .yardstick = query_real(query, 17),
        .last_good_us = query_int(query, 18),
        .began_us = query_int(query, 19),
        .shown_us = query_int(query, 37),
        .confirmed_us = query_int(query, 20),
        .ended_us = query_int(query, 21),
        .closed_us = query_int(query, 22),
        .judged_us = query_int(query, 23),
        .live = query_int(query, 24),
        .bad_jobs = query_int(query, 25),
        .failed_run = query_int(query, 26),
        .launches = { query_int(query, 27), query_int(query, 28), query_int(query, 29),
                      log(query_real(query, 30)) },
        .subject = query_copy(query, 32, arena),
        .found = query_copy(query, 33, arena),
        .expected = query_copy(query, 34, arena),
        .stands_apart = query_int(query, 35),
    };
    read_members(query_text(query, 11), &finding->culprit, arena);
    finding->job_count = read_items(query, 31, finding->jobs, sizeof *finding->jobs, FINDING_JOBS);
    return finding;
}

static int read_findings(struct query *query, struct arena *arena, struct findings *findings,
                         struct pl_error *err)
{
    *findings = (struct findings){ 0 };
    while (query_row(query))
        findings_add(findings, arena, read_finding(query, arena));
    return query_end(query, err);
}

int store_findings(struct store *store, int64_t since_us, struct arena *arena,
                   struct findings *findings, struct pl_error *err)
{
    struct query *query = store_query(store, sql_findings);
    query_bind_int(query, ":since", since_us);
    return read_findings(query, arena, findings, err);
}

int store_measure_findings(struct store *store, int64_t measure, int64_t since_us, int64_t until_us,
                           struct arena *arena, struct findings *findings, struct pl_error *err)
{
    struct query *query = store_query(store, sql_measure_findings);
    query_bind_int(query, ":measure", measure);
    query_bind_int(query, ":since", since_us);
    query_bind_int(query, ":until", until_us);
    return read_findings(query, arena, findings, err);
}

int store_finding_save(struct store *store, struct finding *finding, struct pl_error *err)
{
    const struct culprit *culprit = &finding->culprit;
    struct query *query = store_query(store, sql_finding_put);
    query_bind_id(query, ":id", finding->id);
    query_bind_int(query, ":incident", finding->incident);
    query_bind_int(query, ":measure", finding->measure);
    query_bind_text(query, ":kind", incident_kind_names[finding->kind]);
    query_bind_text(query, ":severity", severity_names[finding->severity]);
    query_bind_text(query, ":culprit", culprit_kind_names[culprit->kind]);
    query_bind_name(query, ":name", culprit->name);
    query_bind_name(query, ":value", culprit->value);
    query_bind_name(query, ":group", culprit->group);
    query_bind_id(query, ":mark", culprit->mark);
    query_bind_int(query, ":some_nodes", culprit->is_some);
    query_bind_int(query, ":from_path", culprit->from_path);
    bind_members(query, culprit);
    query_bind_real(query, ":factor", exp(finding->size));
    query_bind_real(query, ":first_factor", exp(finding->first_size));
    query_bind_real(query, ":former_factor", exp(finding->former_size));
    query_bind_real(query, ":share", finding->share);
    query_bind_real(query, ":measured", finding->value);
    query_bind_real(query, ":yardstick", finding->yardstick);
    query_bind_id(query, ":last_good", finding->last_good_us);
    query_bind_id(query, ":shown", finding->shown_us);
    query_bind_int(query, ":began", finding->began_us);
    query_bind_id(query, ":confirmed", finding->confirmed_us);
    query_bind_id(query, ":ended", finding->ended_us);
    query_bind_id(query, ":closed", finding->closed_us);
    query_bind_int(query, ":judged", finding->judged_us);
    query_bind_int(query, ":live", finding->live);
    query_bind_int(query, ":stands_apart", finding->stands_apart);
    query_bind_int(query, ":bad_jobs", finding->bad_jobs);
    query_bind_id(query, ":failed_run", finding->failed_run);
    query_bind_int(query, ":launches", finding->launches.total);
    query_bind_int(query, ":slow", finding->launches.slow);
    query_bind_int(query, ":failed", finding->launches.failed);
    query_bind_real(query, ":worst_factor", exp(finding->launches.worst));
    query_bind_blob(query, ":jobs", finding->jobs, finding->job_count * sizeof *finding->jobs);
    query_bind_name(query, ":subject", finding->subject);
    query_bind_name(query, ":found", finding->found);
    query_bind_name(query, ":expected", finding->expected);
    if (query_run(query, err) < 0)
        return -1;
    finding->id = sqlite3_last_insert_rowid(store_sqlite(store));
    return 0;
}

int store_finding_delete(struct store *store, int64_t id, struct pl_error *err)
{
    struct query *query = store_query(store, sql_finding_delete);
    query_bind_int(query, ":id", id);
    return query_run(query, err);
}

static void move_time(int64_t *time_us, int64_t since_us, int64_t shift_us)
{
    *time_us -= *time_us >= since_us ? shift_us : 0;
}

int store_findings_redate(struct store *store, int64_t since_us, int64_t shift_us,
                          struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct findings findings;
    int result = store_findings(store, since_us, arena, &findings, err);
    for (size_t i = 0; result == 0 && i < findings.count; i++) {
        struct finding *finding = findings.items[i];
        int64_t *times[] = { &finding->last_good_us, &finding->began_us, &finding->shown_us,
                             &finding->confirmed_us, &finding->ended_us, &finding->closed_us,
                             &finding->judged_us };
        for (size_t j = 0; j < COUNT_OF(times); j++)
            move_time(times[j], since_us, shift_us);
        for (size_t j = 0; j < finding->job_count; j++)
            move_time(&finding->jobs[j].time_us, since_us, shift_us);
        for (size_t j = 0; j < finding->culprit.member_count; j++) {
            move_time(&finding->culprit.members[j].since_us, since_us, shift_us);
            move_time(&finding->culprit.members[j].until_us, since_us, shift_us);
        }
        result = store_finding_save(store, finding, err);
    }
    arena_destroy(arena);
    return result;
}

/* ---- Levels */

static const char sql_levels[] =
    "SELECT measure, group_name, peer_group, path, slowness, spread, first_us, live, jobs"
    " FROM levels"
    " WHERE measure BETWEEN :first AND :last";

static const char sql_levels_clear[] = "DELETE FROM levels WHERE measure = :measure";

static const char sql_level_add[] =
    "INSERT INTO levels (measure, group_name, peer_group, path, slowness, spread, first_us, live, "
    "jobs)"
    " VALUES (:measure, :group, :peer_group, :path, :slowness, :spread, :first, :live, :jobs)";

int store_levels(struct store *store, int64_t measure, struct arena *arena, struct levels *levels,
                 struct pl_error *err)
{
    *levels = (struct levels){ 0 };
    struct query *query = store_query(store, sql_levels);
    query_bind_int(query, ":first", measure);
    query_bind_int(query, ":last", measure ? measure : INT64_MAX);
    while (query_row(query)) {
        struct level *level = arena_push(arena, levels->items, levels->count);
        *level = (struct level){ .measure = query_int(query, 0),
                                 .group = query_copy(query, 1, arena),
                                 .peer_group = query_copy(query, 2, arena),
                                 .path = (enum path)query_int(query, 3),
                                 .slowness = query_real(query, 4),
                                 .spread = query_real(query, 5),
                                 .first_us = query_int(query, 6),
                                 .live = query_int(query, 7) };
        level->job_count = read_items(query, 8, level->jobs, sizeof *level->jobs, LEVEL_JOBS);
    }
    return query_end(query, err);
}

int store_levels_put(struct store *store, const struct levels *levels, struct pl_error *err)
{
    for (const struct level *level = levels->items; level < levels->items + levels->count;
         level++) {
        struct query *query;
        if (level == levels->items || level[-1].measure != level->measure) {
            query = store_query(store, sql_levels_clear);
            query_bind_int(query, ":measure", level->measure);
            if (query_run(query, err) < 0)
                return -1;
        }
        query = store_query(store, sql_level_add);
        query_bind_int(query, ":measure", level->measure);
        query_bind_name(query, ":group", level->group);
        query_bind_name(query, ":peer_group", level->peer_group);
        query_bind_int(query, ":path", level->path);
        query_bind_real(query, ":slowness", level->slowness);
        query_bind_real(query, ":spread", level->spread);
        query_bind_int(query, ":first", level->first_us);
        query_bind_int(query, ":live", level->live);
        query_bind_blob(query, ":jobs", level->jobs, level->job_count * sizeof *level->jobs);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

/* ---- Clearances */

static const char sql_clearance_add[] =
    "INSERT OR IGNORE INTO clearances (time_us, node) VALUES (:time, :node)";
static const char sql_clearances[] = "SELECT node, time_us FROM clearances WHERE time_us >= :since";

int store_clearance_add(struct store *store, const struct clearance *clearance,
                        struct pl_error *err)
{
    struct query *query = store_query(store, sql_clearance_add);
    query_bind_int(query, ":time", clearance->time_us);
    query_bind_int(query, ":node", clearance->node);
    return query_run(query, err);
}

int store_clearances(struct store *store, int64_t since_us, struct arena *arena,
                     const struct clearance **clearances, size_t *count, struct pl_error *err)
{
    struct clearance *items = NULL;
    *count = 0;
    struct query *query = store_query(store, sql_clearances);
    query_bind_int(query, ":since", since_us);
    while (query_row(query))
        *arena_push(arena, items, *count) =
            (struct clearance){ query_int(query, 0), query_int(query, 1) };
    *clearances = items;
    return query_end(query, err);
}
