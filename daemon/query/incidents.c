#include "query/incidents.h"

#include "base/map.h"
#include "base/memory.h"
#include "store/health.h"
#include "store/incidents.h"
#include "store/silences.h"

static int rank(const struct incident *incident)
{
    if (incident->state == INCIDENT_OPEN)
        return 2 + (int)incident->severity;
    return incident->state == INCIDENT_SUSPECT;
}

static int most_urgent_first(const void *left, const void *right)
{
    const struct incident *a = left, *b = right;
    return rank(a) != rank(b) ? COMPARE(rank(b), rank(a)) : COMPARE(b->id, a->id);
}

/* A fault of the whole cluster names no node, and affects them all. */
static bool affects_any(const struct incident *incident, const struct map *nodes)
{
    for (size_t i = 0; i < incident->nodes.count; i++)
        if (map_find_name(nodes, incident->nodes.items[i]))
            return true;
    return incident->nodes.count == 0 && !incident->watch;
}

static bool is_wanted(const struct incident_search *search, const struct map *nodes,
                      const struct incident *incident)
{
    if ((search->until_us && incident->began_us > search->until_us) ||
        (incident->resolved_us && incident->resolved_us < search->since_us) ||
        (!incident->confirmed_us && incident->state == INCIDENT_RESOLVED))
        return false;
    return search->nodes.count == 0 || affects_any(incident, nodes);
}

int incidents_find(const struct survey *survey, const struct incident_search *search,
                   struct incident_list *list, struct pl_error *err)
{
    unsigned states = 1U << INCIDENT_OPEN;
    if (search->ended)
        states |= 1U << INCIDENT_RESOLVED | 1U << INCIDENT_ACCEPTED;
    if (search->suspects)
        states |= 1U << INCIDENT_SUSPECT;

    struct store *store = survey->store;
    size_t count;
    *list = (struct incident_list){ 0 };
    if (store_incidents(store, states, survey->arena, &list->items, &count, err) < 0 ||
        store_dashboard_url(store, survey->config, survey->arena, &list->dashboard_url, err) < 0)
        return -1;
    struct map *nodes = map_of_names(&search->nodes);
    for (size_t i = 0; i < count; i++)
        if (is_wanted(search, nodes, &list->items[i]))
            list->items[list->total++] = list->items[i];
    map_destroy(nodes);
    array_sort(list->items, list->total, sizeof *list->items, most_urgent_first);
    list->count = search->limit ? MIN(search->limit, list->total) : list->total;
    return store_silences_apply(store, survey->now_us, list->items, list->count, err);
}

int incident_read(const struct survey *survey, int64_t id, struct incident_detail *detail,
                  struct pl_error *err)
{
    struct store *store = survey->store;
    if (store_incident(store, id, survey->arena, &detail->incident, err) < 0 ||
        store_silences_apply(store, survey->now_us, &detail->incident, 1, err) < 0 ||
        store_timeline(store, id, survey->arena, &detail->timeline, err) < 0)
        return -1;
    return store_dashboard_url(store, survey->config, survey->arena, &detail->dashboard_url, err);
}
