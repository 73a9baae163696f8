/* The sets of samples that one culprit could have spoiled. */
#include "base/memory.h"
#include "judge/list/list.h"

#include <string.h>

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
        uint64_t id = name_id(part->name);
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

static bool are_clear(const struct blocks *blocks)
{
    return blocks->count >= 2 && blocks_are_even(blocks) &&
           blocks->steps[1] - blocks->steps[0] >= CLEAR_STEP;
}

/* The blocks that a node's group was found to have, and unless those are clear, runs of any width.
 */
static size_t list_cuts(const struct detector *detector, const struct node *node, struct cut *cuts)
{
    struct yardstick *yardstick = detector->yardstick;
    size_t index = yardstick_series_named(yardstick, node->group, node->group, PATH_UNKNOWN);
    const struct series *series = yardstick->series[index];
    const struct blocks *blocks = &series->blocks;
    size_t count = blocks->count;
    bool is_clear = are_clear(blocks) || (count > 0 && are_clear(&series->guide));
    memcpy(cuts, blocks->cuts, count * sizeof *cuts);
    for (int32_t width = FEWEST_NEIGHBOURS;
         !is_clear && width <= MOST_NEIGHBOURS && 4 * (size_t)width <= detector->nodes_seen;
         width *= 2) {
        bool is_listed = false;
        for (size_t i = 0; i < blocks->count; i++)
            is_listed |= cuts[i].width == width && cuts[i].phase == yardstick->first_number;
        if (!is_listed)
            cuts[count++] = (struct cut){ width, yardstick->first_number };
    }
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

bool is_in_run(uint64_t id, struct seat seat)
{
    return runs_overlap(id, run_id((struct cut){ 1, 0 }, seat));
}

bool is_block(const struct detector *detector, const struct candidate *candidate)
{
    if (run_width(candidate->key) == 0 || candidate->entries.count == 0)
        return false;
    const struct yardstick *yardstick = detector->yardstick;
    const struct observation *seen = seen_at(detector, candidate, candidate->entries.count - 1);
    const struct blocks *blocks = &yardstick->series[seen->series]->blocks;
    for (const struct cut *cut = blocks->cuts; cut < blocks->cuts + blocks->count; cut++)
        if (candidate->key.id == run_id(*cut, yardstick->seats[seen->subject]) ||
            candidate->key.id == run_id(*cut, yardstick->seats[seen->peer]))
            return blocks_are_even(blocks);
    return false;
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
    uint64_t id = name_id(group);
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
