/* fabric_levels.c - which switches are leaves, and how the others stack above them. No dump says.
 */
#include "base/map.h"
#include "base/memory.h"
#include "base/sets.h"
#include "model/fabric_graph.h"
#include <stdlib.h>

/* Two switches with at least one cable between them. */
struct neighbours {
    int32_t a, b;
};

struct levelling {
    struct vertex **vertices;
    size_t count;
    int *hosts; /* by device: the adapters that hang on it */
    struct neighbours *pairs;
    size_t pair_count;
};

static void take_survey(struct levelling *survey, const struct wiring *wiring)
{
    struct map *seen = map_create(sizeof(bool));
    for (size_t i = 0; i < wiring->cable_count; i++) {
        int32_t a = wiring->cables[i].ends[0].device, b = wiring->cables[i].ends[1].device;
        if (!survey->vertices[a] || !survey->vertices[b]) {
            survey->hosts[survey->vertices[a] ? a : b] +=
                !wiring->devices[survey->vertices[a] ? b : a].is_in_switch;
            continue;
        }
        struct neighbours pair = { MIN(a, b), MAX(a, b) };
        bool *known = map_slot(seen, &pair, sizeof pair);
        if (!*known && a != b)
            *array_push(survey->pairs, survey->pair_count) = pair;
        *known = true;
    }
    map_destroy(seen);
}

/* A switch with hosts is a leaf, unless it has just a few beside several neighbours that have many:
 * a spine may carry a subnet manager or storage. */
static void find_leaves(const struct levelling *survey)
{
    int *fuller = xcalloc(survey->count, sizeof *fuller);
    int *others = xcalloc(survey->count, sizeof *others);
    for (size_t i = 0; i < survey->pair_count; i++) {
        int32_t a = survey->pairs[i].a, b = survey->pairs[i].b;
        (survey->hosts[b] >= 2 * survey->hosts[a] ? fuller : others)[a] += survey->hosts[b] > 0;
        (survey->hosts[a] >= 2 * survey->hosts[b] ? fuller : others)[b] += survey->hosts[a] > 0;
    }
    for (size_t i = 0; i < survey->count; i++) {
        struct vertex *vertex = survey->vertices[i];
        if (vertex && !vertex->level && survey->hosts[i] &&
            (fuller[i] < 2 || fuller[i] <= others[i]))
            vertex->level = 1;
    }
    free(fuller);
    free(others);
}

static void stack_levels(const struct levelling *survey)
{
    for (int level = 1; level < FABRIC_MAX_LEVEL; level++)
        for (size_t i = 0; i < survey->pair_count; i++) {
            struct vertex *a = survey->vertices[survey->pairs[i].a];
            struct vertex *b = survey->vertices[survey->pairs[i].b];
            if (a->level == level && !b->level)
                b->level = level + 1;
            else if (b->level == level && !a->level)
                a->level = level + 1;
        }
    for (size_t i = 0; i < survey->count; i++)
        if (survey->vertices[i] && !survey->vertices[i]->level)
            survey->vertices[i]->level = 1;
}

/* A cable between switches of one level joins them at the next. */
static int joining_level(const struct vertex *a, const struct vertex *b)
{
    return a->level == b->level ? a->level + 1 : MAX(a->level, b->level);
}

static void find_domains(const struct levelling *survey)
{
    int32_t *roots = sets_create(survey->count);
    for (int level = 1; level <= FABRIC_MAX_LEVEL; level++) {
        for (size_t i = 0; i < survey->pair_count; i++) {
            int32_t a = survey->pairs[i].a, b = survey->pairs[i].b;
            if (joining_level(survey->vertices[a], survey->vertices[b]) == level)
                sets_join(roots, a, b);
        }
        for (size_t i = 0; i < survey->count; i++)
            if (survey->vertices[i])
                survey->vertices[i]->domains[level] = sets_find(roots, (int32_t)i);
    }
    free(roots);
}

/* A leaf with no hosts yet looks like a third level, but joins nothing that the second did not. */
static bool find_empty_leaves(const struct levelling *survey, const struct wiring *wiring)
{
    enum { UNSEEN = 0, SEVERAL = -1 };
    int32_t *pods = xcalloc(survey->count, sizeof *pods); /* a domain, plus one */
    for (size_t i = 0; i < 2 * survey->pair_count; i++) {
        const struct neighbours *pair = &survey->pairs[i / 2];
        int32_t own = i % 2 ? pair->a : pair->b;
        const struct vertex *other = survey->vertices[i % 2 ? pair->b : pair->a];
        int32_t pod = other->level == 2 ? other->domains[2] + 1 : SEVERAL;
        pods[own] = pods[own] == UNSEEN || pods[own] == pod ? pod : SEVERAL;
    }
    bool found = false;
    for (size_t i = 0; i < survey->count; i++)
        if (pods[i] > 0 && survey->vertices[i]->level == 3 && !wiring->devices[i].level) {
            survey->vertices[i]->level = 1;
            found = true;
        }
    free(pods);
    return found;
}

void fabric_find_levels(struct fabric *fabric, const struct wiring *wiring)
{
    struct levelling survey = { .vertices = fabric->vertices,
                                .count = wiring->device_count,
                                .hosts = xcalloc(wiring->device_count, sizeof(int)) };
    take_survey(&survey, wiring);
    find_leaves(&survey);
    stack_levels(&survey);
    find_domains(&survey);
    if (find_empty_leaves(&survey, wiring))
        find_domains(&survey);
    for (size_t i = 0; i < survey.count; i++)
        if (survey.vertices[i])
            fabric->levels = MAX(fabric->levels, survey.vertices[i]->level);
    free(survey.hosts);
    free(survey.pairs);
}
