/* Stored samples come back bit for bit: by the day, by the node, and through plain SQL. */
#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "store/measures.h"
#include "store/nodes.h"
#include "store/redate.h"
#include "store/retention.h"
#include "store/roster.h"
#include "store/sample_sql.h"
#include "support/unit.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 12, FIRST_DAY = 20000, DAYS = 2, IMPORTS = 3 };

/* A database, and what it should hold. */
struct archive {
    char folder[32];
    struct store *store;
    struct arena *arena;
    struct random random;
    int64_t measure;
    struct sample_row *rows, *found;
    size_t count, found_count;
};

static void archive_open(struct archive *archive, uint64_t seed)
{
    struct pl_error err;
    *archive =
        (struct archive){ "/tmp/plumbline-XXXXXX", .arena = arena_create(), .random = { seed } };
    archive->store = store_open(mkdtemp(archive->folder), STORE_WRITE, &err);
    assert_non_null(archive->store);
    assert_int_equal(store_begin(archive->store, &err), 0);
    struct measure measure = { .check = "pairs", .metric = "latency", .unit = "us" };
    assert_true(store_measure_intern(archive->store, &measure, false, &archive->measure, &err) >=
                0);
    /* Node n is named n, and the one set has nodes 1 and 2. */
    assert_int_equal(sqlite3_exec(store_sqlite(archive->store),
                                  "INSERT INTO nodes (id, name) SELECT n, n FROM numbers WHERE n;"
                                  "INSERT INTO node_set_members VALUES (1, 1), (1, 2)",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
}

static void archive_close(struct archive *archive)
{
    struct pl_error err;
    store_close(archive->store);
    assert_int_equal(folder_remove(archive->folder, &err), 0);
    arena_destroy(archive->arena);
}

enum style { SIX_DIGITS, FULL_PRECISION, ANY_BITS, STYLE_COUNT };

static double any_value(struct random *random, enum style style)
{
    double value = exp(3 * random_uniform(random));
    if (random_below(random, 20) == 0)
        return random_below(random, 2) ? NAN : 0;
    if (style == SIX_DIGITS) {
        char text[32];
        snprintf(text, sizeof text, "%.6g", value);
        return strtod(text, NULL);
    }
    if (style == ANY_BITS && random_below(random, 30) == 0)
        memcpy(&value, &(uint64_t){ random_next(random) }, sizeof value);
    return random_below(random, 50) ? value : -value;
}

/* Half of them share one time, so that ties fill several blocks. */
static struct sample_row any_row(struct archive *archive, enum style style, int64_t import)
{
    static const char *const names[] = {
        "", "0", "007", "12", "9999999999999999999", "job é", "-3"
    };
    struct random *random = &archive->random;
    bool ties = random_below(random, 2);
    struct sample sample = {
        .time_us = FIRST_DAY * DAY_US + (ties ? 5 : (int64_t)random_below(random, DAYS * DAY_US)),
        .measure = archive->measure,
        .subject = ties ? 5 : (int64_t)random_below(random, NODES + 2) - 1,
        .run = 1 + (int64_t)random_below(random, 100000),
        .path = random_below(random, PATH_COUNT),
        .outcome = random_below(random, COUNT_OF(outcome_names)),
    };
    sample.peer = sample.subject > 0 ? (int64_t)random_below(random, NODES + 1) : 0;
    double *values[] = { &sample.values.median, &sample.values.min, &sample.values.p99,
                         &sample.values.max };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        *values[i] = any_value(random, style);
    const char *name = import ? names[random_below(random, COUNT_OF(names))]
                              : arena_printf(archive->arena, "%" PRId64, sample.run);
    return (struct sample_row){ sample, name, import, 0 };
}

static int64_t add(struct archive *archive, struct sample_row *rows, size_t count, int64_t import)
{
    struct pl_error err;
    int64_t added = 0;
    sample_rows_sort(rows, count);
    assert_int_equal(store_rows_add(archive->store, rows, count, import, &added, &err), 0);
    return added;
}

static void add_any(struct archive *archive, size_t count, enum style style, int64_t import)
{
    for (size_t i = 0; i < count; i++)
        *arena_push(archive->arena, archive->rows, archive->count) =
            any_row(archive, style, import);
    assert_int_equal(add(archive, archive->rows + archive->count - count, count, import), count);
}

static int keep_row(void *context, const struct sample_row *row, struct pl_error *err)
{
    (void)err;
    struct archive *archive = context;
    struct sample_row *kept = arena_push(archive->arena, archive->found, archive->found_count);
    *kept = *row;
    kept->run_name = arena_strdup(archive->arena, row->run_name);
    return 0;
}

static void assert_found_all(struct archive *archive)
{
    assert_int_equal(archive->found_count, archive->count);
    sample_rows_sort(archive->rows, archive->count);
    sample_rows_sort(archive->found, archive->count);
    for (size_t i = 0; i < archive->count; i++) {
        assert_int_equal(sample_row_compare(&archive->rows[i], &archive->found[i]), 0);
        assert_int_equal(archive->rows[i].sample.path, archive->found[i].sample.path);
        assert_int_equal(archive->rows[i].import, archive->found[i].import);
    }
    archive->found_count = 0;
}

/* A sum that does not depend on the order. */
struct digest {
    int64_t node;
    uint64_t sum;
};

static int add_to_digest(void *context, const struct sample *sample, struct pl_error *err)
{
    (void)err;
    struct digest *digest = context;
    int64_t node = digest->node;
    if (sample->subject != node && sample->peer != node && !(sample->subject < 0 && node <= 2))
        return 0;
    struct random mixer = { 0 };
    memcpy(&mixer.state, &sample->values.median, sizeof mixer.state);
    const int64_t parts[] = { sample->time_us, sample->subject + sample->peer,
                              sample->run,     sample->path,
                              sample->outcome, sample->imported };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        mixer.state = random_next(&mixer) ^ (uint64_t)parts[i];
    digest->sum += random_next(&mixer);
    return 0;
}

static int add_to_own_digest(void *context, const struct sample *sample, struct pl_error *err)
{
    assert_true(sample->subject < 0 || sample->subject == ((struct digest *)context)->node);
    return add_to_digest(context, sample, err);
}

static void assert_whole(struct archive *archive)
{
    struct pl_error err;
    struct store *store = archive->store;
    for (int64_t day = FIRST_DAY - DAYS; day < FIRST_DAY + DAYS; day++)
        assert_int_equal(store_day_rows(store, archive->measure, day, keep_row, archive, &err), 0);
    assert_found_all(archive);
    for (int64_t node = 1; node <= NODES; node++) {
        int64_t since_us = node % 2 ? 0 : FIRST_DAY * DAY_US + node * HOUR_US;
        int64_t until_us = node % 3 ? 0 : (FIRST_DAY + 1) * DAY_US - HOUR_US;
        struct digest by_day = { node, 0 }, by_node = { node, 0 };
        assert_int_equal(store_samples(store, archive->measure, since_us, until_us, add_to_digest,
                                       &by_day, &err),
                         0);
        assert_int_equal(store_node_samples(store, archive->measure, node, since_us, until_us,
                                            add_to_own_digest, &by_node, &err),
                         0);
        assert_int_equal(by_day.sum, by_node.sum);
    }
}

TEST(samples_outlast_any_order_of_writes_repeats_and_undos)
{
    for (enum style style = 0; style < STYLE_COUNT; style++) {
        struct archive archive;
        struct pl_error err;
        archive_open(&archive, style);
        for (int64_t write = 0; write < 40; write++)
            add_any(&archive, write % 9 == 4 ? 1500 : 1 + write % 3, style, write % (IMPORTS + 1));
        assert_whole(&archive);
        assert_int_equal(add(&archive, archive.rows, archive.count, IMPORTS + 1), 0);
        for (size_t i = 0; i < archive.count; i += 301)
            assert_int_equal(add(&archive, &archive.rows[i], 1, IMPORTS + 1), 0);

        size_t left = archive.count, kept = 0;
        for (int64_t day = FIRST_DAY, removed; day < FIRST_DAY + DAYS;
             day++, left -= (size_t)removed)
            assert_int_equal(
                store_day_remove_import(archive.store, archive.measure, day, 2, &removed, &err), 0);
        for (size_t i = 0; i < archive.count; i++)
            if (archive.rows[i].import != 2)
                archive.rows[kept++] = archive.rows[i];
        assert_int_equal(left, kept);
        archive.count = kept;
        assert_whole(&archive);
        archive_close(&archive);
    }
}

/* An import that holds a launch twice adds a twin to the one that another import stored. */
static void add_twin(struct archive *archive, size_t index, int64_t import)
{
    struct sample_row twin = archive->rows[index];
    twin.import = import;
    twin.repeat = 1;
    assert_int_equal(add(archive, &twin, 1, import), 1);
    *arena_push(archive->arena, archive->rows, archive->count) = twin;
}

static void fill(struct archive *archive, enum style style)
{
    struct pl_error err;
    add_any(archive, 1200, style, 1);
    for (size_t i = 0; i < 1200; i += 100)
        add_twin(archive, i, 2);
    add_any(archive, 1200, style, 0);
    assert_int_equal(store_measure_extend(archive->store, archive->measure, FIRST_DAY * DAY_US,
                                          (FIRST_DAY + DAYS) * DAY_US - 1, &err),
                     0);
}

TEST(redating_moves_the_samples_of_a_false_time_and_loses_none)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct archive archive;
        struct pl_error err;
        archive_open(&archive, 20 + seed);
        fill(&archive, seed % STYLE_COUNT);
        int64_t since_us = FIRST_DAY * DAY_US + (int64_t)random_below(&archive.random, DAY_US);
        int64_t shift_us = 1 + (int64_t)random_below(&archive.random, DAYS * DAY_US);
        int64_t now_us = since_us + (int64_t)random_below(&archive.random, DAY_US);
        assert_int_equal(store_redate(archive.store, since_us, shift_us, now_us, &err), 0);
        for (struct sample_row *row = archive.rows; row < archive.rows + archive.count; row++)
            if (row->sample.time_us >= (row->import ? now_us + 1 : since_us))
                row->sample.time_us -= shift_us;
        assert_whole(&archive);
        archive_close(&archive);
    }
}

TEST(retention_takes_only_whole_days_that_are_rolled_up)
{
    for (enum style style = 0; style < STYLE_COUNT; style++) {
        struct archive archive;
        struct pl_error err;
        archive_open(&archive, 30 + style);
        fill(&archive, style);
        struct store *store = archive.store;
        int64_t day_us = (FIRST_DAY + 1) * DAY_US;
        int64_t before_us = day_us + (int64_t)random_below(&archive.random, DAY_US);
        assert_int_equal(store_end(store, 0, &err), 0);
        assert_int_equal(store_prune_samples(store, before_us, INT64_MAX, &err), 0);
        assert_whole(&archive);

        assert_int_equal(query_run(store_query(store, "DELETE FROM stale_rollups"), &err), 0);
        assert_int_equal(store_prune_samples(store, before_us, INT64_MAX, &err), 0);
        size_t kept = 0;
        for (size_t i = 0; i < archive.count; i++)
            if (archive.rows[i].sample.time_us >= day_us)
                archive.rows[kept++] = archive.rows[i];
        archive.count = kept;
        assert_whole(&archive);
        archive_close(&archive);
    }
}

TEST(a_rename_keeps_every_sample_and_merges_with_no_node_that_has_one)
{
    struct archive archive;
    struct pl_error err;
    archive_open(&archive, 40);
    fill(&archive, SIX_DIGITS);
    struct sample_row *row = arena_push(archive.arena, archive.rows, archive.count);
    *row = any_row(&archive, SIX_DIGITS, 0);
    row->sample.subject = 3;
    row->sample.peer = NODES + 1;
    assert_int_equal(add(&archive, row, 1, 0), 1);

    struct node node = { .id = 5, .name = "5" };
    struct node only_a_peer = { .id = NODES + 1, .name = "13" };
    struct node unmeasured = { .id = NODES + 2, .name = "14" };
    assert_int_equal(store_node_rename(archive.store, &node, "13", &only_a_peer, 1, &err), -1);
    assert_contains(err.text, "has samples of its own");
    assert_int_equal(store_node_rename(archive.store, &node, "14", &unmeasured, 1, &err), 0);
    assert_whole(&archive);
    archive_close(&archive);
}

TEST(a_merged_node_leaves_its_reports_to_the_renamed_one_and_its_id_to_none)
{
    struct archive archive;
    struct pl_error err;
    archive_open(&archive, 41);
    struct store *store = archive.store;
    struct node node = { .id = 5, .name = "5" }, namesake = { .name = "namesake" };
    int64_t later, reporter;
    assert_int_equal(store_node_intern(store, namesake.name, &namesake.id, &err), 0);
    const char *report = "INSERT INTO node_reports SELECT max(id), 1, '' FROM nodes";
    assert_int_equal(query_run(store_query(store, report), &err), 0);

    assert_int_equal(store_node_rename(store, &node, namesake.name, &namesake, 1, &err), 0);
    assert_int_equal(store_node_intern(store, "later", &later, &err), 0);
    assert_int_equal(later, namesake.id + 1);
    query_one_int(store_query(store, "SELECT node FROM node_reports"), &reporter, &err);
    assert_int_equal(reporter, node.id);
    archive_close(&archive);
}

TEST(a_node_is_found_in_every_layer_of_a_crowded_day)
{
    struct archive archive;
    archive_open(&archive, 7);
    for (int64_t import = 1; import <= 5; import++)
        add_any(&archive, 25000, FULL_PRECISION, import % 2);
    struct query *query = store_query(archive.store, "SELECT max(layer) FROM sample_blocks");
    assert_true(query_row(query) && query_int(query, 0) > 1);
    assert_int_equal(query_end(query, &(struct pl_error){ 0 }), 0);
    assert_whole(&archive);
    archive_close(&archive);
}

TEST(pairs_are_found_from_both_ends_as_a_day_outgrows_one_block)
{
    struct archive archive;
    struct pl_error err;
    archive_open(&archive, 8);
    for (int write = 0; write < 6; write++) {
        add_any(&archive, 300, SIX_DIGITS, 0);
        assert_whole(&archive);
        struct query *query = store_query(archive.store, "SELECT 1 FROM sample_blocks WHERE layer");
        assert_int_equal(query_has_row(query, &err), archive.count > 1200);
    }
    archive_close(&archive);
}

static const char sql_view[] =
    "SELECT strftime('%s', time), ifnull(node, -(nodes IS NOT NULL)), peer, ifnull(level + 1, path "
    "IS NOT NULL),"
    "       outcome, value, min, p99, max, ifnull(run, ''), import, typeof(run)"
    " FROM sample_view";

TEST(plain_sql_reads_the_same_samples)
{
    for (enum style style = 0; style < STYLE_COUNT; style++) {
        struct archive archive;
        archive_open(&archive, 10 + style);
        add_any(&archive, 700, style, 0);
        add_any(&archive, 700, style, 1);
        for (size_t i = 0; i < archive.count; i++)
            archive.rows[i].sample.time_us -= archive.rows[i].sample.time_us % SECOND_US;

        struct query *query = store_query(archive.store, sql_view);
        while (query_row(query)) {
            struct sample sample = {
                .time_us = query_int(query, 0) * SECOND_US,
                .measure = archive.measure,
                .subject = query_int(query, 1),
                .peer = query_int(query, 2),
                .path = (enum path)query_int(query, 3),
                .outcome = query_enum(query, 4, outcome_names, COUNT_OF(outcome_names)),
                .values = { query_real(query, 5), query_real(query, 6), query_real(query, 7),
                            query_real(query, 8) },
            };
            struct sample_row row = { sample, query_text(query, 9), query_int(query, 10), 0 };
            assert_string_equal(query_text(query, 11), !row.import     ? "integer"
                                                       : *row.run_name ? "text"
                                                                       : "null");
            keep_row(&archive, &row, NULL);
        }
        assert_int_equal(query_end(query, &(struct pl_error){ 0 }), 0);
        assert_found_all(&archive);
        archive_close(&archive);
    }
}

TEST(a_damaged_block_is_reported)
{
    static const char *const damages[] = { "count = 0", "count = 2", "run_names = x'41'" };
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        struct archive archive;
        struct pl_error err;
        archive_open(&archive, 1);
        add_any(&archive, 100, SIX_DIGITS, 1);
        const char *sql = arena_printf(archive.arena, "UPDATE sample_blocks SET %s", damages[i]);
        assert_int_equal(sqlite3_exec(store_sqlite(archive.store), sql, NULL, NULL, NULL),
                         SQLITE_OK);
        assert_int_equal(
            store_day_rows(archive.store, archive.measure, FIRST_DAY, keep_row, &archive, &err),
            -1);
        assert_contains(err.text, "is damaged");
        archive_close(&archive);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_outlast_any_order_of_writes_repeats_and_undos),
        cmocka_unit_test(redating_moves_the_samples_of_a_false_time_and_loses_none),
        cmocka_unit_test(retention_takes_only_whole_days_that_are_rolled_up),
        cmocka_unit_test(a_rename_keeps_every_sample_and_merges_with_no_node_that_has_one),
        cmocka_unit_test(a_merged_node_leaves_its_reports_to_the_renamed_one_and_its_id_to_none),
        cmocka_unit_test(a_node_is_found_in_every_layer_of_a_crowded_day),
        cmocka_unit_test(pairs_are_found_from_both_ends_as_a_day_outgrows_one_block),
        cmocka_unit_test(plain_sql_reads_the_same_samples),
        cmocka_unit_test(a_damaged_block_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
