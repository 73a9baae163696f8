/* node: one node beside its group, in its measures, facts and error counters. */
#include "api/api.h"
#include "api/peers.h"
#include "base/clock.h"
#include "query/census.h"
#include "render/json.h"
#include "store/facts.h"

enum { PEER_SAMPLES = 8000 }; /* enough to put the peers' median within a per cent */

struct portrait {
    struct survey survey;
    const struct node_choice *self, *group;
    const struct node *node;
    struct census *census;
    json_t *rows; /* the list being filled by a visitor */
};

static int read_latest(struct portrait *portrait, const struct topic *topic, struct latest *latest,
                       struct pl_error *err)
{
    struct extent extent = { .until_us = portrait->survey.now_us, .nodes = portrait->self };
    struct points points = { 0 };
    int status =
        points_read_lately(&portrait->survey, topic->measure, extent, PEER_SAMPLES, &points, err);
    for (size_t i = 0; i < points.count; i++)
        latest_add(latest, &points.items[i]);
    points_free(&points);
    return status;
}

/* Peers are taken from around the same time, so that a change of the whole cluster cancels. */
static int find_standing(struct portrait *portrait, const struct measure *measure,
                         const struct latest *latest, struct standing *standing,
                         struct pl_error *err)
{
    struct survey *survey = &portrait->survey;
    struct extent extent = { .since_us = latest->points[latest->count - 1].time_us - 4 * HOUR_US,
                             .until_us = latest->points[0].time_us + 4 * HOUR_US,
                             .nodes = portrait->group };
    struct points points = { 0 };
    int status = points_read(survey, measure, &extent, PEER_SAMPLES, &points, err);
    struct peers *peers = peers_create(&survey->cluster, 0.5);
    for (size_t i = 0; i < points.count; i++) {
        const int32_t ends[] = { points.items[i].subject, points.items[i].peer };
        for (size_t end = 0; end < 2; end++)
            if (survey_has_node(survey, portrait->group, ends[end]))
                peers_add(peers, cluster_node(&survey->cluster, ends[end]), &points.items[i]);
    }
    *standing = peers_standing(peers, portrait->node, latest);
    peers_destroy(peers);
    points_free(&points);
    return status;
}

static int put_measures(struct portrait *portrait, json_t *answer, struct pl_error *err)
{
    struct topics topics;
    if (survey_topics(&portrait->survey, &(struct filter){ .bytes = NO_BYTES }, &topics, err) < 0)
        return -1;
    json_t *rows = json_put_array(answer, "measures");
    for (size_t i = 0; i < topics.count; i++) {
        struct latest latest = { 0 };
        struct standing standing;
        if (read_latest(portrait, &topics.items[i], &latest, err) < 0)
            return -1;
        if (latest.count == 0)
            continue;
        if (find_standing(portrait, topics.items[i].measure, &latest, &standing, err) < 0)
            return -1;
        json_t *row = json_topic(topics.items[i].measure);
        json_put(row, "value", json_measured(standing.value));
        json_put(row, "peers", json_measured(standing.peers));
        json_put(row, "distance", json_rounded_distance(standing.distance));
        json_put(row, "last", json_time(latest.points[0].time_us));
        json_put(row, "failed", json_boolean(standing.failed));
        json_push(rows, row);
    }
    return 0;
}

static int push_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct portrait *portrait = context;
    const char *name = census_scoped_name(portrait->census, fact);
    const char *commonest = census_usual(portrait->census, name);
    /* What every node has a value of its own for, such as a GUID, has no usual one. */
    bool is_usual = commonest && census_share(portrait->census, name, commonest) > 0.5;
    json_t *row = json_object();
    json_put(row, "fact", json_text(fact->name));
    json_put(row, "stack", json_text(fact->stack));
    json_put(row, "check", json_text(fact->check));
    json_put(row, "variant", json_text(fact->variant));
    json_put(row, "value", json_text(fact->value));
    json_put(row, "since", json_time(fact->time_us));
    json_put(row, "usual", json_text(is_usual ? commonest : NULL));
    json_put(row, "share", json_measured(census_share(portrait->census, name, fact->value)));
    json_push(portrait->rows, row);
    return 0;
}

static int put_facts(struct portrait *portrait, json_t *answer, struct pl_error *err)
{
    const struct survey *survey = &portrait->survey;
    portrait->rows = json_put_array(answer, "facts");
    portrait->census = census_create();
    int status =
        census_add_nodes(portrait->census, survey->store, portrait->group, survey->now_us, err);
    if (status == 0)
        status = store_facts_at(survey->store, portrait->node->name, survey->now_us, push_fact,
                                portrait, err);
    census_destroy(portrait->census);
    return status;
}

/* Finds the counter's row, or adds it. */
static json_t *counter_row(json_t *rows, const char *name)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (same(json_get_text(json_array_get(rows, i), "name"), name))
            return json_array_get(rows, i);
    json_t *row = json_pack("{so}", "name", json_text(name));
    json_push(rows, row);
    return row;
}

static int add_counter(void *context, const struct counter *counter, struct pl_error *err)
{
    (void)err;
    struct portrait *portrait = context;
    if (!same(counter->node, portrait->node->name))
        return 0;
    json_t *row = counter_row(portrait->rows, counter->name);
    json_put(row, "delta", json_integer(json_get_integer(row, "delta") + counter->delta));
    json_put(row, "time", json_time(counter->time_us));
    return 0;
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct portrait portrait = { .survey = call_survey(call) };
    portrait.survey.now_us = arg_number(call, "time", call->now_us);
    const char *name = arg_text(call, "name");
    if (survey_nodes(&portrait.survey, &(struct strings){ &name, 1 }, &portrait.self, err) < 0)
        return -1;
    portrait.node = portrait.self->items[0];
    json_put(answer, "name", json_text(portrait.node->name));
    json_put(answer, "group", json_text(portrait.node->group));
    json_put(answer, "switch", json_text(portrait.node->switch_name));
    if (survey_group(&portrait.survey, portrait.node->group, &portrait.group, err) < 0 ||
        put_measures(&portrait, answer, err) < 0 || put_facts(&portrait, answer, err) < 0)
        return -1;
    portrait.rows = json_put_array(answer, "counters");
    return store_counters_between(call->store, call->now_us - RECENT_DAYS * DAY_US, 0, add_counter,
                                  &portrait, err);
}

static const struct param params[] = {
    { "name", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "NAME", "the node" },
    { "time", PARAM_TIME, 0, "T", "as it stood then (default: now)" },
    { 0 },
};

const struct command command_node = {
    .name = "node",
    .summary = "Show one node beside its group",
    .params = params,
    .flags = COMMAND_GET | COMMAND_UNLISTED,
    .run = run,
};
