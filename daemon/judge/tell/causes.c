/* What changed as an incident began, ranked by how well it sets the affected nodes apart. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "judge/tell/tell.h"

#include <string.h>

enum { MOST_CAUSES = 5 }; /* an admin follows up no more */
/* A node's facts are read in the same job as its samples, a little before or after. */
static const int64_t SAME_JOB_US = 10 * MINUTE_US;
/* Just above the score of a change that one bad node and one healthy node both got. */
static const double LEAST_SCORE = 0.67;
/* A change reaches, and is seen on, the other nodes within a week or so. */
static const int64_t ROLL_OUT_US = 7 * DAY_US;

/* Among changes that came together, the one nearest to the fabric goes first. */
static const struct {
    const char *part;
    double weight;
} priors[] = {
    { "provider", 1.08 }, { "mpi.version", 1.06 }, { "env.other", 1 }, { "env.", 1.05 },
    { "path.", 1.04 },    { ".rate", 1.04 },       { ".pcie_", 1.03 }, { ".firmware", 1.02 },
    { ".date", 0.97 },    { ".build", 0.97 },
};

/* Of a change to the switch or link that is to blame. It scores above any change to nodes. */
enum nearness { ELSEWHERE, ADJOINING, ITSELF };
static const double nearness_scores[] = { [ADJOINING] = 1.1, [ITSELF] = 1.2 };

static double prior_of(const char *fact)
{
    for (size_t i = 0; fact && i < COUNT_OF(priors); i++)
        if (strstr(fact, priors[i].part))
            return priors[i].weight;
    return fact ? 1 : 0.95;
}

enum receipt { NOT_GOT, GOT, GOT_AT_ONSET };

/* One change, wherever it was made. Its cause is empty until it is seen to fit an onset. */
struct lead {
    struct cause cause;
    bool is_stacks;      /* a fact of one stack */
    bool is_unplaced;    /* made to no node in particular */
    enum receipt *nodes; /* by index in the cluster; NULL if it names none */
    const struct fabric_change *in_fabric;
    const char *marked_switch;
    enum nearness nearness;
    double score;
};

struct inquiry {
    const struct telling *telling;
    const struct finding *turn; /* the finding that made it worse, if that is asked about */
    struct window window;       /* the widest onset */
    int64_t shown_us;  /* a mark after this came too late, where a fact may only be read late */
    int64_t spread_us; /* when the last node of a roll-out got it */
    struct part_place *parts; /* the switch or link that is to blame, and its twins */
    size_t part_count;
    struct map *leads;
};

static bool holds(struct window window, int64_t time_us)
{
    return time_us > window.from_us && time_us <= window.until_us;
}

/* Empty for a node that is not affected, or was never seen well. */
static struct window onset_at(const struct inquiry *inquiry, const struct node *node)
{
    const struct telling *telling = inquiry->telling;
    const struct finding *finding = telling->blamed[node - telling->cluster->nodes];
    if (finding && inquiry->turn)
        finding = inquiry->turn;
    const struct member *member = finding ? culprit_member(&finding->culprit, node->id) : NULL;
    if (member && finding->culprit.kind == CULPRIT_CHANGE && !inquiry->turn)
        return (struct window){ member->since_us - SAME_JOB_US, member->since_us + SAME_JOB_US };
    if (!member || !finding->last_good_us)
        return (struct window){ 0, 0 };
    struct window onset = onset_of(finding);
    return (struct window){ onset.from_us, onset.until_us + SAME_JOB_US };
}

bool fact_bears_on(const struct telling *telling, const struct fact *fact)
{
    for (size_t i = 0; i < telling->all.count; i++) {
        const struct measure *measure = measure_of(telling->judge, telling->all.items[i]);
        if (measure && fact_concerns(fact, measure->stack, measure->check, measure->variant))
            return true;
    }
    return false;
}

static uint64_t id_of(const struct cause *cause)
{
    return change_id(cause->fact ? cause->fact : "", cause->to ? cause->to : "", cause->mark);
}

/* Whether a node, or with "" the whole incident, went wrong at about that time. */
static bool fits_onset(const struct inquiry *inquiry, const char *node_name, int64_t time_us)
{
    if (is_empty(node_name))
        return holds(inquiry->window, time_us);
    const struct node *node = cluster_node_named(inquiry->telling->cluster, node_name);
    return node && holds(onset_at(inquiry, node), time_us);
}

static void note_change(struct inquiry *inquiry, struct cause cause, const char *node_name,
                        bool is_stacks)
{
    const struct telling *telling = inquiry->telling;
    const struct cluster *cluster = telling->cluster;
    const struct node *node = is_empty(node_name) ? NULL : cluster_node_named(cluster, node_name);
    bool is_at_onset = fits_onset(inquiry, node_name, cause.time_us);
    if (!node && !is_at_onset)
        return;
    uint64_t id = id_of(&cause);
    struct lead *lead = map_slot(inquiry->leads, &id, sizeof id);
    if (is_at_onset && !lead->cause.time_us)
        lead->cause = cause;
    lead->is_stacks = is_stacks;
    lead->is_unplaced |= !node;
    if (node && !lead->nodes)
        lead->nodes = arena_alloc(telling->arena, cluster->count, sizeof *lead->nodes);
    if (node && lead->nodes[node - cluster->nodes] != GOT_AT_ONSET)
        lead->nodes[node - cluster->nodes] = is_at_onset ? GOT_AT_ONSET : GOT;
}

static void note_fact(struct inquiry *inquiry, const struct fact *fact)
{
    struct cause cause = {
        .fact = fact->name, .from = fact->previous, .to = fact->value, .time_us = fact->time_us
    };
    if (fact_bears_on(inquiry->telling, fact))
        note_change(inquiry, cause, fact->node, !is_empty(fact->stack));
}

/* ---- Changes to the fabric */

/* Whether the first is the second, or one of its switches. */
static bool is_within(const struct fabric *fabric, const struct component *part,
                      const struct component *whole)
{
    return part == whole ||
           (part->set != NO_COMPONENT && fabric_component(fabric, part->set) == whole);
}

static bool ends_at(const struct fabric *fabric, const struct component *link,
                    const struct component *device)
{
    return link->kind == COMPONENT_LINK && link->level > 0 &&
           (is_within(fabric, fabric_component(fabric, link->ends[0]), device) ||
            is_within(fabric, fabric_component(fabric, link->ends[1]), device));
}

static enum nearness nearness_of(struct part_place culprit, enum component_kind kind,
                                 const char *name)
{
    const struct fabric *fabric = culprit.fabric;
    int32_t index = fabric ? fabric_find(fabric, kind, name) : NO_COMPONENT;
    if (index == NO_COMPONENT)
        return ELSEWHERE;
    const struct component *changed = fabric_component(fabric, index);
    if (is_within(fabric, changed, culprit.component))
        return ITSELF;
    return ends_at(fabric, changed, culprit.component) ||
                   ends_at(fabric, culprit.component, changed) ||
                   is_within(fabric, culprit.component, changed)
               ? ADJOINING
               : ELSEWHERE;
}

static void find_parts(struct inquiry *inquiry)
{
    const struct telling *telling = inquiry->telling;
    const struct finding *widest = telling->widest;
    if (!culprit_place(telling->judge, widest, widest->culprit.name).component)
        return;
    struct strings names = strings_split(widest->culprit.value, ", ", telling->arena);
    strings_add(&names, telling->arena, widest->culprit.name);
    for (size_t i = 0; i < names.count; i++)
        *arena_push(telling->arena, inquiry->parts, inquiry->part_count) =
            culprit_place(telling->judge, widest, names.items[i]);
}

/* A change to a switch or link counts as one to the nodes under it. But where a switch or link is
 * to blame, what counts is how near it was, since all spines have the same nodes. */
static struct lead *note_change_to_part(struct inquiry *inquiry, struct cause cause,
                                        enum component_kind kind, const char *name,
                                        const struct strings *nodes)
{
    uint64_t id = id_of(&cause);
    enum nearness nearness = ELSEWHERE;
    for (size_t i = 0; i < inquiry->part_count; i++)
        nearness = MAX(nearness, nearness_of(inquiry->parts[i], kind, name));
    if (nearness != ELSEWHERE)
        *(struct lead *)map_slot(inquiry->leads, &id, sizeof id) =
            (struct lead){ .cause = cause, .is_unplaced = true, .nearness = nearness };
    for (size_t i = 0; i < nodes->count && inquiry->part_count == 0; i++)
        note_change(inquiry, cause, nodes->items[i], false);
    return map_find(inquiry->leads, &id, sizeof id);
}

/* Only the last change of each fact counts, since a link goes through several rates as it comes up.
 * A change is dated by the next dump, so it may seem to come after the first bad sample. */
static void find_fabric_leads(struct inquiry *inquiry)
{
    const struct telling *telling = inquiry->telling;
    const struct judge_setting *setting = telling->judge->setting;
    struct window window = inquiry->window;
    window.until_us += setting->config->fabric.every_us;
    struct map *seen = map_create(sizeof(bool));
    for (size_t i = setting->fabric_changes.count; i-- > 0;) {
        const struct fabric_change *change = &setting->fabric_changes.items[i];
        if (!holds(window, change->time_us))
            continue;
        struct cause cause = { .fact = fabric_change_fact(change, telling->arena),
                               .from = change->from,
                               .to = change->to,
                               .time_us = change->time_us };
        if (map_find_name(seen, cause.fact))
            continue;
        map_slot_name(seen, cause.fact);
        struct components under = fabric_change_nodes(setting->fabrics, change);
        struct strings nodes = { 0 };
        for (size_t j = 0; j < under.count && inquiry->part_count == 0; j++)
            strings_add(&nodes, telling->arena, setting->cluster->nodes[under.items[j]].name);
        struct lead *lead =
            note_change_to_part(inquiry, cause, change->component, change->name, &nodes);
        if (lead)
            lead->in_fabric = change;
    }
    map_destroy(seen);
}

static void note_mark(struct inquiry *inquiry, const struct mark *mark)
{
    struct cause cause = { .mark = mark->id, .text = mark->text, .time_us = mark->time_us };
    if (is_empty(mark->switch_name)) {
        for (size_t i = 0; i < MAX(mark->nodes.count, 1); i++)
            note_change(inquiry, cause, mark->nodes.count ? mark->nodes.items[i] : "", false);
    } else if (holds(inquiry->window, mark->time_us)) {
        struct lead *lead =
            note_change_to_part(inquiry, cause, COMPONENT_SWITCH, mark->switch_name, &mark->nodes);
        if (lead)
            lead->marked_switch = mark->switch_name;
    }
}

/* ---- Ranking */

/* A link's own rate or state, which the incident tells of as a defect already. */
static bool is_symptom(const struct evidence *evidence, const struct fabric_change *change)
{
    if (!change || !(same(change->fact, "rate") || same(change->fact, "state")))
        return false;
    for (size_t i = 0; i < evidence->hardware_count; i++)
        if (same(evidence->hardware[i].fact, change->name))
            return true;
    return false;
}

static void find_leads(struct inquiry *inquiry)
{
    const struct telling *telling = inquiry->telling;
    const struct judge_setting *setting = telling->judge->setting;
    struct window window = { inquiry->window.from_us - ROLL_OUT_US,
                             MAX(inquiry->window.until_us, inquiry->spread_us) + ROLL_OUT_US };
    struct facts facts = { 0 };
    setting->archive.changes(setting->archive.context, MAX(window.from_us, 1), window.until_us,
                             telling->arena, &facts);
    /* Only what some affected node got in time is followed to the others. */
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++)
        if (fits_onset(inquiry, fact->node, fact->time_us))
            note_fact(inquiry, fact);
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++) {
        uint64_t id = change_id(fact->name, fact->value, 0);
        if (map_find(inquiry->leads, &id, sizeof id))
            note_fact(inquiry, fact);
    }
    for (const struct mark *mark = setting->marks; mark < setting->marks + setting->mark_count;
         mark++)
        if (holds(window, mark->time_us) && mark->time_us <= inquiry->shown_us)
            note_mark(inquiry, mark);
    find_fabric_leads(inquiry);
}

static bool was_mended(const struct telling *telling, const struct node *node)
{
    const struct member *member = culprit_member(&telling->widest->culprit, node->id);
    return member && member->until_us;
}

/* The harmonic mean of two shares: of the affected nodes that got the change as they went wrong,
 * and of the nodes with the change that are affected. A change may harm one kind of hardware only,
 * so if several nodes are affected, healthy ones of other groups do not count against it. */
static double overlap_of(const struct inquiry *inquiry, const struct lead *lead)
{
    const struct telling *telling = inquiry->telling;
    const struct cluster *cluster = telling->cluster;
    const char *group = NULL;
    double with = 0, spared = 0, affected = 0;
    for (size_t i = 0; i < cluster->count && telling->blamed_count > 1 && !group; i++)
        group = lead->nodes[i] == GOT_AT_ONSET ? cluster->nodes[i].group : NULL;
    for (size_t i = 0; i < cluster->count; i++) {
        affected += onset_at(inquiry, &cluster->nodes[i]).until_us != 0;
        with += lead->nodes[i] == GOT_AT_ONSET;
        spared += lead->nodes[i] && !telling->blamed[i] &&
                  !was_mended(telling, &cluster->nodes[i]) &&
                  (!group || same(cluster->nodes[i].group, group));
    }
    return 2 * with / (affected + with + spared);
}

static double score_of(const struct inquiry *inquiry, const struct lead *lead)
{
    const struct telling *telling = inquiry->telling;
    if (!lead->cause.time_us)
        return 0;
    if (is_symptom(telling->evidence, lead->in_fabric))
        return LEAST_SCORE / 2;
    if (lead->nearness != ELSEWHERE)
        return nearness_scores[lead->nearness];
    if (lead->is_unplaced)
        return telling->is_wide ||
                       (lead->is_stacks && telling->widest->culprit.kind == CULPRIT_PAIR)
                   ? prior_of(lead->cause.fact)
                   : 0;
    double overlap = overlap_of(inquiry, lead);
    return overlap < LEAST_SCORE ? 0 : overlap * prior_of(lead->cause.fact);
}

static int compare_leads(const void *left, const void *right)
{
    const struct lead *a = left, *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score)
                                : COMPARE(id_of(&a->cause), id_of(&b->cause));
}

void add_cause(const struct telling *telling, struct cause cause, struct evidence_change who)
{
    struct incident *incident = telling->incident;
    if (incident->cause_count == MOST_CAUSES)
        return;
    cause.affected_with = (int)who.affected_with.count;
    cause.others_with = (int)who.others_with.count;
    cause.others = (int)(who.others_with.count + who.others_without.count);
    incident->causes[incident->cause_count] = cause;
    telling->evidence->changes[incident->cause_count++] = who;
}

static struct evidence_change recipients_of(const struct telling *telling, const struct lead *lead)
{
    const struct cluster *cluster = telling->cluster;
    struct evidence_change who = { .in_fabric = lead->in_fabric,
                                   .marked_switch = lead->marked_switch,
                                   .is_symptom = is_symptom(telling->evidence, lead->in_fabric) };
    if (lead->is_unplaced)
        who.affected_with = telling->incident->nodes;
    for (size_t i = 0; i < cluster->count && !lead->is_unplaced; i++)
        if (!cluster->nodes[i].retired)
            strings_add(telling->blamed[i]
                            ? (lead->nodes[i] ? &who.affected_with : &who.affected_without)
                            : (lead->nodes[i] ? &who.others_with : &who.others_without),
                        telling->arena, cluster->nodes[i].name);
    return who;
}

/* Those that came as it began or, given a finding, as it took that turn for the worse. */
static void add_changes(struct telling *telling, const struct finding *turn)
{
    struct inquiry inquiry = {
        telling, turn, { INT64_MAX, 0 }, .leads = map_create(sizeof(struct lead))
    };
    find_parts(&inquiry);
    for (size_t i = 0; i < telling->all.count; i++) {
        const struct finding *finding = telling->all.items[i];
        struct window onset = onset_of(finding);
        /* A link that was just moved has a new name, and so no good sample. */
        bool has_onset = finding->last_good_us || finding->culprit.kind == CULPRIT_CHANGE ||
                         inquiry.part_count > 0;
        if (turn ? finding != turn : finding->former_size || !has_onset)
            continue;
        inquiry.window.from_us = MIN(inquiry.window.from_us, onset.from_us);
        inquiry.window.until_us = MAX(inquiry.window.until_us, onset.until_us + SAME_JOB_US);
        for (size_t j = 0; j < finding->culprit.member_count; j++)
            inquiry.spread_us = MAX(inquiry.spread_us, finding->culprit.members[j].since_us);
        bool is_dated = finding->shown_us && finding->culprit.kind != CULPRIT_CHANGE;
        inquiry.shown_us =
            MAX(inquiry.shown_us, is_dated ? finding->shown_us + SAME_JOB_US : INT64_MAX);
    }
    if (inquiry.window.until_us)
        find_leads(&inquiry);
    size_t count = map_count(inquiry.leads);
    struct lead *leads = arena_new(telling->arena, struct lead, count);
    for (size_t i = 0; i < count; i++) {
        leads[i] = *(struct lead *)map_value_at(inquiry.leads, i);
        leads[i].score = score_of(&inquiry, &leads[i]);
    }
    array_sort(leads, count, sizeof *leads, compare_leads);
    for (size_t i = 0; i < count && leads[i].score > 0 && i < MOST_CAUSES; i++) {
        if (telling->incident->cause_count == 0)
            telling->cause_is_stacks = leads[i].is_stacks;
        add_cause(telling, leads[i].cause, recipients_of(telling, &leads[i]));
    }
    map_destroy(inquiry.leads);
}

void find_causes(struct telling *telling)
{
    struct incident *incident = telling->incident;
    incident->causes = arena_new(telling->arena, struct cause, MOST_CAUSES);
    telling->evidence->changes = arena_new(telling->arena, struct evidence_change, MOST_CAUSES);
    if (incident->worsened_us || telling->worst->former_size)
        add_changes(telling, telling->worst);
    size_t of_turn = incident->cause_count;
    add_changes(telling, NULL);
    bool has_changes = incident->cause_count > 0;
    if (!has_changes)
        add_differences(telling);
    telling->evidence->recent_causes =
        has_changes && incident->worsened_us ? of_turn : incident->cause_count;
}
