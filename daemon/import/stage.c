/* Checking an import's rows and setting them aside. stage_store.c stores them. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "import/checks.h"
#include "import/staged.h"
#include "store/former_names.h"
#include "store/nodes.h"
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FACT_BYTES = 65536,
    MAX_MEASURES = 200000,
    MAX_PLACES = 1000000,
    MAX_SET_MEMBERS = 50000000,
};

struct metric_past {
    struct strings units;
    int64_t last_us;                /* in the store */
    const struct measure *directed; /* the newest stored one that has a direction */
    bool is_undirected;
};

static void key_add(struct text *key, const char *part)
{
    text_append(key, part ? part : "", (part ? strlen(part) : 0) + 1);
}

static struct metric_past *past_of(struct stage *stage, const struct measure *measure)
{
    struct text key = { 0 };
    key_add(&key, measure->check);
    key_add(&key, measure->metric);
    struct metric_past *past = map_slot(stage->metrics, key.data, key.length);
    text_free(&key);
    return past;
}

static void add_names(struct stage *stage, const struct measure *measure, bool is_stored)
{
    lookalikes_add(stage->lookalikes, NAME_OF_CHECK, measure->check, is_stored);
    lookalikes_add(stage->lookalikes, NAME_OF_METRIC, measure->metric, is_stored);
    lookalikes_add(stage->lookalikes, NAME_OF_STACK, measure->stack, is_stored);
    lookalikes_add(stage->lookalikes, NAME_OF_VARIANT, measure->variant, is_stored);
}

static int recall_metrics(struct stage *stage, struct pl_error *err)
{
    if (store_measure_spans(stage->store, stage->arena, &stage->stored_spans,
                            &stage->stored_span_count, err) < 0 ||
        store_measures(stage->store, stage->arena, &stage->stored, err) < 0)
        return -1;
    const struct measure_span *spans = stage->stored_spans;
    for (size_t i = 0; i < stage->stored_span_count; i++) {
        const struct measure *measure = measures_find(&stage->stored, spans[i].measure);
        add_names(stage, measure, true);
        struct metric_past *past = past_of(stage, measure);
        past->last_us = MAX(past->last_us, spans[i].last_us);
        if (measure->better != BETTER_NEITHER)
            past->directed = measure;
        if (!strings_contain(&past->units, measure->unit))
            strings_add(&past->units, stage->arena, measure->unit);
    }
    return 0;
}

struct stage *stage_create(struct store *store, const struct config *config,
                           const struct import_options *options, struct arena *arena,
                           struct pl_error *err)
{
    struct stage *stage = xcalloc(1, sizeof *stage);
    *stage = (struct stage){
        .store = store,
        .config = config,
        .options = options,
        .arena = arena,
        .measures = map_create(sizeof(struct staged_measure)),
        .places = map_create(sizeof(struct staged_place)),
        .metrics = map_create(sizeof(struct metric_past)),
        .undated = map_create(sizeof(int64_t)),
        .nodes = map_create(1),
        .lookalikes = lookalikes_create(arena),
        .samples = sorter_create(config->state_dir, staged_sample_compare),
        .facts = sorter_create(config->state_dir, staged_fact_compare),
    };
    stage->former_names = store_former_names(store, stage->arena, err);
    if (stage->former_names && recall_metrics(stage, err) == 0)
        return stage;
    stage_destroy(stage);
    return NULL;
}

void stage_destroy(struct stage *stage)
{
    if (!stage)
        return;
    sorter_destroy(stage->samples);
    sorter_destroy(stage->facts);
    map_destroy(stage->measures);
    map_destroy(stage->places);
    map_destroy(stage->metrics);
    map_destroy(stage->undated);
    map_destroy(stage->nodes);
    lookalikes_destroy(stage->lookalikes);
    map_destroy(stage->former_names);
    text_free(&stage->key);
    free(stage);
}

int stage_finish(struct stage *stage, struct pl_error *err)
{
    struct cluster cluster;
    if (stage_place_crashes(stage, err) < 0 ||
        store_cluster(stage->store, stage->config, stage->arena, &cluster, err) < 0)
        return -1;
    for (size_t i = 0; i < cluster.count; i++)
        lookalikes_add(stage->lookalikes, NAME_OF_NODE, cluster.nodes[i].name, true);
    for (size_t i = 0; i < map_count(stage->nodes); i++)
        lookalikes_add(stage->lookalikes, NAME_OF_NODE, map_key_at(stage->nodes, i), false);
    struct map *checks = map_create(1);
    for (size_t i = 0; i < map_count(stage->measures); i++) {
        const struct measure *measure =
            &((struct staged_measure *)map_value_at(stage->measures, i))->measure;
        add_names(stage, measure, false);
        if (!map_find_name(checks, measure->check))
            strings_add(&stage->summary.checks, stage->arena, measure->check);
        map_slot_name(checks, measure->check);
    }
    map_destroy(checks);
    stage->summary.lookalikes = lookalikes_found(stage->lookalikes);
    return 0;
}

const struct import_summary *stage_summary(const struct stage *stage)
{
    return &stage->summary;
}

/* ------------------------------------------------------------------------------------ checking */

static int check_measure(struct stage *stage, const struct measure *measure, struct pl_error *err)
{
    const char *const names[][2] = {
        { "check", measure->check },     { "metric", measure->metric }, { "stack", measure->stack },
        { "variant", measure->variant }, { "rail", measure->rail },     { "unit", measure->unit },
    };
    if (is_empty(measure->check) || is_empty(measure->metric))
        return pl_refuse(err, "the %s is empty", is_empty(measure->check) ? "check" : "metric");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (require_name(names[i][0], names[i][1], err) < 0)
            return -1;
    if (unit_check(measure->unit, err) < 0)
        return -1;
    if (map_count(stage->measures) == MAX_MEASURES)
        return pl_fail(err, "one import may hold %d measures, and this has more", MAX_MEASURES);

    const struct strings *units = &past_of(stage, measure)->units;
    if (units->count && !strings_contain(units, measure->unit) && !stage->options->new_units)
        return pl_refuse(err,
                         "the unit \"%s\" does not fit %s of %s, which has been in \"%s\" so far "
                         "(--new-units keeps both, apart)",
                         measure->unit, measure->metric, measure->check, units->items[0]);
    return 0;
}

/* ---------------------------------------------------------------------------------- numbering */

static int admit_node(struct stage *stage, const char *name, struct pl_error *err)
{
    if (map_find_name(stage->nodes, name))
        return 0;
    if (require_node_name(stage->store, name, err) < 0)
        return -1;
    map_slot_name(stage->nodes, name);
    return map_count(stage->nodes) <= MAX_PLACES
               ? 0
               : pl_fail(err, "one import may name %d nodes, and this has more", MAX_PLACES);
}

static int count_nodes(struct stage *stage, const char *hostlist, int *count, struct pl_error *err)
{
    if (!hostlist[strspn(hostlist, DIGITS)])
        return pl_refuse(err, "nodes \"%.20s\" is no hostlist; a count goes in node_count",
                         hostlist);
    struct arena *arena = arena_create();
    struct strings names;
    int result = hostlist_expand(hostlist, arena, &names, err);
    *count = (int)names.count;
    for (size_t i = 0; result == 0 && i < names.count; i++)
        result = admit_node(stage, names.items[i], err);
    if (result == 0 && (stage->set_members += *count) > MAX_SET_MEMBERS)
        result = pl_fail(
            err, "the sets of nodes in one import may have %d members in all, and these have more",
            MAX_SET_MEMBERS);
    arena_destroy(arena);
    return result < 0 ? -1 : require_text("hostlist", hostlist, SIZE_MAX, err);
}

/* Checks a name or a hostlist, unless it has been met; a new one has no number yet. */
static int check_place(struct stage *stage, const char *name, bool is_list,
                       struct staged_place *place, struct pl_error *err)
{
    *place = (struct staged_place){ 0 };
    if (is_empty(name))
        return 0;
    const struct staged_place *met = map_find_name(stage->places, name);
    *place = met ? *met : (struct staged_place){ .node_count = 1 };
    if (met && (is_list || met->node_count == 1))
        return 0;
    if (map_count(stage->places) >= MAX_PLACES)
        return pl_fail(err, "one import may name %d nodes and sets, and this has more", MAX_PLACES);
    if (is_list)
        return count_nodes(stage, name, &place->node_count, err);
    return admit_node(stage, name, err);
}

static int32_t number_place(struct stage *stage, const char *name,
                            const struct staged_place *checked)
{
    if (checked->number || is_empty(name))
        return checked->number;
    struct staged_place *place = map_slot_name(stage->places, name);
    if (!place->number)
        *place = (struct staged_place){ (int32_t)map_count(stage->places), checked->node_count, 0 };
    return place->number;
}

static enum better configured_direction(const struct config *config, const struct measure *measure)
{
    const struct check *check = config_check(config, measure->check);
    for (size_t i = 0; check && i < check->metric_count; i++)
        if (same(check->metrics[i].name, measure->metric))
            return check->metrics[i].better;
    return measure->better;
}

static void keep_measure(struct stage *stage, struct measure *measure, bool has_direction)
{
    const char **strings[] = { &measure->check,  &measure->stack, &measure->variant,
                               &measure->metric, &measure->rail,  &measure->unit };
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = is_empty(*strings[i]) ? "" : arena_strdup(stage->arena, *strings[i]);
    struct metric_past *past = past_of(stage, measure);
    if (!has_direction && past->directed && same(past->directed->unit, measure->unit))
        measure->better = past->directed->better;
    if (!has_direction)
        measure->better = configured_direction(stage->config, measure);
    if (!strings_contain(&past->units, measure->unit))
        strings_add(&past->units, stage->arena, measure->unit);
    if (!has_direction && measure->better == BETTER_NEITHER && !past->is_undirected) {
        past->is_undirected = true;
        strings_add(&stage->summary.undirected, stage->arena, measure->metric);
    }
}

static struct staged_measure *number_measure(struct stage *stage, const struct measure *measure,
                                             bool has_direction, struct pl_error *err)
{
    const int64_t shape[] = { measure->bytes, measure->node_count, measure->ranks,
                              measure->threads };
    const char *const names[] = { measure->check,  measure->stack, measure->variant,
                                  measure->metric, measure->rail,  measure->unit };
    struct staged_measure *last = stage->last_measure;
    if (last && measures_match(&last->measure, measure))
        return last;
    struct text *key = &stage->key;
    text_clear(key);
    text_append(key, shape, sizeof shape);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        key_add(key, names[i]);

    struct staged_measure *staged = map_find(stage->measures, key->data, key->length);
    if (staged || check_measure(stage, measure, err) < 0)
        return staged;
    int32_t number = (int32_t)map_count(stage->measures);
    staged = map_slot(stage->measures, key->data, key->length);
    *staged = (struct staged_measure){ *measure, number, .first_us = INT64_MAX };
    keep_measure(stage, &staged->measure, has_direction);
    return staged;
}

static void count_sample(struct stage *stage, struct staged_measure *measure, int64_t time_us)
{
    struct import_summary *summary = &stage->summary;
    int64_t retention_us = stage->config->retention_us;
    if (time_us < measure->first_us) {
        measure->first_us = time_us;
        summary->precedes_stored |= time_us < past_of(stage, &measure->measure)->last_us;
    }
    measure->last_us = MAX(measure->last_us, time_us);
    summary->first_us = summary->samples ? MIN(summary->first_us, time_us) : time_us;
    summary->last_us = MAX(summary->last_us, time_us);
    summary->past_retention += retention_us && time_us < stage->options->now_us - retention_us;
    summary->samples++;
}

int stage_add(struct stage *stage, const struct reading *reading, const struct origin *origin,
              struct pl_error *err)
{
    bool is_list = is_empty(reading->node);
    const char *subject = is_list ? reading->nodes : reading->node;
    const char *run_name = reading->run ? reading->run : "";
    struct staged_place own, peer;
    if (is_list && !is_empty(reading->peer))
        return pl_refuse(err, "there is a peer but no node");
    if (require_time(reading->time_us, stage->options->now_us, err) < 0 ||
        require_values(reading, err) < 0 || require_name("run", run_name, err) < 0 ||
        check_place(stage, subject, is_list, &own, err) < 0 ||
        check_place(stage, reading->peer, false, &peer, err) < 0)
        return -1;

    if (origin->is_rowless) {
        if (check_measure(stage, &reading->measure, err) < 0)
            return -1;
        stage_keep_crash(stage, reading, origin);
        return 0;
    }

    struct measure shaped = reading->measure;
    if (!shaped.node_count)
        shaped.node_count = own.node_count + (same(subject, reading->peer) ? 0 : peer.node_count);
    struct staged_measure *measure =
        number_measure(stage, &shaped, origin->direction != DIRECTION_GUESSED, err);
    if (!measure)
        return -1;
    stage->last_measure = measure;
    if (origin->direction == DIRECTION_STATED) {
        measure->measure.better = shaped.better;
        measure->is_direction_stated = true;
    }

    size_t name_size = strlen(run_name) + 1;
    struct staged_sample *sample =
        sorter_add(stage->samples,
                   MAX(sizeof *sample, offsetof(struct staged_sample, run_name) + name_size), err);
    if (!sample)
        return -1;
    *sample = (struct staged_sample){
        .time_us = reading->time_us,
        .values = reading->values,
        .measure = measure->number,
        .subject = number_place(stage, subject, &own),
        .peer = number_place(stage, reading->peer, &peer),
        .sheet = origin->sheet,
        .path = origin->path,
        .outcome = reading->outcome,
    };
    memcpy(sample->run_name, run_name, name_size);
    count_sample(stage, measure, reading->time_us);
    return 0;
}

int stage_reading(struct stage *stage, const struct reading *reading, const struct origin *origin,
                  struct pl_error *err)
{
    const struct map *names = stage->former_names;
    if (map_count(names) == 0)
        return stage_add(stage, reading, origin, err);

    struct arena *arena = is_empty(reading->nodes) ? NULL : arena_create();
    struct reading renamed = *reading;
    renamed.node = present_name(names, reading->node, reading->time_us);
    renamed.peer = present_name(names, reading->peer, reading->time_us);
    if (arena)
        renamed.nodes = present_hostlist(names, reading->nodes, reading->time_us, arena);
    int result = stage_add(stage, &renamed, origin, err);
    stage->summary.of_renamed_nodes +=
        result == 0 && (renamed.node != reading->node || renamed.peer != reading->peer ||
                        renamed.nodes != reading->nodes);
    arena_destroy(arena);
    return result;
}

int stage_fact(struct stage *stage, const struct fact *fact, struct pl_error *err)
{
    const char *node = present_name(stage->former_names, fact->node, fact->time_us);
    const char *const parts[][2] = {
        { "node", node },         { "stack", fact->stack },
        { "check", fact->check }, { "variant", fact->variant },
        { "fact", fact->name },   { "value", fact->value },
    };
    if (is_empty(fact->name))
        return pl_refuse(err, "the fact has no name");
    if (require_time(fact->time_us, stage->options->now_us, err) < 0 ||

        require_text("value", fact->value, MAX_FACT_BYTES, err) < 0 ||
        (!is_empty(node) && admit_node(stage, node, err) < 0))
        return -1;
    struct text *strings = &stage->key;
    text_clear(strings);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (i + 1 < COUNT_OF(parts) && require_name(parts[i][0], parts[i][1], err) < 0)
            return -1;
        key_add(strings, parts[i][1]);
    }

    struct staged_fact *staged = sorter_add(stage->facts, sizeof *staged + strings->length, err);
    if (!staged)
        return -1;
    *staged = (struct staged_fact){ fact->time_us, stage->summary.facts++ };
    stage->summary.of_renamed_nodes += node != fact->node;
    memcpy(staged->strings, strings->data, strings->length);
    return 0;
}

int stage_undated(struct stage *stage, const char *key, bool recall, int64_t *time_us,
                  struct pl_error *err)
{
    int64_t *kept_us = map_slot_name(stage->undated, key);
    if (!*kept_us && recall && store_undated_time(stage->store, key, kept_us, err) < 0)
        return -1;
    if (!*kept_us || !recall)
        *kept_us = *time_us;
    bool differs = *kept_us != *time_us;
    *time_us = *kept_us;
    return differs;
}
