/* Rows come in order of time, then of their text, so the same data gives the same bytes in any
 * database. Samples are fetched and sorted a day at a time. */
#include "query/export.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/sorter.h"
#include "query/names.h"
#include "query/survey.h"
#include "render/csv.h"
#include "store/facts.h"
#include "store/nodes.h"
#include "store/sample_rows.h"
#include "store/samples.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_HEADER                                                                          \
    "time,check,metric,value,unit,bytes,node,peer,nodes,ranks,stack,variant,rail,run,outcome," \
    "min,p99,max,threads,node_count,path,better\n"

enum { PIECE_BYTES = 64 << 10 };

struct line {
    int64_t time_us;
    char rest[]; /* all that follows the time */
};

/* A measure, with its runs of cells spelt out once. */
struct measure_cells {
    int64_t measure, next_day;
    const char *before_value, *before_node, *before_run, *before_path, *last;
};

struct place_cell {
    const char *cell;
    bool wanted;
    const char *group; /* NULL without nodes, or if no group was asked for */
};

struct export
{
    struct arena *arena;
    const char *header; /* until it is written */
    int64_t since_us, until_us;
    struct map *wanted_nodes; /* by name; empty for all */
    struct extent extent;     /* for its group and paths */
    struct cluster cluster;   /* empty unless the filter has a group or a switch */

    struct measure_cells *series, *current;
    size_t series_count;
    struct sorter *lines; /* NULL between days */

    /* These last while a day is fetched. */
    struct store *store;
    struct arena *day_arena;
    struct map *places;
    struct text text;
};

static int compare_lines(const void *a, const void *b)
{
    const struct line *x = a, *y = b;
    return x->time_us != y->time_us ? COMPARE(x->time_us, y->time_us) : strcmp(x->rest, y->rest);
}

static void add_cell(struct text *text, const char *cell)
{
    text_add(text, ",");
    text_add_csv_text(text, cell);
}

static void add_number(struct text *text, double value)
{
    text_add(text, ",");
    text_add_csv_number(text, value);
}

static void add_count(struct text *text, int64_t count, int64_t absent)
{
    text_add(text, ",");
    if (count != absent)
        text_printf(text, "%" PRId64, count);
}

static int keep_line(struct export *export, int64_t time_us, struct pl_error *err)
{
    struct text *text = &export->text;
    text_add(text, "\n");
    struct line *line = sorter_add(export->lines, sizeof *line + text->length + 1, err);
    if (!line)
        return -1;
    line->time_us = time_us;
    memcpy(line->rest, text->data, text->length);
    text_clear(text);
    return 0;
}

static bool is_wanted(const struct export *export, const char *node)
{
    return map_count(export->wanted_nodes) == 0 || map_find_name(export->wanted_nodes, node);
}

/* ------------------------------------------------------------------------------------- samples */

static struct measure_cells spell_series(const struct measure *measure, struct arena *arena)
{
    struct measure_cells series = { .measure = measure->id };
    struct text text = { 0 };
    add_cell(&text, measure->check);
    add_cell(&text, measure->metric);
    series.before_value = text_finish(&text, arena);
    add_cell(&text, measure->unit);
    add_count(&text, measure->bytes, NO_BYTES);
    series.before_node = text_finish(&text, arena);
    add_count(&text, measure->ranks, 0);
    add_cell(&text, measure->stack);
    add_cell(&text, measure->variant);
    add_cell(&text, measure->rail);
    series.before_run = text_finish(&text, arena);
    add_count(&text, measure->threads, 0);
    add_count(&text, measure->node_count, 0);
    series.before_path = text_finish(&text, arena);
    series.last = better_names[measure->better];
    return series;
}

static const struct place_cell *find_place(struct export *export, int64_t subject,
                                           struct pl_error *err)
{
    struct place_cell *place = map_slot(export->places, &subject, sizeof subject);
    if (place->cell)
        return place;
    struct arena *scratch = arena_create();
    struct strings names;
    int result = store_subject_names(export->store, subject, scratch, &names, err);
    place->wanted = is_wanted(export, "");
    for (size_t i = 0; i < names.count; i++) {
        const struct node *node =
            export->extent.group ? cluster_node_named(&export->cluster, names.items[i]) : NULL;
        place->wanted |= is_wanted(export, names.items[i]);
        place->group = node ? group_join(place->group, node->group) : place->group;
    }
    struct text cell = { 0 };
    text_add_csv_text(&cell,
                      names.count == 1 ? names.items[0] : hostlist_compress(&names, scratch));
    place->cell = text_finish(&cell, export->day_arena);
    arena_destroy(scratch);
    return result < 0 ? NULL : place;
}

static int keep_sample(void *context, const struct sample_row *row, struct pl_error *err)
{
    struct export *export = context;
    const struct measure_cells *series = export->current;
    const struct sample *sample = &row->sample;
    if (sample->time_us < export->since_us || sample->time_us > export->until_us)
        return 0;
    const struct place_cell *subject = find_place(export, sample->subject, err);
    const struct place_cell *peer = subject ? find_place(export, sample->peer, err) : NULL;
    if (!peer)
        return -1;
    struct cohort cohort = { peer->group ? group_join(subject->group, peer->group) : subject->group,
                             sample->path };
    if ((!subject->wanted && !peer->wanted) || !extent_allows(&export->extent, &cohort))
        return 0;

    struct text *text = &export->text;
    bool is_set = sample->subject < 0;
    text_add(text, series->before_value);
    add_number(text, sample->values.median);
    text_printf(text, "%s,%s,%s,%s%s", series->before_node, is_set ? "" : subject->cell, peer->cell,
                is_set ? subject->cell : "", series->before_run);
    add_cell(text, row->run_name);
    add_cell(text, outcome_names[sample->outcome]);
    add_number(text, sample->values.min);
    add_number(text, sample->values.p99);
    add_number(text, sample->values.max);
    text_add(text, series->before_path);
    add_cell(text, sample->path == PATH_UNKNOWN ? "" : path_names[MIN(sample->path, PATH_ACROSS)]);
    add_cell(text, series->last);
    return keep_line(export, sample->time_us, err);
}

static int fetch_day(struct export *export, struct store *store, int64_t day, struct pl_error *err)
{
    export->store = store;
    export->day_arena = arena_create();
    export->places = map_create(sizeof(struct place_cell));
    export->lines = sorter_create(NULL, compare_lines);
    int result = 0;
    for (size_t i = 0; result == 0 && i < export->series_count; i++) {
        struct measure_cells *series = export->current = &export->series[i];
        if (series->next_day != day)
            continue;
        series->next_day++;
        result = store_day_rows(store, series->measure, day, keep_sample, export, err);
        if (result == 0)
            result = store_seek_day(store, series->measure, &series->next_day, err);
    }
    map_destroy(export->places);
    arena_destroy(export->day_arena);
    return result < 0 ? -1 : sorter_sort(export->lines, NULL, NULL, err);
}

/* Returns 1, 0 if no day is left, or -1. */
static int fetch_next_day(struct export *export, struct store *store, struct pl_error *err)
{
    int64_t day = NO_DAY;
    for (size_t i = 0; i < export->series_count; i++)
        day = MIN(day, export->series[i].next_day);
    if (day > day_of(export->until_us))
        return 0;
    return fetch_day(export, store, day, err) < 0 ? -1 : 1;
}

static int choose_series(struct export *export, struct store *store, const struct config *config,
                         const struct filter *filter, struct pl_error *err)
{
    struct measures measures;
    if (store_measures(store, export->arena, &measures, err) < 0 ||
        names_require_measure(config, export->arena, filter, &measures, err) < 0)
        return -1;
    for (size_t i = 0; i < measures.count; i++) {
        const struct measure *measure = &measures.items[i];
        if (!filter_matches(filter, measure))
            continue;
        struct measure_cells *series =
            arena_push(export->arena, export->series, export->series_count);
        *series = spell_series(measure, export->arena);
        series->next_day = day_of(export->since_us);
        if (store_seek_day(store, series->measure, &series->next_day, err) < 0)
            return -1;
    }
    return 0;
}

/* --------------------------------------------------------------------------------------- facts */

struct fact_choice {
    struct export *export;
    const struct filter *filter;
};

static int keep_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    const struct fact_choice *choice = context;
    const struct filter *filter = choice->filter;
    if (!is_wanted(choice->export, fact->node) ||
        !fact_concerns(fact, filter->stack, filter->check, filter->variant))
        return 0;
    text_add_csv_fact(&choice->export->text, fact);
    return keep_line(choice->export, fact->time_us, err);
}

static int fetch_facts(struct export *export, struct store *store, const struct filter *filter,
                       struct pl_error *err)
{
    struct fact_choice choice = { export, filter };
    export->lines = sorter_create(NULL, compare_lines);
    if (store_facts_between(store, export->since_us, export->until_us, keep_fact, &choice, err) < 0)
        return -1;
    return sorter_sort(export->lines, NULL, NULL, err);
}

/* -------------------------------------------------------------------------------------- stream */

static int write_lines(struct export *export, struct text *out, struct pl_error *err)
{
    struct label time = { "" };
    int64_t time_us = -1;
    for (size_t end = out->length + PIECE_BYTES; out->length < end;) {
        const void *record;
        int more = sorter_next(export->lines, &record, err);
        if (more <= 0) {
            sorter_destroy(export->lines);
            export->lines = NULL;
            return more;
        }
        const struct line *line = record;
        if (line->time_us != time_us)
            time = time_iso_exact(line->time_us);
        time_us = line->time_us;
        text_add(out, time.text);
        text_add(out, line->rest);
    }
    return 0;
}

int export_next(struct export *export, struct store *store, struct text *out, struct pl_error *err)
{
    if (export->header) {
        text_add(out, export->header);
        export->header = NULL;
        return 1;
    }
    int more = export->lines ? 1 : fetch_next_day(export, store, err);
    return more > 0 && write_lines(export, out, err) < 0 ? -1 : more;
}

void export_destroy(struct export *export)
{
    if (!export)
        return;
    sorter_destroy(export->lines);
    map_destroy(export->wanted_nodes);
    text_free(&export->text);
    arena_destroy(export->arena);
    free(export);
}

static int choose_places(struct export *export, struct store *store, const struct config *config,
                         struct filter filter, struct pl_error *err)
{
    struct survey survey = survey_start(store, config, 0, export->arena);
    if (names_require_node(store, export->arena, &filter.nodes, err) < 0 ||
        survey_narrow_nodes(&survey, &filter, err) < 0)
        return -1;
    export->wanted_nodes = map_of_names(&filter.nodes);
    export->cluster = survey.cluster;
    export->extent = (struct extent){ .group = arena_strdup(export->arena, filter.group),
                                      .paths = filter.paths };
    /* The export may outlive the configuration, whose strings these are. */
    for (size_t i = 0; i < export->cluster.count; i++)
        export->cluster.nodes[i].group =
            arena_strdup(export->arena, export->cluster.nodes[i].group);
    return 0;
}

struct export *export_create(struct store *store, const struct config *config,
                             const struct filter *filter, bool of_facts, struct pl_error *err)
{
    struct export *export = xcalloc(1, sizeof *export);
    *export = (struct export){
        .arena = arena_create(),
        .header = of_facts ? CSV_FACT_HEADER : SAMPLE_HEADER,
        .since_us = filter->since_us,
        .until_us = filter->until_us ? filter->until_us : INT64_MAX,
    };
    if (choose_places(export, store, config, *filter, err) == 0 &&
        (of_facts ? fetch_facts(export, store, filter, err)
                  : choose_series(export, store, config, filter, err)) == 0)
        return export;
    export_destroy(export);
    return NULL;
}
