/* fabric_oddities.c - what is unlike its peers, which shows from the first dump on. */
#include "base/map.h"
#include "base/memory.h"
#include "query/fabric.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A rail's place is a rule only if three in four of at least this many keep to it. */
enum { FEWEST_PEERS = 4 };

/* For each question, the answer that was given most often. */
struct poll {
    struct map *answers; /* from a question and an answer to its count */
    struct map *leaders; /* from a question to struct leader */
    struct text key;
};

struct leader {
    const char *answer;
    int votes, total;
};

struct search {
    const struct fabric_view *view;
    const struct fabric *fabric;
    struct arena *arena;
    const char **kinds; /* by node: nodes of one kind are expected to be cabled alike */
    struct poll poll;
    struct map *merged; /* from a kind and values to the oddity's index, plus one */
    struct oddities found;
};

static void vote(struct poll *poll, const char *question, const char *answer)
{
    text_clear(&poll->key);
    text_printf(&poll->key, "%s\n%s", question, answer);
    int votes = ++*(int *)map_slot_name(poll->answers, poll->key.data);
    struct leader *leader = map_slot_name(poll->leaders, question);
    leader->total++;
    if (votes > leader->votes || (votes == leader->votes && strverscmp(answer, leader->answer) > 0))
        *leader = (struct leader){ answer, votes, leader->total };
}

static struct leader leader_of(const struct poll *poll, const char *question)
{
    const struct leader *leader = map_find_name(poll->leaders, question);
    return leader ? *leader : (struct leader){ .answer = "" };
}

static void note(struct search *search, enum oddity_kind kind, const char *name, const char *value,
                 const char *usual)
{
    struct oddities *found = &search->found;
    size_t *id = map_slot_name(search->merged,
                               arena_printf(search->arena, "%d\n%s\n%s", (int)kind, value, usual));
    if (!*id) {
        *arena_push(search->arena, found->items, found->count) =
            (struct oddity){ .kind = kind, .value = value, .usual = usual };
        *id = found->count;
    }
    strings_add(&found->items[*id - 1].names, search->arena, name);
}

/* Its group, and its name without the digits. */
static const char *kind_of(const struct node *node, struct arena *arena)
{
    char *kind = arena_printf(arena, "%s %s", node->group, node->name);
    char *kept = kind + strlen(node->group);
    for (const char *at = kept; *at; at++)
        if (!isdigit((unsigned char)*at))
            *kept++ = *at;
    *kept = '\0';
    return kind;
}

static const char *rate_of(const struct search *search, const struct component *link)
{
    return link->kind == COMPONENT_LINK ? search->view->snapshot.wiring.cables[link->origin].rate
                                        : "";
}

static bool has_defect(const struct search *search, const struct component *link)
{
    const struct defects *defects = &search->view->defects;
    for (size_t i = 0; i < defects->count; i++)
        if (defects->items[i].cable == search->view->snapshot.wiring.cables[link->origin].id)
            return true;
    return false;
}

static const char *rail_of(const struct search *search, const struct component *rail)
{
    return rail->kind == COMPONENT_RAIL ? search->view->snapshot.wiring.devices[rail->origin].rail
                                        : "";
}

/* A key that links share if they should run at one rate: those of like nodes on one leaf, or those
 * from one switch to one level. */
static const char *like_of(const struct search *search, const struct component *link, int end)
{
    const struct component *own = fabric_component(search->fabric, link->ends[end]);
    if (link->level > 0)
        return arena_printf(search->arena, "rate %s %d", own->name, link->level);
    return arena_printf(search->arena, "rate %d %s", link->ends[1],
                        link->nodes.count ? search->kinds[link->nodes.items[0]] : "");
}

/* A link that is as fast as its slower end allows is sound, so both ends must do better elsewhere.
 * Nothing is built to run on one lane, though. */
static void find_slow_links(struct search *search)
{
    for (int pass = 0; pass < 2; pass++)
        for (int32_t i = 0; (size_t)i < fabric_size(search->fabric); i++) {
            const struct component *link = fabric_component(search->fabric, i);
            const char *rate = rate_of(search, link), *usual = NULL;
            for (int end = link->level == 0; *rate && end < 2; end++) {
                const char *like = like_of(search, link, end);
                if (pass == 0)
                    vote(&search->poll, like, rate);
                const char *leader = leader_of(&search->poll, like).answer;
                usual = !usual || rate_is_below(leader, usual) ? leader : usual;
            }
            if (pass == 0 || !usual)
                continue;
            bool is_below = rate_is_below(rate, usual) && (link->level > 0 || link->nodes.count);
            if ((is_below || starts_with(rate, "1x")) && !has_defect(search, link))
                note(search, ODD_SLOW_LINK, link->name, rate, is_below ? usual : "");
        }
}

static const char *counted_like(const struct search *search, int32_t index)
{
    const struct component *own = fabric_component(search->fabric, index);
    if (own->kind == COMPONENT_NODE)
        return arena_printf(search->arena, "rails %s", search->kinds[index]);
    return arena_printf(search->arena, "uplinks %d", own->parent);
}

/* A node with no link up is off, and a leaf with none is lost. */
static void find_short_counts(struct search *search)
{
    size_t size = fabric_size(search->fabric);
    int *counts = arena_new(search->arena, int, size);
    for (int32_t i = 0; (size_t)i < size; i++) {
        const struct component *link = fabric_component(search->fabric, i);
        if (*rate_of(search, link) && link->level == 0 && link->nodes.count)
            counts[link->nodes.items[0]]++;
        else if (*rate_of(search, link) && link->level == 1 &&
                 fabric_component(search->fabric, link->ends[1])->level > 1)
            counts[link->ends[0]]++;
    }
    for (int32_t i = 0; (size_t)i < size; i++)
        if (counts[i])
            vote(&search->poll, counted_like(search, i),
                 arena_printf(search->arena, "%d", counts[i]));
    for (int32_t i = 0; (size_t)i < size; i++) {
        const struct component *own = fabric_component(search->fabric, i);
        const char *usual =
            counts[i] ? leader_of(&search->poll, counted_like(search, i)).answer : "";
        if (counts[i] < strtol(usual, NULL, 10))
            note(search, own->kind == COMPONENT_NODE ? ODD_MISSING_RAIL : ODD_FEW_UPLINKS,
                 own->name, arena_printf(search->arena, "%d", counts[i]), usual);
    }
}

/* Where nodes that have `anchor` on the same leaf have their `rail`. */
static const char *place_question(const struct search *search, const struct component *anchor,
                                  const struct component *rail)
{
    return arena_printf(search->arena, "leaf %d %s %s", anchor->parent, rail_of(search, anchor),
                        rail_of(search, rail));
}

static const char *usual_leaf(const struct search *search, const char *question, const char *leaf)
{
    struct leader leader = leader_of(&search->poll, question);
    bool is_rule = leader.total >= FEWEST_PEERS && 4 * leader.votes >= 3 * leader.total;
    return is_rule && !same(leader.answer, leaf) ? leader.answer : NULL;
}

/* Of two rails that disagree, the one that is where the nodes on both sides have it is right. */
static bool is_in_line(const struct search *search, const struct component *rail, size_t place)
{
    const struct cluster *cluster = &search->view->cluster;
    if (place == 0 || place + 1 == cluster->count)
        return false;
    for (size_t i = place - 1; i <= place + 1; i += 2)
        if (fabric_leaf(search->fabric, (int32_t)(cluster->by_name[i] - cluster->nodes),
                        rail_of(search, rail)) != rail->parent)
            return false;
    return true;
}

/* Each rail is checked against the two that follow it, so that one wrong cable, or two swapped, are
 * told from the right ones. */
static void place_rails(struct search *search, struct components rails, size_t place,
                        bool is_voting)
{
    for (size_t i = 0; rails.count > 1 && i < rails.count; i++) {
        const struct component *rail = fabric_component(search->fabric, rails.items[i]);
        const char *usual = NULL;
        if (rail->parent == NO_COMPONENT)
            continue;
        const char *leaf = fabric_component(search->fabric, rail->parent)->name;
        for (size_t k = 1; k < MIN(rails.count, 3); k++) {
            const struct component *anchor =
                fabric_component(search->fabric, rails.items[(i + k) % rails.count]);
            const char *question = place_question(search, anchor, rail);
            if (is_voting)
                vote(&search->poll, question, leaf);
            else if (!usual)
                usual = usual_leaf(search, question, leaf);
        }
        if (usual && !is_in_line(search, rail, place))
            note(search, ODD_MISCABLED, rail->name, leaf, usual);
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct component *const *)a)->name,
                  (*(const struct component *const *)b)->name);
}

static struct components rails_by_name(const struct search *search, int32_t node)
{
    struct components rails = fabric_component(search->fabric, node)->members;
    const struct component **sorted =
        arena_new(search->arena, const struct component *, rails.count);
    int32_t *indexes = arena_new(search->arena, int32_t, rails.count);
    for (size_t i = 0; i < rails.count; i++)
        sorted[i] = fabric_component(search->fabric, rails.items[i]);
    array_sort(sorted, rails.count, sizeof *sorted, compare_names);
    for (size_t i = 0; i < rails.count; i++)
        indexes[i] = (int32_t)(sorted[i] - fabric_component(search->fabric, 0));
    return (struct components){ indexes, rails.count };
}

static void find_saturated(struct search *search, struct port_counts counts)
{
    struct map *stuck = map_create(sizeof(const char *));
    for (size_t i = 0; i < counts.count; i++) {
        const struct port_count *count = &counts.items[i];
        if (port_counter_is_saturated((enum port_counter)count->counter, count->value))
            *(const char **)map_slot(stuck, &count->cable, sizeof count->cable) =
                port_counter_names[count->counter];
    }
    for (int32_t i = 0; (size_t)i < fabric_size(search->fabric); i++) {
        const struct component *link = fabric_component(search->fabric, i);
        const char **counter =
            link->kind == COMPONENT_LINK
                ? map_find(stuck, &search->view->snapshot.wiring.cables[link->origin].id,
                           sizeof(int64_t))
                : NULL;
        if (counter)
            note(search, ODD_SATURATED, link->name, *counter, "");
    }
    map_destroy(stuck);
}

static void find_strangers(struct search *search)
{
    const struct fabric_view *view = search->view;
    const struct wiring *wiring = &view->snapshot.wiring;
    bool *is_seen = arena_new(search->arena, bool, view->cluster.count);
    for (size_t k = 0; k < wiring->device_count; k++) {
        const struct device *device = &wiring->devices[k];
        int32_t node = fabric_node(search->fabric, device->node);
        if (device->guid && node != NO_COMPONENT)
            is_seen[node] = true;
        else if (device->guid && !device->is_switch && !device->is_in_switch)
            note(search, ODD_UNMATCHED, device->name, "", "");
    }
    for (size_t i = 0; view->snapshot.subnet.cable_count && i < view->cluster.count; i++)
        if (!is_seen[i] && view->cluster.nodes[i].state != NODE_UNLISTED &&
            !view->cluster.nodes[i].retired)
            note(search, ODD_NOT_SEEN, view->cluster.nodes[i].name, "", "");
}

static int compare_oddities(const void *left, const void *right)
{
    const struct oddity *a = left, *b = right;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    int order = strverscmp(a->value, b->value);
    return order ? order : strverscmp(a->names.items[0], b->names.items[0]);
}

struct oddities fabric_find_oddities(const struct fabric_view *view, struct port_counts counts,
                                     struct arena *arena)
{
    struct search search = {
        .view = view,
        .fabric = view->snapshot.fabric,
        .arena = arena,
        .kinds = arena_new(arena, const char *, view->cluster.count),
        .poll = { .answers = map_create(sizeof(int)),
                  .leaders = map_create(sizeof(struct leader)) },
        .merged = map_create(sizeof(size_t)),
    };
    for (size_t i = 0; i < view->defects.count; i++) {
        struct oddity *oddity = arena_push(arena, search.found.items, search.found.count);
        *oddity = (struct oddity){ .value = "", .usual = "", .defect = &view->defects.items[i] };
        strings_add(&oddity->names, arena, oddity->defect->name);
    }
    for (size_t i = 0; i < view->cluster.count; i++)
        search.kinds[i] = kind_of(&view->cluster.nodes[i], arena);
    find_slow_links(&search);
    find_short_counts(&search);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < view->cluster.count; i++)
            place_rails(
                &search,
                rails_by_name(&search, (int32_t)(view->cluster.by_name[i] - view->cluster.nodes)),
                i, pass == 0);
    find_saturated(&search, counts);
    find_strangers(&search);
    array_sort(search.found.items, search.found.count, sizeof(struct oddity), compare_oddities);
    map_destroy(search.poll.answers);
    map_destroy(search.poll.leaders);
    text_free(&search.poll.key);
    map_destroy(search.merged);
    return search.found;
}
