#include "plan/verify.h"
#include "base/hostlist.h"
#include "base/memory.h"

/* With three partners, a slow node differs from a slow partner, and the partners give a yardstick.
 */
enum { COMPANY = 4 };

struct verifier {
    const struct situation *situation;
    const struct request *request;
    const struct fleet *fleet;
    struct verdict *verdicts;
    struct random random;
    struct orders orders;
    bool *is_partner; /* of a suspect in this round, which serves as its own visit too */
};

static const struct node *node_at(const struct verifier *verifier, size_t node)
{
    return &verifier->situation->cluster->nodes[node];
}

/* One that has run a job of ours may still look busy with it, and so does one just resumed. */
static bool is_held(const struct verifier *verifier, size_t node)
{
    return node_at(verifier, node)->state == NODE_BUSY && !verifier->verdicts[node].has_run &&
           !hostnames_contain(&verifier->request->resumed, node_at(verifier, node)->name);
}

static struct picks nodes_in_state(const struct verifier *verifier, enum verdict_state state,
                                   bool held)
{
    struct picks picks = { 0 };
    for (size_t m = 0; m < verifier->fleet->count; m++) {
        size_t node = verifier->fleet->members[m];
        if (verifier->verdicts[node].state == state && is_held(verifier, node) == held &&
            !verifier->is_partner[node])
            picks_add(&picks, verifier->situation, node);
    }
    return picks;
}

bool verify_runs(const struct request *request, const struct duty *duty)
{
    for (size_t i = 0; i < request->further_count; i++)
        if (same(request->further[i].check, duty->check->name) &&
            same(request->further[i].stack, duty->stack))
            return duty->check->scope == CHECK_OF_NODES || check_tells_nodes_apart(duty->check);
    return request_wants(request, duty);
}

static struct job_order order_for(struct verifier *verifier, const struct picks *nodes)
{
    const struct request *request = verifier->request;
    const struct fleet *fleet = verifier->fleet;
    struct job_order order =
        order_on(verifier->situation, fleet, PURPOSE_VERIFY, nodes, &verifier->random);
    order.request = request->id;
    order.reservation = request->own_reservation ? request->own_reservation : request->reservation;
    for (size_t d = 0; d < fleet->duty_count; d++)
        if (verify_runs(request, fleet->duties[d]))
            order_add_task(&order, verifier->situation, fleet->duties[d]);
    return order;
}

static bool is_paired(const struct verifier *verifier, const struct task *task)
{
    return config_check(verifier->situation->config, task->check)->layout == LAYOUT_PAIRS;
}

static void keep_paired_tasks(const struct verifier *verifier, struct job_order *order)
{
    size_t count = 0;
    for (size_t t = 0; t < order->task_count; t++)
        if (is_paired(verifier, &order->tasks[t]))
            order->tasks[count++] = order->tasks[t];
    order->task_count = count;
}

static void give_up(struct verifier *verifier, const struct picks *nodes, enum doubt doubt)
{
    for (size_t i = 0; i < nodes->count; i++) {
        struct verdict *verdict = &verifier->verdicts[nodes->items[i]];
        verdict->state = VERDICT_UNTESTED;
        if (verdict->doubt == DOUBT_TOO_FEW_JOBS && !verdict->detail)
            verdict->doubt = doubt;
    }
}

static void place(struct verifier *verifier, struct job_order order)
{
    *arena_push(verifier->situation->arena, verifier->orders.items, verifier->orders.count) = order;
}

/* ---- Partners */

/* Where to look for partners, nearest first. Two suspects alone can still clear each other. */
enum circle { CIRCLE_NAMED, CIRCLE_UNSUSPECTED, CIRCLE_ALL };

static bool may_partner(const struct verifier *verifier, size_t node, enum circle circle)
{
    const struct request *request = verifier->request;
    return (circle == CIRCLE_ALL || !verifier->verdicts[node].is_shunned) &&
           !request_obstacle(request, node_at(verifier, node), verifier->situation->arena) &&
           (circle != CIRCLE_NAMED || !request->partners.count ||
            strings_contain(&request->partners, node_at(verifier, node)->name));
}

/* Has the scheduler fill the job up with nodes that nobody asked about: as many as are free, and
 * failing that one to wait for. */
static void add_outsiders(struct verifier *verifier, struct job_order *order, size_t count,
                          enum circle circle)
{
    const struct request *request = verifier->request;
    struct picks pool = { 0 };
    size_t free_count = 0;
    for (size_t m = 0; m < verifier->fleet->count && order->nodes.count < count; m++) {
        size_t index = verifier->fleet->members[m];
        const struct node *node = node_at(verifier, index);
        const struct verdict *verdict = &verifier->verdicts[index];
        bool is_free = verdict->has_run || hostnames_contain(&request->resumed, node->name) ||
                       (request->reservation ? node->state == NODE_RESERVED : node_is_free(node));
        bool is_usable = is_free || strings_contain(&request->partners, node->name) ||
                         (node->state == NODE_BUSY && !request->reservation);
        if (is_usable && may_partner(verifier, index, circle) &&
            !strings_contain(&order->nodes, node->name)) {
            picks_add(&pool, verifier->situation, index);
            free_count += is_free;
        }
    }
    size_t added = free_count ? free_count : order->nodes.count == 1 && pool.count;
    order_widen(order, verifier->situation, &pool, MIN(count, order->nodes.count + added));
}

static void order_hand(struct verifier *verifier, const struct picks *hand, size_t size)
{
    struct job_order order = order_for(verifier, hand);
    bool needs_partner = false, lacks_peers = false;
    for (size_t t = 0; t < order.task_count; t++)
        needs_partner |= is_paired(verifier, &order.tasks[t]);
    for (size_t i = 0; i < hand->count; i++)
        lacks_peers |= verifier->verdicts[hand->items[i]].doubt == DOUBT_NO_THIRD_NODE;
    add_outsiders(verifier, &order, MIN(MAX(size, 2U), COMPANY),
                  lacks_peers ? CIRCLE_UNSUSPECTED : CIRCLE_NAMED);
    for (enum circle wider = CIRCLE_UNSUSPECTED; wider <= CIRCLE_ALL && order.node_count < 2;
         wider++)
        add_outsiders(verifier, &order, wider == CIRCLE_ALL ? 2 : COMPANY, wider);

    if (!order.task_count)
        give_up(verifier, hand, DOUBT_NO_CHECK);
    else if (needs_partner && order.node_count < 2 && verifier->fleet->count > 1)
        give_up(verifier, hand, DOUBT_NO_PARTNER);
    else
        place(verifier, order);
}

/* A node that was bad only across switches learns nothing from a partner on its own. */
static bool would_tell(const struct verifier *verifier, const struct picks *hand, size_t partner)
{
    for (size_t i = 0; i < hand->count; i++) {
        const struct verdict *verdict = &verifier->verdicts[hand->items[i]];
        if (verifier->situation->fabric && verdict->state == NEEDS_PARTNERS &&
            verdict->complaint.where == BAD_ACROSS_ONLY)
            return fabric_path_class(verifier->situation->fabric, (int32_t)hand->items[i],
                                     (int32_t)partner,
                                     verdict->complaint.measure->rail) >= PATH_ACROSS;
    }
    return true;
}

/* The sound nodes take turns. One that would tell goes ahead of those that would not. */
static size_t next_partner(const struct verifier *verifier, const struct picks *hand,
                           struct picks sound, size_t turn)
{
    size_t *due = &sound.items[turn % sound.count];
    for (size_t *other = due; other < sound.items + sound.count; other++) {
        if (would_tell(verifier, hand, *other)) {
            size_t partner = *other;
            *other = *due;
            return *due = partner;
        }
    }
    return *due;
}

/* Deals the nodes into jobs, and fills half of each with sound nodes as far as those go round. */
static void order_among(struct verifier *verifier, const struct picks *nodes, size_t size,
                        struct picks sound)
{
    size_t count = 0;
    bool shares = sound.count && nodes->count <= 4 * sound.count;
    struct picks *hands = deal_nodes(verifier->situation, nodes, shares ? MAX(size / 2, 1U) : size,
                                     &verifier->random, &count);
    random_shuffle(&verifier->random, sound.items, sound.count, sizeof *sound.items);
    for (size_t h = 0, next = 0; h < count; h++) {
        size_t wanted = MIN(MAX(2 * hands[h].count, COMPANY), MAX(size, 2U));
        size_t share = shares ? MAX(sound.count / count, 1U) : 0;
        for (; share > 0 && hands[h].count < wanted; share--) {
            size_t partner = next_partner(verifier, &hands[h], sound, next++);
            picks_add(&hands[h], verifier->situation, partner);
            verifier->is_partner[partner] = true;
        }
        order_hand(verifier, &hands[h], size);
    }
}

/* ---- The steps */

/* After a job that sank, its nodes go into smaller ones, until the dead node takes no other along.
 */
static void order_visits(struct verifier *verifier, enum verdict_state state, bool held)
{
    struct picks nodes = nodes_in_state(verifier, state, held), sound = { 0 };
    for (size_t m = 0; m < verifier->fleet->count && state == NEEDS_PARTNERS; m++) {
        size_t node = verifier->fleet->members[m];
        const struct verdict *verdict = &verifier->verdicts[node];
        if (verdict->is_sound && verdict->state != NEEDS_PARTNERS &&
            may_partner(verifier, node, CIRCLE_NAMED))
            picks_add(&sound, verifier->situation, node);
    }
    /* Held nodes come free a job at a time. */
    size_t usual = held ? 2 : (size_t)verifier->situation->config->cluster.max_job_nodes;
    while (nodes.count) {
        size_t most = verifier->verdicts[nodes.items[0]].most_nodes;
        struct picks alike = { 0 }, others = { 0 };
        for (size_t i = 0; i < nodes.count; i++)
            picks_add(verifier->verdicts[nodes.items[i]].most_nodes == most ? &alike : &others,
                      verifier->situation, nodes.items[i]);
        order_among(verifier, &alike, most ? MIN(most, usual) : usual, sound);
        nodes = others;
    }
}

static void order_pairs(struct verifier *verifier)
{
    struct picks nodes = nodes_in_state(verifier, NEEDS_PAIR, false);
    for (size_t i = 0; i < nodes.count; i++) {
        size_t ends[] = { nodes.items[i], verifier->verdicts[nodes.items[i]].other };
        const struct verdict *other = &verifier->verdicts[ends[1]];
        if (other->state == NEEDS_PAIR && other->other == ends[0] && ends[1] < ends[0])
            continue;
        struct job_order order = order_for(verifier, &(struct picks){ ends, 2 });
        keep_paired_tasks(verifier, &order);
        order.pairing = PAIRING_ALL;
        place(verifier, order);
    }
}

static void order_wide(struct verifier *verifier, enum verdict_state state, enum pairing pairing)
{
    struct picks nodes = nodes_in_state(verifier, state, false);
    size_t count = 0;
    struct picks *hands =
        deal_nodes(verifier->situation, &nodes, MAX_LOADED_NODES, &verifier->random, &count);
    for (size_t h = 0; h < count; h++) {
        struct job_order order = order_for(verifier, &hands[h]);
        keep_paired_tasks(verifier, &order);
        order.pairing = pairing;
        place(verifier, order);
    }
}

/* A round ends with its last job, so nodes that users hold are waited for only after all else. */
enum verify_step { STEP_VISIT, STEP_PAIRS, STEP_ALL_PAIRS, STEP_LOAD, STEP_WAIT, STEPS };

static void take_step(struct verifier *verifier, enum verify_step step)
{
    if (step == STEP_VISIT || step == STEP_WAIT) {
        order_visits(verifier, NEEDS_PARTNERS, step == STEP_WAIT);
        order_visits(verifier, NEEDS_VISIT, step == STEP_WAIT);
    } else if (step == STEP_PAIRS) {
        order_pairs(verifier);
    } else if (step == STEP_ALL_PAIRS) {
        order_wide(verifier, NEEDS_ALL_PAIRS, PAIRING_ALL);
    } else {
        order_wide(verifier, NEEDS_LOAD, PAIRING_ACROSS);
    }
}

struct orders plan_verify(const struct situation *situation, const struct request *request,
                          struct verdict *verdicts, uint64_t seed)
{
    struct verifier verifier = { situation, request, .verdicts = verdicts, .random = { seed },
                                 .is_partner =
                                     arena_new(situation->arena, bool, situation->cluster->count) };
    for (enum verify_step step = 0; step < STEPS && !verifier.orders.count; step++) {
        for (size_t f = 0; f < situation->fleet_count; f++) {
            verifier.fleet = &situation->fleets[f];
            take_step(&verifier, step);
        }
    }
    return verifier.orders;
}
