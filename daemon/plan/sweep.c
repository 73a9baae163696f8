/* sweep.c - node checks, which visit every node of a fleet. */
#include "base/clock.h"
#include "base/memory.h"
#include "plan/pace.h"
#include "plan/planner.h"
#include "stats/blocks.h"
#include <stdlib.h>

/* A suspect is measured with this many nodes if they are free, so that it gets several partners. */
enum { CONFIRMING_NODES = 4 };
enum { FEW_CHANGED_NODES = 4 };
/* Nodes whose numbers are further apart seldom share a leaf. */
enum { WIDEST_LEAF = 32 };
/* A node that has been due for this long would, after one more 48-hour job, be three days old. */
#define OVERDUE_US (18 * HOUR_US)
#define STARVED_US (3 * DAY_US)
/* A waiting job's pool cannot be changed, so it is replaced as that goes out of date. Not sooner,
 * because it must have waited longer than a user's job to get a node that comes free. */
#define NET_PATIENCE_US (12 * HOUR_US)

struct need {
    size_t node;
    int64_t due_us; /* of its most pressing check; INT64_MAX if it has none */
    enum recall recall;
    int misses;
    bool ripe;
    bool suspect; /* even if its re-run is not due yet */
};

struct sweep {
    struct planner *planner;
    const struct situation *situation;
    const struct fleet *fleet;
    struct need *needs; /* of the nodes in service: see sort_needs */
    size_t count, suspect_count;
    size_t least_nodes; /* that a job can do with */
};

static int most_pressing_first(const void *left, const void *right)
{
    const struct need *a = left, *b = right;
    if (a->recall != b->recall)
        return COMPARE(b->recall, a->recall);
    return a->due_us != b->due_us ? COMPARE(a->due_us, b->due_us) : COMPARE(a->node, b->node);
}

static struct need need_of(struct sweep *sweep, size_t node)
{
    struct need need = { .node = node, .due_us = INT64_MAX };
    for (size_t d = 0; d < sweep->fleet->duty_count; d++) {
        const struct duty *duty = sweep->fleet->duties[d];
        const struct visit *visit = &duty->visits[node];
        if (duty->check->scope != CHECK_OF_NODES)
            continue;
        int64_t due_us = planner_due(sweep->planner, sweep->fleet, duty, visit);
        need.due_us = MIN(need.due_us, due_us);
        if (due_us <= sweep->situation->now_us) {
            need.recall = MAX(need.recall, visit->recall);
            need.misses = MAX(need.misses, visit->misses);
        }
        need.suspect = need.suspect || visit->recall == RECALL_SUSPECT;
        need.ripe = need.ripe || due_us <= sweep->situation->now_us ||
                    planner_is_ripe(sweep->planner, sweep->fleet, duty, visit);
    }
    return need;
}

/* Most nodes of a full cluster can only go into a pool, where their order does not matter. */
static void sort_needs(struct sweep *sweep)
{
    const struct situation *situation = sweep->situation;
    size_t count = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        struct need need = sweep->needs[i];
        if (need.recall || situation->must_name_nodes ||
            node_is_free(&situation->cluster->nodes[need.node])) {
            sweep->needs[i] = sweep->needs[count];
            sweep->needs[count++] = need;
        }
    }
    array_sort(sweep->needs, count, sizeof *sweep->needs, most_pressing_first);
}

struct sweep *sweep_create(struct planner *planner, const struct fleet *fleet)
{
    const struct situation *situation = planner->situation;
    struct sweep *sweep = arena_new(situation->arena, struct sweep, 1);
    *sweep = (struct sweep){ planner, situation, fleet, .least_nodes = 1,
                             .needs = arena_new(situation->arena, struct need, fleet->count) };
    for (size_t m = 0; m < fleet->count; m++)
        if (node_is_in_service(&situation->cluster->nodes[fleet->members[m]]))
            sweep->needs[sweep->count++] = need_of(sweep, fleet->members[m]);
    for (size_t i = 0; i < sweep->count; i++)
        sweep->suspect_count += sweep->needs[i].suspect;
    sort_needs(sweep);
    for (size_t d = 0; d < fleet->duty_count; d++)
        if (fleet->duties[d]->check->scope == CHECK_OF_NODES &&
            fleet->duties[d]->check->layout != LAYOUT_EACH)
            sweep->least_nodes = MIN(sweep->count, 2U);
    return sweep;
}

static bool is_due(const struct sweep *sweep, const struct need *need)
{
    return need->due_us <= sweep->situation->now_us && !sweep->planner->taken[need->node];
}

static bool is_free(const struct sweep *sweep, const struct need *need)
{
    return node_is_free(&sweep->situation->cluster->nodes[need->node]) &&
           !sweep->planner->taken[need->node];
}

/* Two suspects with only each other cannot be told apart, and a scheduler left to itself pairs the
 * same neighbours every time. Where most nodes are suspects, there is no better partner. */
static bool keeps_suspects_apart(const struct sweep *sweep)
{
    return sweep->least_nodes > 1 && sweep->suspect_count < sweep->count &&
           2 * sweep->suspect_count <= sweep->count + 1;
}

bool sweep_is_first(const struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->count; i++)
        if (sweep->needs[i].due_us == 0 && is_free(sweep, &sweep->needs[i]))
            return true;
    return false;
}

/* An order on `nodes`, for the checks that are ripe on any of `wanting`. */
static struct job_order order_for(struct sweep *sweep, enum job_purpose purpose,
                                  const struct picks *nodes, const struct picks *wanting)
{
    const struct fleet *fleet = sweep->fleet;
    struct job_order order =
        order_on(sweep->situation, fleet, purpose, nodes, &sweep->planner->random);
    for (size_t d = 0; d < fleet->duty_count; d++) {
        const struct duty *duty = fleet->duties[d];
        bool ripe = false;
        for (size_t i = 0; i < wanting->count && duty->check->scope == CHECK_OF_NODES && !ripe; i++)
            ripe = planner_is_ripe(sweep->planner, fleet, duty, &duty->visits[wanting->items[i]]);
        if (ripe)
            order_add_task(&order, sweep->situation, duty);
    }
    return order;
}

/* The most nodes that one job may have. After misses jobs shrink, until the node that sinks them
 * takes few others with it. */
static size_t job_size(const struct sweep *sweep, int misses)
{
    size_t most = (size_t)sweep->situation->config->cluster.max_job_nodes;
    return MAX(most >> MIN(2 * MAX(misses - 1, 0), 30), sweep->least_nodes);
}

/* Adds free nodes, the most pressing first and those that have been missing last. */
static void add_partners(struct sweep *sweep, struct picks *nodes, size_t count)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < sweep->count && nodes->count < count; i++) {
            const struct need *need = &sweep->needs[i];
            bool usable = is_free(sweep, need) && (pass > 0 || !need->misses);
            for (size_t n = 0; n < nodes->count && usable; n++)
                usable = nodes->items[n] != need->node;
            if (usable)
                picks_add(nodes, sweep->situation, need->node);
        }
    }
}

/* 0 on one leaf. With no topology, nodes are taken to be cabled in the order of their names. */
static int32_t seats_apart(const struct situation *situation, size_t a, size_t b)
{
    const struct fabric *fabric = situation->fabric;
    int32_t leaf = fabric ? fabric_leaf(fabric, (int32_t)a, "") : NO_COMPONENT;
    if (leaf != NO_COMPONENT)
        return fabric_leaf(fabric, (int32_t)b, "") == leaf ? 0 : INT32_MAX;
    struct seat first = seat_of(situation->cluster->nodes[a].name),
                second = seat_of(situation->cluster->nodes[b].name);
    return first.row == second.row ? abs(first.number - second.number) : INT32_MAX;
}

/* Only a partner on its own leaf tells a suspect from a bad uplink. */
static void add_leaf_mate(struct sweep *sweep, struct picks *nodes)
{
    const struct need *nearest = NULL;
    int32_t least = WIDEST_LEAF;
    for (const struct need *need = sweep->needs; need < sweep->needs + sweep->count && least > 0;
         need++) {
        if (!is_free(sweep, need) || need->misses || need->suspect)
            continue;
        int32_t apart = seats_apart(sweep->situation, nodes->items[0], need->node);
        if (apart < least) {
            least = apart;
            nearest = need;
        }
    }
    if (nearest)
        picks_add(nodes, sweep->situation, nearest->node);
}

/* The nodes of one leaf that were once measured by themselves come due together ever after, and
 * nothing would cross its uplinks. */
static void add_distant_partner(struct sweep *sweep, struct picks *nodes)
{
    const struct fabric *fabric = sweep->situation->fabric;
    int32_t leaf = fabric ? fabric_leaf(fabric, (int32_t)nodes->items[0], "") : NO_COMPONENT;
    if (leaf == NO_COMPONENT)
        return;
    for (size_t i = 1; i < nodes->count; i++)
        if (fabric_leaf(fabric, (int32_t)nodes->items[i], "") != leaf)
            return;
    for (const struct need *need = sweep->needs; need < sweep->needs + sweep->count; need++)
        if (is_free(sweep, need) && !need->misses && !need->suspect &&
            fabric_leaf(fabric, (int32_t)need->node, "") != leaf) {
            picks_add(nodes, sweep->situation, need->node);
            return;
        }
}

/* Orders jobs that can start now on the nodes, with partners up to `wanted` in each. */
static void visit_now(struct sweep *sweep, enum job_purpose purpose, struct picks nodes,
                      size_t size, size_t wanted)
{
    struct planner *planner = sweep->planner;
    if (!nodes.count || !planner_may_order(planner, sweep->fleet))
        return;
    int64_t length_us = order_for(sweep, purpose, &(struct picks){ 0 }, &nodes).expected_us;
    size_t affordable = purse_affords(sweep->situation, sweep->fleet->purse, purpose, length_us);
    nodes.count = MIN(nodes.count, MIN(affordable, size * (size_t)planner->free_slots));

    size_t hand_count = 0;
    struct picks *hands = deal_nodes(sweep->situation, &nodes, size, &planner->random, &hand_count);
    for (size_t h = 0; h < hand_count && planner_may_order(planner, sweep->fleet); h++) {
        struct picks hand = { 0 };
        for (size_t i = 0; i < hands[h].count; i++)
            if (!planner->taken[hands[h].items[i]])
                picks_add(&hand, sweep->situation, hands[h].items[i]);
        size_t wanting = hand.count;
        if (purpose == PURPOSE_CONFIRM && wanting > 0 &&
            wanting < MIN(wanted, MIN(size, affordable)))
            add_leaf_mate(sweep, &hand);
        add_partners(sweep, &hand, MIN(wanted, MIN(size, affordable)));
        if (purpose == PURPOSE_SWEEP && hand.count > 1 && sweep->least_nodes > 1 &&
            hand.count < MIN(size, affordable)) {
            add_distant_partner(sweep, &hand);
            if (wanting == 2) /* or they would only ever meet each other */
                add_partners(sweep, &hand, 3);
        }
        struct job_order order =
            order_for(sweep, purpose, &hand, &(struct picks){ hand.items, wanting });
        order.patience_us = BRIEF_PATIENCE_US;
        bool two_suspects = purpose == PURPOSE_CONFIRM && wanting == 2 && hand.count == 2;
        if (hand.count >= sweep->least_nodes && !(two_suspects && keeps_suspects_apart(sweep)))
            planner_place_paired(planner, sweep->fleet, order, &hand);
    }
}

/* Queues for one node, and lets the scheduler find its partner. */
static bool wait_for(struct sweep *sweep, enum job_purpose purpose, size_t node)
{
    struct picks alone = { &node, 1 }, partners = { 0 };
    for (size_t i = 0; i < sweep->count; i++)
        if (!sweep->needs[i].suspect || !keeps_suspects_apart(sweep))
            picks_add(&partners, sweep->situation, sweep->needs[i].node);
    struct job_order order = order_for(sweep, purpose, &alone, &alone);
    order_widen(&order, sweep->situation, &partners, sweep->least_nodes);
    order.patience_us = LONG_PATIENCE_US;
    return planner_place(sweep->planner, sweep->fleet, order);
}

static bool may_wait(struct sweep *sweep)
{
    return planner_may_wait(sweep->planner) && planner_may_order(sweep->planner, sweep->fleet);
}

/* How many jobs are waiting for particular nodes. They may fill half the queue. */
static int count_pinned(const struct planner *planner)
{
    const struct jobs *active = &planner->situation->active;
    const struct orders *orders = &planner->plan.orders;
    int count = 0;
    for (size_t i = 0; i < active->count + orders->count; i++) {
        const struct job_order *order =
            i < active->count ? &active->items[i].order : &orders->items[i - active->count];
        count += order->purpose < PURPOSE_RUN && order->nodes.count == 1 &&
                 order->patience_us > BRIEF_PATIENCE_US;
    }
    return count;
}

static bool may_pin(struct sweep *sweep)
{
    return 2 * count_pinned(sweep->planner) < sweep->situation->config->cluster.max_queued_jobs &&
           may_wait(sweep);
}

void sweep_suspects(struct sweep *sweep)
{
    size_t count = 0;
    struct picks free_nodes = { 0 };
    for (; count < sweep->count && sweep->needs[count].recall == RECALL_SUSPECT; count++)
        if (is_free(sweep, &sweep->needs[count]))
            picks_add(&free_nodes, sweep->situation, sweep->needs[count].node);
    visit_now(sweep, PURPOSE_CONFIRM, free_nodes, job_size(sweep, 0), CONFIRMING_NODES);
    for (size_t i = 0; i < count && may_pin(sweep); i++)
        if (is_due(sweep, &sweep->needs[i]) &&
            !wait_for(sweep, PURPOSE_CONFIRM, sweep->needs[i].node))
            return;
}

void sweep_free_nodes(struct sweep *sweep)
{
    enum { MOST_MISSES = 4 };
    for (int misses = 1; misses <= MOST_MISSES; misses++) {
        struct picks nodes = { 0 };
        bool any_due = false;
        for (size_t i = 0; i < sweep->count; i++) {
            const struct need *need = &sweep->needs[i];
            if (need->ripe && is_free(sweep, need) &&
                MIN(MAX(need->misses, 1), MOST_MISSES) == misses) {
                picks_add(&nodes, sweep->situation, need->node);
                any_due |= is_due(sweep, need);
            }
        }
        if (any_due)
            visit_now(sweep, PURPOSE_SWEEP, nodes, job_size(sweep, misses), sweep->least_nodes);
    }
}

static bool is_net(const struct job_order *order)
{
    return order->purpose == PURPOSE_SWEEP &&
           (order->nodes.count == 0 ||
            (order->nodes.count > 1 && order->patience_us > BRIEF_PATIENCE_US));
}

/* How many nets are waiting: those of this size, or with 0 of any. */
static size_t count_nets(const struct sweep *sweep, size_t size)
{
    const struct jobs *active = &sweep->situation->active;
    const struct orders *orders = &sweep->planner->plan.orders;
    size_t count = 0;
    for (size_t i = 0; i < active->count + orders->count; i++) {
        const struct job_order *order =
            i < active->count ? &active->items[i].order : &orders->items[i - active->count];
        count += (i >= active->count || active->items[i].state < JOB_RUNNING) && is_net(order) &&
                 same(order->group, sweep->fleet->name) &&
                 same(order->island, sweep->fleet->island) &&
                 (!size || (size_t)order->node_count == size);
    }
    return count;
}

/* Users' jobs come in all widths, so there is one net of each small size, and the rest are as
 * large as may be. 0 if the pool needs no more. */
static size_t next_net(const struct sweep *sweep, size_t pool_count)
{
    size_t most = job_size(sweep, 0), netted = 0;
    for (size_t size = MIN(most, 2U); size < most; size *= 4) {
        if (size <= pool_count && count_nets(sweep, size) == 0)
            return size;
        netted += size;
    }
    return netted + (count_nets(sweep, most) + 1) * most <= pool_count ? most : 0;
}

static struct picks busy_since(const struct sweep *sweep, int64_t due_us)
{
    struct picks pool = { 0 };
    for (const struct need *need = sweep->needs; need < sweep->needs + sweep->count; need++)
        if (is_due(sweep, need) && !is_free(sweep, need) &&
            (need->due_us <= due_us || need->recall))
            picks_add(&pool, sweep->situation, need->node);
    return pool;
}

/* A job that names its nodes needs just those to be free at once, so it names few. Neighbours in
 * the pool were last measured together, and are the likeliest to come free together. */
static bool wait_for_pair(struct sweep *sweep, struct picks pool)
{
    size_t size = MIN(job_size(sweep, 0), 2U);
    if (pool.count < size)
        return false;
    pool.count = size;
    struct job_order order = order_for(sweep, PURPOSE_SWEEP, &pool, &pool);
    order.patience_us = NET_PATIENCE_US;
    return planner_place(sweep->planner, sweep->fleet, order);
}

/* A few nodes that changed get a waiting job each. A roll-out's many are left to the nets. */
static bool wait_for_changed_node(struct sweep *sweep)
{
    struct picks changed = { 0 };
    for (size_t i = 0; i < sweep->count && sweep->needs[i].recall; i++)
        if (is_due(sweep, &sweep->needs[i]) && !is_free(sweep, &sweep->needs[i]))
            picks_add(&changed, sweep->situation, sweep->needs[i].node);
    return changed.count && changed.count <= FEW_CHANGED_NODES && may_pin(sweep) &&
           wait_for(sweep, PURPOSE_SWEEP, changed.items[0]);
}

/* A net is a job for any few nodes of a pool, which catches them as they come free. The queue holds
 * few, so they are kept for nodes that might otherwise go into another long job unmeasured. */
bool sweep_busy_nodes(struct sweep *sweep)
{
    if (!may_wait(sweep))
        return false;
    if (wait_for_changed_node(sweep))
        return true;
    struct picks pool = busy_since(sweep, sweep->situation->now_us - OVERDUE_US);
    if (pool.count == 1 && job_size(sweep, 0) > 1)
        return may_pin(sweep) && wait_for(sweep, PURPOSE_SWEEP, pool.items[0]);
    if (pool.count == 0 && count_nets(sweep, 0) == 0)
        pool = busy_since(sweep, sweep->situation->now_us);
    if (sweep->situation->must_name_nodes)
        return wait_for_pair(sweep, pool);
    size_t size = next_net(sweep, pool.count);
    if (size == 0)
        return false;
    /* Some nodes always come free at the wrong moment, so the small nets are for them alone. */
    struct picks starved = busy_since(sweep, sweep->situation->now_us - STARVED_US);
    if (size < job_size(sweep, 0) && starved.count >= 2 * size)
        pool = starved;
    struct job_order order = order_for(sweep, PURPOSE_SWEEP, &(struct picks){ 0 }, &pool);
    order_widen(&order, sweep->situation, &pool, size);
    order.patience_us = NET_PATIENCE_US;
    return planner_place(sweep->planner, sweep->fleet, order);
}
