/* map: every node's distance from its peers, for one measure at one time. */
#include "base/map.h"
#include "api/api.h"
#include "api/peers.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/headlines.h"
#include "render/json.h"

#include <math.h>
#include <stdlib.h>

enum { MIN_SOUND_SAMPLES = 2 };

struct atlas {
    struct survey survey;
    const struct measure *measure;
    int64_t time_us;
    struct latest *latest; /* by index in the cluster */
};

static int read_latest(struct atlas *atlas, const struct extent *extent, struct pl_error *err)
{
    struct points points = { 0 };
    int status = points_read_all(&atlas->survey, atlas->measure, extent, SIZE_MAX, &points, err);
    latest_add_all(atlas->latest, &atlas->survey.cluster, &points);
    points_free(&points);
    return status;
}

static void choose_lacking(const struct atlas *atlas, struct node_choice *lacking)
{
    const struct cluster *cluster = &atlas->survey.cluster;
    lacking->count = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        lacking->has[i] = !cluster->nodes[i].retired && atlas->latest[i].count < LATEST_SAMPLES;
        if (lacking->has[i])
            lacking->items[lacking->count++] = &cluster->nodes[i];
    }
}

/* Goes back a day at a time, each time only for the nodes that still lack samples. */
static int gather(struct atlas *atlas, struct pl_error *err)
{
    struct survey *survey = &atlas->survey;
    struct arena *arena = survey->arena;
    struct days days;
    if (survey_days(survey, atlas->measure, &(struct extent){ .until_us = atlas->time_us }, &days,
                    err) < 0)
        return -1;

    struct node_choice lacking = { .items =
                                       arena_new(arena, const struct node *, survey->cluster.count),
                                   .has = arena_new(arena, bool, survey->cluster.count) };
    choose_lacking(atlas, &lacking);
    for (size_t back = 1;
         back <= MIN(days.count, RECENT_DAYS) && lacking.count > 0 && survey->budget > 0; back++) {
        int64_t day_us = days.items[days.count - back].day_us;
        struct extent extent = { .since_us = day_us,
                                 .until_us = MIN(day_us + DAY_US - 1, atlas->time_us),
                                 .nodes = back > 1 ? &lacking : NULL };
        if (read_latest(atlas, &extent, err) < 0)
            return -1;
        choose_lacking(atlas, &lacking);
    }
    return 0;
}

/* A slow node's partners are innocent, so each node is shown by its samples with sound partners,
 * wherever it has enough of those. */
static void leave_out_suspect_partners(struct atlas *atlas)
{
    const struct cluster *cluster = &atlas->survey.cluster;
    const bool *suspects =
        peers_suspects(cluster, atlas->latest, atlas->measure, atlas->survey.arena);
    for (size_t i = 0; i < cluster->count; i++) {
        struct latest *latest = &atlas->latest[i], sound = { 0 };
        for (const struct point *point = latest->points; point < latest->points + latest->count;
             point++) {
            int64_t other = point->subject == cluster->nodes[i].id ? point->peer : point->subject;
            const struct node *partner = cluster_node(cluster, other);
            if (!partner || !suspects[partner - cluster->nodes])
                latest_add(&sound, point);
        }
        if (sound.count >= MIN_SOUND_SAMPLES)
            *latest = sound;
    }
}

/* Names that are listed once, and referred to by index. */
struct legend {
    struct map *indices;
    json_t *names;
};

static json_t *legend_index(struct legend *legend, const char *name)
{
    size_t *index = map_slot_name(legend->indices, name);
    if (map_count(legend->indices) > json_array_size(legend->names)) {
        *index = json_array_size(legend->names);
        json_push(legend->names, *name ? json_text(name) : json_string(""));
    }
    return json_integer((json_int_t)*index);
}

static int by_name(const void *left, const void *right)
{
    return hostname_compare((*(const struct node *const *)left)->name,
                            (*(const struct node *const *)right)->name);
}

static void put_places(const struct node_choice *shown, json_t *answer)
{
    struct legend groups = { map_create(sizeof(size_t)), json_put_array(answer, "groups") };
    struct legend switches = { map_create(sizeof(size_t)), json_put_array(answer, "switches") };
    json_t *names = json_put_array(answer, "names"), *group = json_put_array(answer, "group");
    json_t *switch_index = json_put_array(answer, "switch");
    for (size_t i = 0; i < shown->count; i++) {
        json_push(names, json_text(shown->items[i]->name));
        json_push(group, legend_index(&groups, shown->items[i]->group));
        json_push(switch_index, legend_index(&switches, shown->items[i]->switch_name));
    }
    map_destroy(groups.indices);
    map_destroy(switches.indices);
}

static void put_standings(const struct atlas *atlas, const struct node_choice *shown,
                          json_t *answer)
{
    const struct cluster *cluster = &atlas->survey.cluster;
    struct peers *peers = peers_of_latest(cluster, atlas->latest, 0.5);
    json_t *value = json_put_array(answer, "value"), *distance = json_put_array(answer, "distance");
    json_t *age_s = json_put_array(answer, "age_s"), *failed = json_put_array(answer, "failed");
    for (size_t i = 0; i < shown->count; i++) {
        const struct latest *latest = &atlas->latest[shown->items[i] - cluster->nodes];
        struct standing standing = peers_standing(peers, shown->items[i], latest);
        json_push(value, json_rounded_value(standing.value));
        json_push(distance, json_rounded_distance(standing.distance));
        json_push(age_s, latest->count ? json_integer((atlas->time_us - latest->points[0].time_us) /
                                                      SECOND_US)
                                       : json_null());
        json_push(failed, json_integer(standing.failed));
    }
    peers_destroy(peers);
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct atlas atlas = { .survey = call_survey(call),
                           .time_us = arg_number(call, "time", call->now_us) };
    const struct cluster *cluster = &atlas.survey.cluster;
    if (headline_or_chosen(&atlas.survey, arg_number(call, "measure", 0), &atlas.measure, err) <
            0 ||
        survey_cluster(&atlas.survey, err) < 0)
        return -1;
    atlas.latest = arena_new(call->arena, struct latest, cluster->count);
    if (atlas.measure && gather(&atlas, err) < 0)
        return -1;
    if (atlas.measure && atlas.measure->node_count == 2)
        leave_out_suspect_partners(&atlas);

    struct node_choice shown = { 0 };
    for (size_t i = 0; i < cluster->count; i++)
        if (!cluster->nodes[i].retired)
            *arena_push(call->arena, shown.items, shown.count) = &cluster->nodes[i];
    array_sort(shown.items, shown.count, sizeof(const struct node *), by_name);

    json_put(answer, "measure", json_topic(atlas.measure));
    json_put(answer, "time", json_time(atlas.time_us));
    put_places(&shown, answer);
    put_standings(&atlas, &shown, answer);
    return 0;
}

static const struct param params[] = {
    MEASURE_PARAM(0),
    { "time", PARAM_TIME, 0, "T", "as it stood then (default: now)" },
    { 0 },
};

const struct command command_map = {
    .name = "map",
    .summary = "Give every node's distance from its peers",
    .params = params,
    .flags = COMMAND_GET | COMMAND_UNLISTED,
    .run = run,
};
