#include "query/places.h"

#include "base/map.h"
#include "base/memory.h"
#include "model/cohort.h"
#include "query/points.h"
#include "store/nodes.h"

#include <stdlib.h>

struct places {
    const struct survey *survey;
    struct map *sets; /* each one's place, by subject */
    const struct node *ends[2];
};

struct places *places_create(const struct survey *survey)
{
    struct places *places = xcalloc(1, sizeof *places);
    *places = (struct places){ .survey = survey, .sets = map_create(sizeof(struct place)) };
    return places;
}

void places_destroy(struct places *places)
{
    if (!places)
        return;
    for (size_t i = 0; i < map_count(places->sets); i++)
        free(((struct place *)map_value_at(places->sets, i))->nodes);
    map_destroy(places->sets);
    free(places);
}

static void add_node(struct place *place, const struct node *node)
{
    if (!node)
        return;
    place->group = group_join(place->count ? place->group : NULL, node->group);
    place->nodes[place->count++] = node;
}

static int read_set(const struct survey *survey, int64_t subject, struct place *place,
                    struct pl_error *err)
{
    struct arena *scratch = arena_create();
    struct strings names = { 0 };
    int status = store_subject_names(survey->store, subject, scratch, &names, err);
    *place = (struct place){ xcalloc(names.count, sizeof(struct node *)), 0, DEFAULT_NAME };
    for (size_t i = 0; i < names.count; i++)
        add_node(place, cluster_node_named(&survey->cluster, names.items[i]));
    arena_destroy(scratch);
    return status;
}

int places_find(struct places *places, const struct point *point, struct place *place,
                struct pl_error *err)
{
    if (point->subject < 0) {
        struct place *set = map_slot(places->sets, &point->subject, sizeof point->subject);
        int status = set->group ? 0 : read_set(places->survey, point->subject, set, err);
        *place = *set;
        return status;
    }
    const struct cluster *cluster = &places->survey->cluster;
    *place = (struct place){ places->ends, 0, DEFAULT_NAME };
    add_node(place, cluster_node(cluster, point->subject));
    if (point->peer != point->subject)
        add_node(place, cluster_node(cluster, point->peer));
    return 0;
}

size_t place_count_chosen(const struct survey *survey, const struct place *place,
                          const struct node_choice *choice)
{
    size_t count = 0;
    for (size_t i = 0; i < place->count; i++)
        count += !choice || choice->has[place->nodes[i] - survey->cluster.nodes];
    return count;
}
