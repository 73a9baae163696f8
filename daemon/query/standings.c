#include "query/standings.h"
#include "base/clock.h"
#include "base/memory.h"
#include "query/places.h"
#include <math.h>
#include <stdlib.h>

/* A job gives a node about three samples, so with seven no single job decides. */
enum { LATEST_SAMPLES = 7 };
static const struct node_standing UNMEASURED = { .value = NAN, .expected = NAN, .distance = NAN };

struct held_sample {
    int64_t time_us;
    double value, expected; /* the value is NAN if the launch failed */
};

/* What is known of one node. */
struct latest_samples {
    const struct finding *finding;             /* the gravest that it is in, or NULL */
    struct held_sample latest[LATEST_SAMPLES]; /* newest first */
    size_t count;
    struct held_sample newest; /* of all, even if another culprit explains it */
};

struct standings_reader {
    struct expectations *expectations;
    struct places *places;
    struct latest_samples *nodes; /* by index in the cluster */
    struct node_choice lacking;   /* those that earlier samples may still tell more of */
};

static bool is_now_and_then_anywhere(const struct finding *finding)
{
    return finding->culprit.kind == CULPRIT_GROUP && finding_comes_and_goes(finding);
}

/* What a whole group does now and then must not hide the figure of one of its nodes. */
static bool is_graver(const struct finding *a, const struct finding *b)
{
    if (is_now_and_then_anywhere(a) != is_now_and_then_anywhere(b))
        return is_now_and_then_anywhere(b);
    if (finding_is_failing(a) != finding_is_failing(b))
        return finding_is_failing(a);
    return a->size > b->size;
}

/* The nodes under a link are not in its finding: most of their samples take other links. */
static void assign_findings(struct standings_reader *reader, int64_t time_us)
{
    const struct cluster *cluster = &reader->expectations->survey->cluster;
    for (size_t f = 0; f < reader->expectations->findings.count; f++) {
        const struct finding *finding = reader->expectations->findings.items[f];
        const struct culprit *culprit = &finding->culprit;
        if (!finding_lasted(finding, time_us) || culprit->kind == CULPRIT_LINK)
            continue;
        for (size_t i = 0; i < cluster->count; i++) {
            const struct member *member = culprit_member(culprit, cluster->nodes[i].id);
            bool is_in = member ? member->since_us <= time_us &&
                                      (!member->until_us || time_us < member->until_us)
                                : culprit->kind == CULPRIT_GROUP && !culprit->is_some &&
                                      same(cluster->nodes[i].group, culprit->group);
            const struct finding **own = &reader->nodes[i].finding;
            if (is_in && (!*own || is_graver(finding, *own)))
                *own = finding;
        }
    }
}

/* Ties are broken by value, so that the order of reading makes no difference. */
static bool is_newer(const struct held_sample *a, const struct held_sample *b)
{
    if (a->time_us != b->time_us)
        return a->time_us > b->time_us;
    return isnan(a->value) ? !isnan(b->value) : a->value > b->value;
}

static void keep_latest(struct latest_samples *node, const struct held_sample *sample)
{
    size_t place = node->count;
    for (; place > 0 && is_newer(sample, &node->latest[place - 1]); place--)
        if (place < LATEST_SAMPLES)
            node->latest[place] = node->latest[place - 1];
    if (place < LATEST_SAMPLES)
        node->latest[place] = *sample;
    node->count = MIN(node->count + 1, LATEST_SAMPLES);
}

static int take_point(struct standings_reader *reader, const struct point *point,
                      struct pl_error *err)
{
    const struct expectations *expectations = reader->expectations;
    const struct cluster *cluster = &expectations->survey->cluster;
    struct place nodes;
    if (places_find(reader->places, point, &nodes, err) < 0)
        return -1;
    if ((isnan(point->value) && point->outcome == OUTCOME_OK) ||
        place_count_chosen(expectations->survey, &nodes, &reader->lacking) == 0)
        return 0;

    struct sample_place place;
    expectations_place_set(expectations, point, nodes.nodes, nodes.count, &place);
    struct held_sample sample = { point->time_us, point->value,
                                  expected_value(expectations, point, &place) };
    bool has_culprit = findings_explain(&expectations->findings, &place, point->time_us);

    for (size_t i = 0; i < nodes.count; i++) {
        size_t index = (size_t)(nodes.nodes[i] - cluster->nodes);
        struct latest_samples *node = &reader->nodes[index];
        if (!reader->lacking.has[index] || (i == 1 && nodes.nodes[0] == nodes.nodes[1]))
            continue;
        if (is_newer(&sample, &node->newest))
            node->newest = sample;
        if (!node->finding && !has_culprit)
            keep_latest(node, &sample);
        if (node->finding && finding_explains(node->finding, &place, point->time_us))
            keep_latest(
                node, &(struct held_sample){
                          point->time_us, point->value,
                          expected_but_for(expectations, &node->finding->culprit, point, &place) });
    }
    return 0;
}

static void choose_lacking(struct standings_reader *reader, const struct node_choice *asked)
{
    const struct cluster *cluster = &reader->expectations->survey->cluster;
    struct node_choice *lacking = &reader->lacking;
    lacking->count = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        lacking->has[i] = (asked ? asked->has[i] : !cluster->nodes[i].retired) &&
                          reader->nodes[i].count < LATEST_SAMPLES;
        if (lacking->has[i])
            lacking->items[lacking->count++] = &cluster->nodes[i];
    }
}

/* Goes back a day at a time, each time only for the nodes that still lack samples. */
static int read_days(struct standings_reader *reader, const struct days *days, int64_t time_us,
                     const struct node_choice *asked, struct pl_error *err)
{
    struct survey *survey = reader->expectations->survey;
    int status = 0;
    choose_lacking(reader, asked);
    for (size_t back = 1; back <= days->count && reader->lacking.count > 0 && status == 0; back++) {
        int64_t day_us = days->items[days->count - back].day_us;
        struct extent extent = { .since_us = day_us,
                                 .until_us = MIN(day_us + DAY_US - 1, time_us),
                                 .nodes = &reader->lacking };
        struct points points = { 0 };
        status =
            points_read_all(survey, reader->expectations->measure, &extent, SIZE_MAX, &points, err);
        for (size_t i = 0; i < points.count && status == 0; i++)
            status = take_point(reader, &points.items[i], err);
        points_free(&points);
        choose_lacking(reader, asked);
    }
    return status;
}

/* By the value alone where nothing is expected. */
static double ratio_of(const struct held_sample *sample)
{
    return isnan(sample->expected) ? sample->value : sample->value / sample->expected;
}

static int by_ratio(const void *left, const void *right)
{
    return COMPARE(ratio_of(left), ratio_of(right));
}

/* The middle one, and of two the one nearer to what was expected, so that a lone wild run colours
 * no node. For a fault that comes and goes, the worst. NULL if all failed. */
static const struct held_sample *typical_sample(struct latest_samples *node,
                                                const struct measure *measure)
{
    bool any_expected = false;
    for (size_t i = 0; i < node->count; i++)
        any_expected |= isfinite(node->latest[i].value / node->latest[i].expected);
    size_t count = 0;
    for (size_t i = 0; i < node->count; i++)
        if (isfinite(node->latest[i].value / (any_expected ? node->latest[i].expected : 1)))
            node->latest[count++] = node->latest[i];
    if (count == 0)
        return NULL;
    array_sort(node->latest, count, sizeof *node->latest, by_ratio);
    if (node->finding && !finding_is_failing(node->finding) &&
        finding_comes_and_goes(node->finding))
        return &node->latest[measure->better == BETTER_HIGHER ? 0 : count - 1];
    const struct held_sample *low = &node->latest[(count - 1) / 2],
                             *high = &node->latest[count / 2];
    return fabs(ratio_of(low) - 1) < fabs(ratio_of(high) - 1) ? low : high;
}

static struct node_standing standing_of(struct latest_samples *node, const struct measure *measure)
{
    int64_t last_us = node->count ? node->latest[0].time_us : node->newest.time_us;
    if (!last_us)
        return UNMEASURED;
    struct node_standing standing = { .last_us = last_us };
    size_t failures = 0;
    for (size_t i = 0; i < node->count; i++)
        failures += isnan(node->latest[i].value) != 0;
    standing.samples = MAX(node->count, 1);
    standing.failed = 2 * failures > node->count;

    /* With nothing but the samples of bad partners, it has a value and no distance. */
    const struct held_sample *typical = typical_sample(node, measure);
    standing.value = typical ? typical->value : node->newest.value;
    standing.expected = typical ? typical->expected : node->newest.expected;
    standing.distance = typical ? typical->value / typical->expected - 1 : NAN;
    if (node->finding) {
        standing.incident = node->finding->incident;
        standing.failed = finding_is_failing(node->finding);
        standing.at_times = finding_comes_and_goes(node->finding);
        if (!standing.failed)
            standing.distance = change_of_size(measure, node->finding->size);
    }
    return standing;
}

static int read_nodes(struct standings_reader *reader, int64_t time_us,
                      const struct node_choice *nodes, struct pl_error *err)
{
    struct survey *survey = reader->expectations->survey;
    const struct measure *measure = reader->expectations->measure;
    struct extent extent = { .until_us = time_us };
    struct days days;
    if (survey_last_days(survey, measure, &extent, err) < 0 ||
        survey_days(survey, measure, &extent, &days, err) < 0 ||
        expectations_find_faults(reader->expectations, extent.since_us, time_us, err) < 0)
        return -1;
    assign_findings(reader, time_us);

    reader->lacking.items = arena_new(survey->arena, const struct node *, survey->cluster.count);
    reader->lacking.has = arena_new(survey->arena, bool, survey->cluster.count);
    reader->places = places_create(survey);
    reader->expectations->is_undirected = true;
    int status = read_days(reader, &days, time_us, nodes, err);
    reader->expectations->is_undirected = false;
    places_destroy(reader->places);
    return status;
}

int standings_open(struct survey *survey, int64_t time_us, struct expectations *expectations,
                   struct pl_error *err)
{
    return expectations_open(survey, time_us - RECENT_DAYS * DAY_US, time_us, expectations, err);
}

int standings_at(struct expectations *expectations, const struct measure *measure, int64_t time_us,
                 const struct node_choice *nodes, struct node_standing **standings,
                 struct pl_error *err)
{
    struct survey *survey = expectations->survey;
    size_t count = survey->cluster.count;
    struct standings_reader reader = { expectations,
                                       .nodes = xcalloc(count, sizeof *reader.nodes) };
    int status = measure ? expectations_choose(expectations, measure, time_us, err) : 0;
    if (measure && status == 0)
        status = read_nodes(&reader, time_us, nodes, err);
    expectations_close(expectations);
    if (!*standings)
        *standings = arena_new(survey->arena, struct node_standing, count);
    for (size_t i = 0; i < count; i++)
        (*standings)[i] = measure ? standing_of(&reader.nodes[i], measure) : UNMEASURED;
    free(reader.nodes);
    return status;
}
