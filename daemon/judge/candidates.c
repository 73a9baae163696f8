/* Step 2: the sets of samples that one culprit could have spoiled. */
#include "base/hash.h"

#include "base/memory.h"
#include "judge/detector.h"

#include <string.h>

/* With no topology, runs of names stand in for leaves and pods, of any size between these. */
enum { FEWEST_NEIGHBOURS = 8, MOST_NEIGHBOURS = 512 };
/* A smaller step between blocks may have been learned from noise. */
static const double CLEAR_STEP = 0.1;

static uint64_t hash_name(uint64_t hash, const char *name)
{
    return hash_add(hash, name, strlen(name) + 1);
}

/* ---- Changes */

uint64_t change_id(const char *fact, const char *value, int64_t mark)
{
    return mark ? (uint64_t)mark : hash_name(hash_name(HASH_START, fact), value);
}

bool change_concerns(const struct node_change *change, const struct measure *measure)
{
    return !change->fact ||
           fact_concerns(change->fact, measure->stack, measure->check, measure->variant);
}

static int compare_changes(const void *left, const void *right)
{
    const struct node_change *a = left, *b = right;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    return a->time_us != b->time_us ? COMPARE(a->time_us, b->time_us) : COMPARE(a->id, b->id);
}

static void add_change(struct judge *judge, const char *name, struct node_change change)
{
    const struct node *node = cluster_node_named(judge->setting->cluster, name);
    if (!node)
        return;
    change.node = node->id;
    change.until_us = INT64_MAX;
    *arena_push(judge->change_arena, judge->changes, judge->change_count) = change;
}

static bool is_same_fact(const struct fact *a, const struct fact *b)
{
    return a && b && same(a->name, b->name) && same(a->stack, b->stack) &&
           same(a->check, b->check) && same(a->variant, b->variant);
}

void load_changes(struct judge *judge, int64_t since_us)
{
    const struct judge_setting *setting = judge->setting;
    if (judge->change_arena && judge->changes_since_us <= since_us)
        return;
    arena_destroy(judge->change_arena);
    judge->change_arena = arena_create();
    judge->changes_since_us = since_us;
    judge->changes = NULL;
    judge->change_count = 0;

    struct facts facts = { 0 };
    setting->archive.changes(setting->archive.context, MAX(since_us, 1), INT64_MAX,
                             judge->change_arena, &facts);
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++)
        add_change(judge, fact->node,
                   (struct node_change){ .time_us = fact->time_us,
                                         .id = change_id(fact->name, fact->value, 0),
                                         .fact = fact });
    for (const struct mark *mark = setting->marks; mark < setting->marks + setting->mark_count;
         mark++)
        for (size_t i = 0; i < mark->nodes.count && mark->time_us >= since_us; i++)
            add_change(judge, mark->nodes.items[i],
                       (struct node_change){ .time_us = mark->time_us,
                                             .id = change_id("", "", mark->id),
                                             .mark = mark });
    array_sort(judge->changes, judge->change_count, sizeof *judge->changes, compare_changes);

    const struct cluster *cluster = setting->cluster;
    judge->first_change = arena_new(judge->change_arena, size_t, cluster->count + 1);
    for (size_t node = 0, next = 0; node < cluster->count; node++) {
        size_t first = next;
        for (; next < judge->change_count && judge->changes[next].node == cluster->nodes[node].id;
             next++)
            for (size_t i = next; i-- > first;)
                if (is_same_fact(judge->changes[i].fact, judge->changes[next].fact)) {
                    judge->changes[i].until_us = judge->changes[next].time_us;
                    break;
                }
        judge->first_change[node + 1] = next;
    }
}

/* A change may harm one kind of hardware only, so each group has a candidate of its own. */
static uint64_t change_in_group(uint64_t change, const char *group)
{
    return hash_name(change, group);
}

static size_t index_of(const struct judge *judge, const struct node *node)
{
    return (size_t)(node - judge->setting->cluster->nodes);
}

/* The node's next change that bears on a sample of that time, or NULL. Start with NULL. */
static const struct node_change *next_change(const struct detector *detector,
                                             const struct node *node, int64_t time_us,
                                             const struct node_change *change)
{
    const struct judge *judge = detector->judge;
    size_t index = index_of(judge, node);
    for (size_t i = change ? (size_t)(change - judge->changes) + 1 : judge->first_change[index];
         i < judge->first_change[index + 1] && judge->changes[i].time_us <= time_us; i++) {
        change = &judge->changes[i];
        if (time_us < change->until_us && time_us - change->time_us < WINDOW_US &&
            change_concerns(change, detector->measure))
            return change;
    }
    return NULL;
}

static const struct node_change *change_of_candidate(const struct detector *detector,
                                                     const struct node *node, int64_t time_us,
                                                     uint64_t id)
{
    const struct node_change *change = NULL;
    while ((change = next_change(detector, node, time_us, change)) &&
           change_in_group(change->id, node->group) != id)
        ;
    return change;
}

void add_recipients(const struct detector *detector, struct culprit *culprit, int64_t until_us,
                    struct arena *arena)
{
    const struct judge *judge = detector->judge;
    uint64_t id = change_id(culprit->name, culprit->value, culprit->mark);
    for (size_t i = 0; i < judge->change_count; i++) {
        const struct node_change *change = &judge->changes[i];
        if (change->id == id && change->time_us <= until_us && change->until_us > until_us &&
            change_concerns(change, detector->measure) &&
            (is_empty(culprit->group) ||
             same(cluster_node(judge->setting->cluster, change->node)->group, culprit->group)))
            culprit_add_member(culprit, arena, (struct member){ change->node, change->time_us, 0 });
    }
}

/* ---- A sample's candidates */

struct listing {
    const struct detector *detector;
    const struct sample_place *place;
    candidate_visitor *visit;
    void *context;
};

static void offer(const struct listing *listing, enum culprit_kind kind, uint64_t id,
                  enum path from_path, bool twice)
{
    listing->visit(listing->context, (struct candidate_key){ id, kind, from_path }, twice);
}

struct candidate_key node_key(int64_t node)
{
    return (struct candidate_key){ (uint64_t)node, CULPRIT_NODE, PATH_UNKNOWN };
}

/* A set of nodes is offered a change once for each that has it, which the detector sees through. */
static void list_nodes(const struct listing *listing, int64_t time_us)
{
    const struct detector *detector = listing->detector;
    const struct sample_place *place = listing->place;
    for (size_t i = 0; i < place->node_count; i++) {
        const struct node *node = place->nodes[i];
        offer(listing, CULPRIT_NODE, (uint64_t)node->id, PATH_UNKNOWN, false);
        for (const struct node_change *change = NULL;
             (change = next_change(detector, node, time_us, change));) {
            uint64_t id = change_in_group(change->id, node->group);
            bool twice =
                place->is_pair && change_of_candidate(detector, place->nodes[1 - i], time_us, id);
            if (!twice || i == 0)
                offer(listing, CULPRIT_CHANGE, id, PATH_UNKNOWN, twice);
        }
    }
}

/* All that crosses the top of the fabric is the group's matter. Below that, a switch may spoil all
 * that it carries, or only what goes by its uplinks. */
static void list_components(const struct listing *listing)
{
    const struct sample_place *place = listing->place;
    for (size_t i = 0; i < place->crossing.count; i++) {
        const struct component *part =
            fabric_component(place->fabric, place->crossing.components[i]);
        uint64_t id = hash_name(HASH_START, part->name);
        if (part->kind == COMPONENT_LINK) {
            offer(listing, CULPRIT_LINK, id, PATH_UNKNOWN, false);
            continue;
        }
        if (part->set == NO_COMPONENT && part->parent == NO_COMPONENT &&
            (part->level > 1 || part->nodes.count >= listing->detector->nodes_seen))
            continue;
        offer(listing, CULPRIT_SWITCH, id, PATH_UNKNOWN, false);
        int above = PATH_SAME_SWITCH + part->level;
        if ((int)place->crossing.path >= above)
            offer(listing, CULPRIT_SWITCH, id, (enum path)above, false);
    }
}

/* The blocks that a node's group was found to have, and unless those are clear, runs of any width.
 */
static size_t list_cuts(const struct detector *detector, const struct node *node, struct cut *cuts)
{
    struct yardstick *yardstick = detector->yardstick;
    size_t series = yardstick_series_named(yardstick, node->group, node->group, PATH_UNKNOWN);
    const struct blocks *blocks = &yardstick->series[series]->blocks;
    size_t count = blocks->count;
    bool is_clear = count >= 2 && blocks->steps[1] - blocks->steps[0] >= CLEAR_STEP;
    memcpy(cuts, blocks->cuts, count * sizeof *cuts);
    for (int32_t width = FEWEST_NEIGHBOURS;
         !is_clear && width <= MOST_NEIGHBOURS && 4 * (size_t)width <= detector->nodes_seen;
         width *= 2)
        cuts[count++] = (struct cut){ width, yardstick->first_number };
    return count;
}

/* A run's id holds its row, its first number and its width. */
enum { RUN_WIDTH = (1 << 21) - 1 };

uint32_t run_width(struct candidate_key key)
{
    return key.kind == CULPRIT_NEIGHBOURS ? key.id & RUN_WIDTH : 0;
}

static uint64_t run_id(struct cut cut, struct seat seat)
{
    return (uint64_t)seat.row << 42 | (uint64_t)(cut_start(cut, seat) + WIDEST_BLOCK) << 21 |
           (uint64_t)cut.width;
}

bool runs_overlap(uint64_t a, uint64_t b)
{
    uint64_t first = a >> 21 & RUN_WIDTH, second = b >> 21 & RUN_WIDTH;
    return a >> 42 == b >> 42 && first < second + (b & RUN_WIDTH) &&
           second < first + (a & RUN_WIDTH);
}

static bool is_in_run(uint64_t id, struct seat seat)
{
    return runs_overlap(id, run_id((struct cut){ 1, 0 }, seat));
}

static void list_neighbours(const struct listing *listing)
{
    const struct node *const *ends = listing->place->nodes;
    const struct seat *seats = listing->detector->yardstick->seats;
    for (size_t end = 0; end < 2; end++) {
        struct cut cuts[MOST_CUTS + 8];
        for (size_t i = 0, count = list_cuts(listing->detector, ends[end], cuts); i < count; i++) {
            uint64_t id = run_id(cuts[i], seats[ends[end]->id]);
            bool is_inside = is_in_run(id, seats[ends[1 - end]->id]);
            offer(listing, CULPRIT_NEIGHBOURS, id, PATH_UNKNOWN, is_inside);
            if (!is_inside)
                offer(listing, CULPRIT_NEIGHBOURS, id, PATH_ACROSS, false);
        }
    }
}

static void list_group(const struct listing *listing, const char *group)
{
    uint64_t id = hash_name(HASH_START, group);
    offer(listing, CULPRIT_GROUP, id, PATH_UNKNOWN, false);
    for (int path = PATH_ACROSS; path <= (int)listing->place->crossing.path; path++)
        offer(listing, CULPRIT_GROUP, id, (enum path)path, false);
}

void list_candidates(const struct detector *detector, const struct sample_place *place,
                     int64_t time_us, candidate_visitor *visit, void *context)
{
    const struct listing listing = { detector, place, visit, context };
    const char *group, *peer_group;
    place_groups(place, &group, &peer_group);
    list_group(&listing, group);
    if (!same(group, peer_group))
        list_group(&listing, peer_group);
    /* Where every sample has had the same nodes, nothing narrower can be told from the group. A
     * launch of pairs that was lost as a whole has more nodes than its measure's other samples. */
    size_t usual = (size_t)detector->measure->node_count;
    if (detector->nodes_seen <= (usual ? MIN(usual, place->node_count) : place->node_count))
        return;
    list_nodes(&listing, time_us);
    list_components(&listing);
    if (place->is_pair && place->crossing.path == PATH_UNKNOWN)
        list_neighbours(&listing);
}

struct candidate *candidate_find(const struct detector *detector, struct candidate_key key)
{
    return map_find(detector->candidates, &key, sizeof key);
}

struct candidate *candidate_list(struct detector *detector, struct candidate_key key)
{
    struct candidate *candidate = map_slot(detector->candidates, &key, sizeof key);
    candidate->key = key;
    if (!candidate->is_listed)
        *array_push(detector->listed, detector->listed_count) = candidate;
    candidate->is_listed = true;
    return candidate;
}

/* ---- Names */

static uint64_t culprit_id(const struct culprit *culprit)
{
    if (culprit->kind == CULPRIT_CHANGE)
        return change_in_group(change_id(culprit->name, culprit->value, culprit->mark),
                               culprit->group);
    if (culprit->kind == CULPRIT_NODE && culprit->member_count > 0)
        return (uint64_t)culprit->members[0].node;
    return hash_name(HASH_START, culprit->kind == CULPRIT_GROUP ? culprit->group : culprit->name);
}

struct candidate_key culprit_key(const struct culprit *culprit)
{
    return (struct candidate_key){ culprit_id(culprit), culprit->kind, culprit->from_path };
}

static const struct observation *place_of_latest(const struct detector *detector,
                                                 const struct candidate *candidate,
                                                 struct sample_place *place)
{
    const struct entries *entries = &candidate->entries;
    const struct observation *latest =
        &detector->kept[entries->items[entries->count - 1].index].seen;
    detector_place(detector, latest, place);
    return latest;
}

static const struct component *component_of(const struct sample_place *place, uint64_t id)
{
    for (size_t i = 0; i < place->crossing.count; i++) {
        const struct component *part =
            fabric_component(place->fabric, place->crossing.components[i]);
        if (hash_name(HASH_START, part->name) == id)
            return part;
    }
    return NULL;
}

const char *candidate_name(const struct detector *detector, const struct candidate *candidate)
{
    struct sample_place place;
    place_of_latest(detector, candidate, &place);
    const struct component *part = component_of(&place, candidate->key.id);
    return part ? part->name : "";
}

static void add_node(struct culprit *culprit, struct arena *arena, const struct node *node)
{
    if (node)
        culprit_add_member(culprit, arena, (struct member){ .node = node->id });
}

static void name_change(const struct detector *detector, const struct sample_place *place,
                        int64_t time_us, uint64_t id, struct culprit *culprit, struct arena *arena)
{
    for (size_t i = 0; i < place->node_count; i++) {
        const struct node_change *change =
            change_of_candidate(detector, place->nodes[i], time_us, id);
        if (!change)
            continue;
        culprit->group = place->nodes[i]->group;
        culprit->mark = change->mark ? change->mark->id : 0;
        culprit->name = change->fact ? arena_strdup(arena, change->fact->name) : "";
        culprit->value = change->fact ? arena_strdup(arena, change->fact->value) : "";
        add_recipients(detector, culprit, time_us, arena);
        return;
    }
}

/* A measure that goes round the nodes speaks for its whole group, and else for those it has had. */
static void name_group(const struct detector *detector, const struct sample_place *place,
                       uint64_t id, struct culprit *culprit, struct arena *arena)
{
    const struct cluster *cluster = detector->judge->setting->cluster;
    const char *group, *peer_group;
    place_groups(place, &group, &peer_group);
    culprit->group = hash_name(HASH_START, group) == id ? group : peer_group;
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        bool is_listed = node->state != NODE_UNLISTED && detector->nodes_seen > 2;
        if (same(node->group, culprit->group) &&
            (is_listed || detector->yardstick->offsets[node->id].seen))
            add_node(culprit, arena, node);
    }
}

struct culprit candidate_culprit(const struct detector *detector, const struct candidate *candidate,
                                 struct arena *arena)
{
    struct judge *judge = detector->judge;
    const struct cluster *cluster = judge->setting->cluster;
    uint64_t id = candidate->key.id;
    struct culprit culprit = { .kind = (enum culprit_kind)candidate->key.kind,
                               .name = "",
                               .value = "",
                               .group = "",
                               .from_path = (enum path)candidate->key.from_path };
    struct sample_place place;
    int64_t time_us = place_of_latest(detector, candidate, &place)->time_us;
    const struct component *part = component_of(&place, id);
    if (culprit.kind == CULPRIT_NODE) {
        add_node(&culprit, arena, cluster_node(cluster, (int64_t)id));
    } else if (culprit.kind == CULPRIT_CHANGE) {
        name_change(detector, &place, time_us, id, &culprit, arena);
    } else if (culprit.kind == CULPRIT_GROUP) {
        name_group(detector, &place, id, &culprit, arena);
    } else if (culprit.kind == CULPRIT_NEIGHBOURS) {
        for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count;
             node++)
            if (is_in_run(id, detector->yardstick->seats[node->id]))
                add_node(&culprit, arena, node);
    } else if (part) {
        culprit.name = part->name;
        for (size_t i = 0; i < part->nodes.count; i++)
            add_node(&culprit, arena, &cluster->nodes[part->nodes.items[i]]);
    }
    return culprit;
}
