#include "plan/request.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "plan/pace.h"

static bool is_outside_reservation(const struct request *request, const struct node *node)
{
    return request->reserved_nodes.count &&
           !hostnames_contain(&request->reserved_nodes, node->name);
}

static const char *drain_obstacle(const struct request *request, const struct node *node,
                                  struct arena *arena)
{
    const char *advice = "`plumbline verify --resume` tests a drained node under Slurm, and "
                         "returns it to service if it passes";
    if (request->resume)
        advice = hostnames_contain(&request->resumed, node->name)
                     ? "it was drained again meanwhile"
                     : "it does not respond, or still runs a job";
    return arena_printf(arena, "%s; %s", node_condition(node, arena), advice);
}

const char *request_obstacle(const struct request *request, const struct node *node,
                             struct arena *arena)
{
    const char *condition = node_condition(node, arena);
    if (node->retired)
        return "retired; `plumbline nodes retire --undo` brings it back";
    switch (node->state) {
    case NODE_UNLISTED:
        if (!is_empty(node->reason))
            return node->reason;
        return "not among the nodes that the scheduler lists and `cluster.nodes` allows";
    case NODE_DOWN:
        return condition;
    case NODE_DRAINED:
        return drain_obstacle(request, node, arena);
    case NODE_RESERVED:
        if (!request->reservation && !hostnames_contain(&request->resumed, node->name))
            return "in a reservation; name that with --reservation";
        break;
    default:
        break;
    }
    if (is_outside_reservation(request, node))
        return arena_printf(arena, "not in the reservation %s", request->reservation);
    return NULL;
}

bool request_wants(const struct request *request, const struct duty *duty)
{
    return (!request->checks.count || strings_contain(&request->checks, duty->check->name)) &&
           (!request->stack || same(request->stack, duty->stack)) &&
           (request->purpose != PURPOSE_VERIFY || duty->check->scope == CHECK_OF_NODES ||
            request->checks.count);
}

static int check_nodes(const struct situation *situation, const struct strings *names,
                       struct pl_error *err)
{
    for (size_t i = 0; i < names->count; i++)
        if (!cluster_node_named(situation->cluster, names->items[i]))
            return pl_missing(err, "there is no node %s; `plumbline nodes` lists those known",
                              names->items[i]);
    return 0;
}

static int check_check(const struct situation *situation, const struct request *request,
                       const char *name, struct pl_error *err)
{
    const struct config *config = situation->config;
    const struct check *check = config_check(config, name);
    if (!check)
        return pl_missing(err, "there is no check %s; the checks are: %s", name,
                          config_check_names(config, situation->arena));
    if (request->stack && !check_runs_on_stack(check, request->stack))
        return pl_refuse(err, "the check %s does not run on the stack %s", name, request->stack);
    if (request->purpose == PURPOSE_VERIFY && check->scope != CHECK_OF_NODES &&
        !check_tells_nodes_apart(check))
        return pl_refuse(
            err,
            "%s is a stack check of several nodes together, which says nothing about single ones",
            name);
    return 0;
}

int request_check(const struct situation *situation, const struct request *request,
                  struct pl_error *err)
{
    if (request->stack && !config_stack(situation->config, request->stack))
        return pl_missing(err, "there is no stack %s; `plumbline config` lists them",
                          request->stack);
    for (size_t c = 0; c < request->checks.count; c++)
        if (check_check(situation, request, request->checks.items[c], err) < 0)
            return -1;
    if (request->reservation && !situation->config->cluster.has_queue)
        return pl_refuse(err, "--reservation needs a batch system, and the scheduler is direct");
    if (check_nodes(situation, &request->nodes, err) < 0 ||
        check_nodes(situation, &request->partners, err) < 0)
        return -1;
    for (size_t i = 0; i < request->partners.count; i++) {
        const struct node *node =
            cluster_node_named(situation->cluster, request->partners.items[i]);
        const char *obstacle = request_obstacle(request, node, situation->arena);
        if (obstacle)
            return pl_refuse(err, "%s cannot be a partner: it is %s", node->name, obstacle);
    }
    for (size_t d = 0; d < situation->duty_count; d++)
        if (request_wants(request, &situation->duties[d]))
            return 0;
    return pl_refuse(err, "the configuration has no %scheck to run",
                     request->purpose == PURPOSE_VERIFY ? "node " : "");
}

/* Where none are named: all that need no waking, or those of them in the reservation. Where the
 * scheduler cannot tell which those are, any that are reserved. */
static struct picks pick(const struct situation *situation, const struct request *request,
                         const struct fleet *fleet, const struct strings *names)
{
    const struct cluster *cluster = situation->cluster;
    struct picks picks = { 0 };
    for (size_t i = 0; i < names->count; i++) {
        const struct node *node = cluster_node_named(cluster, names->items[i]);
        if (node && same(node->group, fleet->name) && same(node->island, fleet->island) &&
            !request_obstacle(request, node, situation->arena))
            picks_add(&picks, situation, (size_t)(node - cluster->nodes));
    }
    bool reserved_only = false;
    for (size_t i = 0; i < cluster->count && request->reservation && !request->reserved_nodes.count;
         i++)
        reserved_only |= cluster->nodes[i].state == NODE_RESERVED;
    for (size_t m = 0; m < fleet->count && !names->count; m++) {
        const struct node *node = &cluster->nodes[fleet->members[m]];
        bool is_usable = node->state == NODE_RESERVED ? request->reservation != NULL
                                                      : node_is_in_service(node) && !reserved_only;
        if (is_usable && !is_outside_reservation(request, node))
            picks_add(&picks, situation, fleet->members[m]);
    }
    return picks;
}

/* The fleet's nodes that the request is about and can have. */
static struct picks request_targets(const struct situation *situation,
                                    const struct request *request, const struct fleet *fleet)
{
    return pick(situation, request, fleet, &request->nodes);
}

/* An order on these nodes, for the wanted checks of one scope. */
static struct job_order request_order(const struct situation *situation,
                                      const struct request *request, const struct fleet *fleet,
                                      const struct picks *nodes, enum check_scope scope,
                                      struct random *random)
{
    struct job_order order = order_on(situation, fleet, request->purpose, nodes, random);
    order.request = request->id;
    order.reservation = request->reservation;
    for (size_t d = 0; d < fleet->duty_count; d++)
        if (fleet->duties[d]->check->scope == scope && request_wants(request, fleet->duties[d]))
            order_add_task(&order, situation, fleet->duties[d]);
    return order;
}

/* Has the scheduler fill the order up to `count` nodes: from the request's partners, if it names
 * any, else from the fleet's nodes that it can have. */
static void request_add_partners(struct job_order *order, const struct situation *situation,
                                 const struct request *request, const struct fleet *fleet,
                                 size_t count)
{
    if (order->nodes.count >= count)
        return;
    struct picks usable = pick(situation, request, fleet, &request->partners), pool = { 0 };
    for (size_t i = 0; i < usable.count; i++)
        if (!strings_contain(&order->nodes, situation->cluster->nodes[usable.items[i]].name))
            picks_add(&pool, situation, usable.items[i]);
    order_widen(order, situation, &pool, MIN(count, order->nodes.count + pool.count));
}

/* A node that runs one of our own jobs will be free in a moment. */
static bool *find_held(const struct situation *situation)
{
    const struct cluster *cluster = situation->cluster;
    bool *held = arena_new(situation->arena, bool, cluster->count);
    for (size_t i = 0; i < cluster->count; i++)
        held[i] = cluster->nodes[i].state == NODE_BUSY;
    for (size_t j = 0; j < situation->active.count; j++) {
        const struct job *job = &situation->active.items[j];
        for (size_t i = 0; i < job->nodes.count && job->state == JOB_RUNNING; i++) {
            const struct node *node = cluster_node_named(cluster, job->nodes.items[i]);
            if (node)
                held[node - cluster->nodes] = false;
        }
    }
    return held;
}

/* Deals the nodes into hands of at most `size`, keeping those that users' jobs hold apart and last,
 * so that they hold up no others. */
static struct picks *request_deal(const struct situation *situation, const struct picks *nodes,
                                  size_t size, struct random *random, size_t *hand_count)
{
    /* Held nodes come free one job at a time. */
    enum { HELD_HAND = 2 };
    const bool *held = find_held(situation);
    struct picks kinds[2] = { 0 }, *hands = NULL;
    for (size_t i = 0; i < nodes->count; i++)
        picks_add(&kinds[held[nodes->items[i]]], situation, nodes->items[i]);
    *hand_count = 0;
    for (int kind = 0; kind < 2; kind++) {
        size_t count = 0;
        struct picks *dealt =
            deal_nodes(situation, &kinds[kind], kind ? MIN(size, HELD_HAND) : size, random, &count);
        for (size_t h = 0; h < count; h++)
            *arena_push(situation->arena, hands, *hand_count) = dealt[h];
    }
    return hands;
}

struct run_planner {
    const struct situation *situation;
    const struct request *request;
    struct random random;
    struct orders orders;
};

/* On a lone host each check gets a job of its own, so that progress shows. */
static void add_order(struct run_planner *planner, struct job_order order)
{
    const struct situation *situation = planner->situation;
    size_t step = config_is_lone_host(situation->config) ? 1 : order.task_count;
    for (size_t t = 0; t < order.task_count; t += step) {
        struct job_order *part =
            arena_push(situation->arena, planner->orders.items, planner->orders.count);
        *part = order;
        part->tasks += t;
        part->task_count = step;
        if (step == 1)
            part->expected_us =
                situation_duty(situation, part->tasks->check, part->tasks->stack)->cost_us;
    }
}

/* Unless nodes are named, users' jobs are not waited for where there are free nodes to measure. */
static struct picks choose_nodes(const struct run_planner *planner, const struct fleet *fleet)
{
    const struct situation *situation = planner->situation;
    struct picks targets = request_targets(situation, planner->request, fleet), free_nodes = { 0 };
    const bool *held = find_held(situation);
    for (size_t i = 0; i < targets.count; i++)
        if (!held[targets.items[i]])
            picks_add(&free_nodes, situation, targets.items[i]);
    return planner->request->nodes.count ? targets : free_nodes;
}

static void run_on_fleet(struct run_planner *planner, const struct fleet *fleet)
{
    const struct situation *situation = planner->situation;
    const struct request *request = planner->request;
    struct picks nodes = choose_nodes(planner, fleet);
    if (nodes.count == 0 && request_targets(situation, request, fleet).count == 0)
        return;
    size_t widths[2] = { 1, 0 }; /* by scope */
    for (size_t d = 0; d < fleet->duty_count; d++) {
        const struct duty *duty = fleet->duties[d];
        size_t width = duty->check->scope == CHECK_OF_STACKS
                           ? duty_width(duty, fleet)
                           : 1 + (duty->check->layout != LAYOUT_EACH);
        if (request_wants(request, duty))
            widths[duty->check->scope] = MAX(widths[duty->check->scope], width);
    }

    size_t hand_count = 0, size = (size_t)situation->config->cluster.max_job_nodes;
    struct picks *hands = request_deal(situation, &nodes, size, &planner->random, &hand_count);
    for (size_t h = 0; h < MAX(hand_count, 1U); h++) {
        struct job_order order =
            request_order(situation, request, fleet, h < hand_count ? &hands[h] : &nodes,
                          CHECK_OF_NODES, &planner->random);
        request_add_partners(&order, situation, request, fleet, widths[CHECK_OF_NODES]);
        add_order(planner, order);
    }

    nodes.count = MIN(nodes.count, widths[CHECK_OF_STACKS]);
    struct job_order order =
        request_order(situation, request, fleet, &nodes, CHECK_OF_STACKS, &planner->random);
    if (!request->nodes.count)
        request_add_partners(&order, situation, request, fleet, widths[CHECK_OF_STACKS]);
    add_order(planner, order);
}

struct orders plan_run(const struct situation *situation, const struct request *request,
                       uint64_t seed)
{
    struct run_planner planner = { situation, request, { seed }, { 0 } };
    for (size_t f = 0; f < situation->fleet_count; f++)
        run_on_fleet(&planner, &situation->fleets[f]);
    return planner.orders;
}
