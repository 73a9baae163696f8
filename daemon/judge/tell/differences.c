/* A fault that was there from the first day has no change for its cause, but may have a fact. */
#include "judge/tell/tell.h"

enum { MOST_COMPARED = 24 }; /* nodes whose facts are read; each is a query */

static struct facts facts_of(const struct telling *telling, const char *node)
{
    return facts_at(telling->judge, node, telling->incident->confirmed_us);
}

static const char *value_in(const struct facts *facts, const struct fact *like)
{
    for (const struct fact *fact = facts->items; fact < facts->items + facts->count; fact++)
        if (same(fact->name, like->name) && same(fact->stack, like->stack) &&
            same(fact->check, like->check) && same(fact->variant, like->variant))
            return fact->value;
    return NULL;
}

/* The way that messages took, where that is one of the slow ones that libraries fall back to. */
static void add_fallbacks(const struct telling *telling, const char *node)
{
    const struct measure *measure = &telling->incident->measure;
    struct facts facts = facts_of(telling, node);
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++) {
        bool is_way = starts_with(fact->name, "path.") || same(fact->name, "provider");
        bool is_fallback = starts_with(fact->value, "tcp") || same(fact->value, "sockets");
        if (is_way && is_fallback && same(fact->check, measure->check) &&
            same(fact->stack, measure->stack) && same(fact->variant, measure->variant))
            add_cause(telling, (struct cause){ .fact = fact->name, .to = fact->value },
                      (struct evidence_change){ 0 });
    }
}

/* Facts that a few healthy peers agree on, and the node does not. */
static void add_oddities(const struct telling *telling, const struct node *node)
{
    const struct cluster *cluster = telling->cluster;
    struct facts own = facts_of(telling, node->name), peers[MOST_COMPARED] = { 0 };
    struct strings names = { 0 };
    size_t healthy = 0, met = 0;
    for (size_t i = 0; i < cluster->count; i++)
        healthy += !telling->blamed[i] && same(cluster->nodes[i].group, node->group);
    /* From all over the group, or a roll-out that is half done would look odd. */
    for (size_t i = 0; i < cluster->count && names.count < MOST_COMPARED && own.count; i++) {
        if (telling->blamed[i] || !same(cluster->nodes[i].group, node->group) ||
            met++ % (1 + healthy / MOST_COMPARED))
            continue;
        peers[names.count] = facts_of(telling, cluster->nodes[i].name);
        if (peers[names.count].count > 0)
            strings_add(&names, telling->arena, cluster->nodes[i].name);
    }
    for (const struct fact *fact = own.items; fact < own.items + own.count && names.count >= 2;
         fact++) {
        const char *usual = value_in(&peers[0], fact);
        bool is_odd = usual && !same(usual, fact->value) && fact_bears_on(telling, fact) &&
                      !(fact->previous && fact->time_us > telling->incident->began_us);
        for (size_t i = 1; i < names.count && is_odd; i++)
            is_odd = same(usual, value_in(&peers[i], fact));
        if (is_odd)
            add_cause(telling, (struct cause){ .fact = fact->name, .to = fact->value },
                      (struct evidence_change){ .affected_with = telling->incident->nodes,
                                                .others_without = names });
    }
}

void add_differences(const struct telling *telling)
{
    const struct cluster *cluster = telling->cluster;
    const struct incident *incident = telling->incident;
    if (telling->worst->kind == KIND_CONTRAST) {
        add_fallbacks(telling, "");
        for (size_t i = 0; i < cluster->count && i < MOST_COMPARED && !incident->cause_count; i++)
            add_fallbacks(telling, cluster->nodes[i].name);
    } else if (telling->worst->kind != KIND_HARDWARE && !incident->last_good_us &&
               !telling->is_wide && incident->nodes.count == 1) {
        add_oddities(telling, cluster_node_named(cluster, incident->nodes.items[0]));
    }
}
