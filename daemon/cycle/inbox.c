/* inbox.c - takes the nodes' reports out of the inbox, and keeps it empty. */
#include "launch/inbox.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "cycle/node_news.h"
#include "ingest/node_report.h"
#include "plan/situation.h"
#include "store/nodes.h"
#include <string.h>

/* This note holds the inbox's path once it has been seen with nothing but reports in it. Until then
 * no other file is removed, since a slip in the configuration could name somebody's home. */
#define NOTE_OWN_INBOX "inbox.own"
/* The rest waits for the next turn, so that a flood cannot hold up the cycle. */
#define TURN_LIMIT_US SECOND_US
enum { REPORTS_IN_A_TRANSACTION = 128 };

struct arrival {
    const struct node *node;
    struct node_report report;
};

struct pickup {
    const struct turn *turn;
    struct inbox *inbox;
    bool is_own;
    const char *foreign; /* an entry that was left alone, or NULL */
    struct cluster cluster;
    struct map *senders; /* watched nodes, by each of their names; NULL until needed */

    struct arena *batch;
    struct arrival arrivals[REPORTS_IN_A_TRANSACTION];
    size_t arrival_count;

    size_t refused;
    struct pl_error refusal; /* the first */
};

/* A name that two nodes could go by stands for neither. */
static void add_alias(struct pickup *pickup, const char *name, const struct node *node)
{
    const char *host = arena_strndup(pickup->turn->arena, name, strcspn(name, "."));
    const struct node **known = map_find_name(pickup->senders, host);
    if (!known)
        *(const struct node **)map_slot_name(pickup->senders, host) = node;
    else if (*known != node)
        *known = NULL;
}

static int learn_senders(struct pickup *pickup, struct pl_error *err)
{
    const struct turn *turn = pickup->turn;
    if (store_cluster(turn->store, turn->config, turn->arena, &pickup->cluster, err) < 0)
        return -1;
    pickup->senders = map_create(sizeof(const struct node *));
    for (size_t i = 0; i < pickup->cluster.count; i++) {
        const struct node *node = &pickup->cluster.nodes[i];
        if (node_is_watched(node))
            add_alias(pickup, node->name, node);
        if (node_is_watched(node) && !is_empty(node->host))
            add_alias(pickup, node->host, node);
    }
    return 0;
}

/* A host's name may have a domain that the scheduler's lacks, or the other way round. */
static const struct node *node_of(const struct pickup *pickup, const char *sender)
{
    const struct node *node = cluster_node_named(&pickup->cluster, sender);
    if (node && node_is_watched(node))
        return node;
    const struct node **alias = map_find(pickup->senders, sender, strcspn(sender, "."));
    return alias ? *alias : NULL;
}

static int read_report(struct pickup *pickup, const char *name, const char *sender,
                       struct pl_error *why)
{
    struct arrival *arrival = &pickup->arrivals[pickup->arrival_count];
    if (!(arrival->node = node_of(pickup, sender))) {
        /* The hook runs on all nodes, also on those that cluster.nodes leaves out. */
        log_debug("inbox: plumbline watches no node %s", sender);
        return 0;
    }
    if (inbox_is_stale(pickup->inbox, name))
        return pl_refuse(why, "it is too old");
    char *text = inbox_read(pickup->inbox, name, pickup->batch, why);
    if (!text || node_report_parse(text, pickup->batch, &arrival->report, why) < 0)
        return -1;
    if (!same(arrival->report.node, sender))
        return pl_refuse(why, "it speaks of another node");
    pickup->arrival_count++;
    return 0;
}

static int store_reports(const struct pickup *pickup, struct pl_error *err)
{
    const struct turn *turn = pickup->turn;
    for (size_t i = 0; i < pickup->arrival_count; i++)
        if (node_news_store(turn, pickup->arrivals[i].node, &pickup->arrivals[i].report,
                            turn->now_us, err) < 0)
            return -1;
    return 0;
}

/* Their files are gone already. A crash here loses nothing that the next reports do not repeat. */
static int store_batch(struct pickup *pickup, struct pl_error *err)
{
    struct store *store = pickup->turn->store;
    if (pickup->arrival_count && STORE_TRANSACTION(store, store_reports(pickup, err), err) < 0)
        return -1;
    pickup->arrival_count = 0;
    arena_destroy(pickup->batch);
    pickup->batch = arena_create();
    return 0;
}

static int take_entry(struct pickup *pickup, const char *name, struct pl_error *err)
{
    const char *sender = inbox_sender(name, pickup->batch);
    struct pl_error why = { .text = "it is no report" };
    if (inbox_is_draft(name))
        return inbox_is_stale(pickup->inbox, name) ? inbox_remove(pickup->inbox, name, err) : 0;
    if (!sender && !pickup->is_own) {
        if (!pickup->foreign)
            pickup->foreign = arena_strdup(pickup->turn->arena, name);
        return 0;
    }
    if (sender && !pickup->senders && learn_senders(pickup, err) < 0)
        return -1;
    if ((!sender || read_report(pickup, name, sender, &why) < 0) && pickup->refused++ == 0)
        pl_error_set(&pickup->refusal, why.kind, "%s: %s", name, why.text);
    return inbox_remove(pickup->inbox, name, err);
}

static int take_entries(struct pickup *pickup, struct pl_error *err)
{
    int64_t deadline_mono_us = clock_mono_us() + TURN_LIMIT_US;
    struct pl_error stuck = { 0 }; /* one entry that cannot be removed must not hide the others */
    const char *name;
    for (size_t count = 1; (name = inbox_next(pickup->inbox)) && clock_mono_us() < deadline_mono_us;
         count++) {
        if (take_entry(pickup, name, err) < 0)
            stuck = *err;
        if (count % REPORTS_IN_A_TRANSACTION == 0 && store_batch(pickup, err) < 0)
            return -1;
    }
    if (store_batch(pickup, err) < 0)
        return -1;
    if (*stuck.text) {
        *err = stuck;
        return -1;
    }
    if (pickup->foreign)
        return pl_fail(err,
                       "the inbox %s holds other files, such as %s; give cluster.inbox a folder of "
                       "its own, which plumbline may keep empty",
                       pickup->turn->config->cluster.inbox,
                       printable(pickup->foreign, false, pickup->turn->arena));
    if (pickup->is_own || name)
        return 0;
    struct store *store = pickup->turn->store;
    return STORE_TRANSACTION(
        store, store_note_set(store, NOTE_OWN_INBOX, pickup->turn->config->cluster.inbox, err),
        err);
}

int cycle_inbox(const struct turn *turn, struct pl_error *err)
{
    const char *path = turn->config->cluster.inbox, *own;
    if (!path)
        return 0;
    if (store_note_get(turn->store, NOTE_OWN_INBOX, turn->arena, &own, err) < 0)
        return -1;
    struct pickup pickup = { .turn = turn, .is_own = same(own, path) };
    if (!(pickup.inbox = inbox_open(path, turn->arena, err)))
        return -1;
    pickup.batch = arena_create();
    int result = take_entries(&pickup, err);
    if (pickup.refused)
        log_warning("inbox: dropped %zu file%s, such as %s", pickup.refused, plural(pickup.refused),
                    pickup.refusal.text);
    arena_destroy(pickup.batch);
    map_destroy(pickup.senders);
    inbox_close(pickup.inbox);
    return result;
}
