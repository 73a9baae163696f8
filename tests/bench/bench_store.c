/* The bytes that a pair sample takes as live jobs store it: a launch at a time, at any microsecond,
 * with four values of six digits, as the probe prints them. Beside it is a plain table with the
 * same samples and an index on each end of the pair. */
#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "store/query.h"
#include "store/sample_rows.h"
#include "support/normal.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_DAY = 20000, RUNS_PER_JOB = 12 /* with the other checks' */ };

static const struct cluster_shape {
    int nodes, job_nodes, rounds, visits_a_day, days;
} shapes[] = {
    { 1000, 2, 1, 6, 10 }, { 1000, 2, 1, 1, 40 }, { 1000, 16, 3, 6, 5 }, { 10000, 2, 1, 2, 3 },
    { 64, 2, 1, 6, 100 },  { 8, 2, 1, 6, 365 },   { 2, 2, 1, 1, 1000 },
};

static const char sql_plain_table[] =
    "CREATE TEMP TABLE plain (measure, time, node, peer, run, median, min, p99, max);"
    "CREATE INDEX by_node ON plain (measure, node, time);"
    "CREATE INDEX by_peer ON plain (measure, peer, time)";
static const char sql_plain_add[] = "INSERT INTO plain VALUES (:measure, :time, :node, :peer, :run,"
                                    "                          :median, :min, :p99, :max)";

static void require(int result, const struct pl_error *err)
{
    if (result < 0) {
        fprintf(stderr, "%s\n", err->text);
        exit(1);
    }
}

static int64_t ask(struct store *store, const char *sql)
{
    struct pl_error err;
    struct query *query = store_query(store, sql);
    int64_t answer = query_row(query) ? query_int(query, 0) : 0;
    require(query_end(query, &err), &err);
    return answer;
}

static double printed(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    return strtod(text, NULL);
}

/* One pair in a hundred is three times as slow, and the tails are long. */
static struct values any_values(struct random *random, double level)
{
    double median = level * exp(0.1 * random_normal(random)) * (random_below(random, 100) ? 1 : 3);
    double p99 = median * (1 + exp(random_normal(random) - 1));
    return (struct values){ printed(median), printed(median * (1 - 0.1 * random_uniform(random))),
                            printed(p99), printed(p99 * (1 + exp(1.5 * random_normal(random)))) };
}

static void add_plainly(struct store *store, const struct sample *sample)
{
    struct pl_error err;
    struct query *query = store_query(store, sql_plain_add);
    query_bind_int(query, ":measure", sample->measure);
    query_bind_int(query, ":time", sample->time_us);
    query_bind_int(query, ":node", sample->subject);
    query_bind_int(query, ":peer", sample->peer);
    query_bind_int(query, ":run", sample->run);
    query_bind_real(query, ":median", sample->values.median);
    query_bind_real(query, ":min", sample->values.min);
    query_bind_real(query, ":p99", sample->values.p99);
    query_bind_real(query, ":max", sample->values.max);
    require(query_run(query, &err), &err);
}

/* Latency and bandwidth for each pair of each round. Returns how many samples that is. */
static int64_t launch(struct store *store, const struct cluster_shape *shape, int64_t run,
                      int64_t time_us, struct random *random)
{
    static const double levels[] = { 1.1, 23000 };
    char run_name[24];
    snprintf(run_name, sizeof run_name, "%" PRId64, run);
    struct sample_row *rows = NULL;
    size_t count = 0;
    for (int pair = 0; pair < shape->job_nodes / 2 * shape->rounds; pair++) {
        size_t node = random_below(random, (size_t)shape->nodes);
        size_t peer =
            (node + 1 + random_below(random, (size_t)shape->nodes - 1)) % (size_t)shape->nodes;
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            struct sample sample = { .time_us = time_us,
                                     .measure = (int64_t)i + 1,
                                     .subject = (int64_t)node + 1,
                                     .peer = (int64_t)peer + 1,
                                     .run = run,
                                     .path = PATH_SAME_SWITCH + random_below(random, 3),
                                     .values = any_values(random, levels[i]) };
            *array_push(rows, count) =
                (struct sample_row){ .sample = sample, .run_name = run_name };
            add_plainly(store, &sample);
        }
    }
    struct pl_error err;
    int64_t added = 0;
    sample_rows_sort(rows, count);
    require(store_rows_add(store, rows, count, 0, &added, &err), &err);
    free(rows);
    return added;
}

static void measure_shape(const struct cluster_shape *shape)
{
    char folder[] = "/tmp/plumbline-XXXXXX";
    struct pl_error err;
    struct store *store = store_open(mkdtemp(folder), STORE_WRITE, &err);
    require(store ? store_begin(store, &err) : -1, &err);
    sqlite3_exec(store_sqlite(store), sql_plain_table, NULL, NULL, NULL);
    int64_t empty_pages = ask(store, "PRAGMA page_count"), started_us = clock_mono_us();

    struct random random = { 1 };
    int64_t samples = 0, jobs_a_day = shape->nodes / shape->job_nodes * shape->visits_a_day;
    int64_t jobs = jobs_a_day * shape->days, gap_us = DAY_US / jobs_a_day;
    for (int64_t job = 0; job < jobs; job++) {
        int64_t time_us =
            FIRST_DAY * DAY_US + job * gap_us + (int64_t)random_below(&random, (size_t)gap_us);
        samples += launch(store, shape, 1000000 + job * RUNS_PER_JOB, time_us, &random);
    }
    double page_bytes = (double)ask(store, "PRAGMA page_size");
    double bytes = page_bytes * (double)(ask(store, "PRAGMA page_count") - empty_pages);
    printf("%5d nodes, jobs of %2d, %d visits a day: %5.1f bytes a sample (target: 40); a plain "
           "table: %.0f; %.2f MB a day; %.2f ms a launch\n",
           shape->nodes, shape->job_nodes, shape->visits_a_day, bytes / (double)samples,
           page_bytes * (double)ask(store, "PRAGMA temp.page_count") / (double)samples,
           bytes / shape->days / 1e6, (double)(clock_mono_us() - started_us) / 1e3 / (double)jobs);
    store_close(store);
    require(folder_remove(folder, &err), &err);
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        measure_shape(&shapes[i]);
    return 0;
}
