/* cabling.c - links that trained down or went away, and lost switches. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/sets.h"
#include "judge/cabling_review.h"
#include <stdlib.h>

/* A node in service whose only link has been down for this long is not just rebooting. */
#define REBOOT_US (30 * MINUTE_US)

struct presence {
    bool is_up, was_up;
    int64_t since_us, before_us; /* of the last of its links to change */
};

struct surroundings {
    struct presence *devices;
    bool *has_sound_rail; /* by node */
};

static struct surroundings survey(const struct cabling_review *review)
{
    const struct snapshot *snapshot = review->snapshot;
    struct surroundings all = {
        arena_new(review->arena, struct presence, snapshot->subnet.device_count),
        arena_new(review->arena, bool, review->cabling->cluster->count),
    };
    for (size_t i = 0; i < 2 * snapshot->wiring.cable_count; i++) {
        const struct subnet_cable *cable =
            &snapshot->subnet.cables[snapshot->wiring.cables[i / 2].id - 1];
        int32_t device = cable->ends[i % 2].device;
        struct presence *presence = &all.devices[device];
        presence->is_up |= !is_empty(cable->state.rate);
        presence->was_up |= !cable->was_down;
        if (cable->state.since_us > presence->since_us) {
            presence->since_us = cable->state.since_us;
            presence->before_us = cable->state.before_us;
        }
        int32_t node = fabric_node(snapshot->fabric, snapshot->wiring.devices[device].node);
        if (node != NO_COMPONENT && !cable->was_down && same(cable->state.rate, cable->state.best))
            all.has_sound_rail[node] = true;
    }
    return all;
}

/* A node that is off or booting has links that are down, or up at the lowest speed. */
static bool may_be_booting(const struct cabling_review *review, const struct surroundings *all,
                           const struct component *link)
{
    const struct cabling *cabling = review->cabling;
    const struct subnet_cable *cable = snapshot_cable(review->snapshot, link);
    int64_t lasted_us = cabling->time_us - cable->state.since_us;
    if (!is_empty(cable->state.rate) && !ends_with(cable->state.rate, "SDR"))
        return cable->was_down;
    if (!link->nodes.count || lasted_us == 0)
        return true;
    int32_t node = link->nodes.items[0];
    enum node_state state = cabling->cluster->nodes[node].state;
    bool is_running = state == NODE_IDLE || state == NODE_PLANNED || state == NODE_BUSY;
    return !all->has_sound_rail[node] &&
           (cabling->imported || !is_running || lasted_us < REBOOT_US);
}

/* Nothing can be said of the links of a switch that is away, or only just back. */
static bool is_in_sight(const struct cabling_review *review, const struct surroundings *all,
                        const struct subnet_cable *cable)
{
    for (int i = 0; i < 2; i++) {
        const struct presence *presence = &all->devices[cable->ends[i].device];
        if (subnet_is_switch(&review->snapshot->subnet, cable->ends[i].device) &&
            !(presence->is_up && presence->was_up))
            return false;
    }
    return true;
}

static void review_link(struct cabling_review *review, const struct surroundings *all,
                        const struct component *link, const struct subnet_cable *cable)
{
    const struct link_past *past = &review->pasts[cable - review->snapshot->subnet.cables];
    const struct defect *open = past->open;
    const char *rate = cable->state.rate, *best = cable->state.best;
    if (!is_empty(rate) && !rate_is_below(rate, best)) {
        /* Where there are counters, they have the last word on flapping. */
        bool has_counters = review->snapshot->subnet.seen_us[DUMP_ERRORS] > cable->state.since_us;
        if (open &&
            (!defect_is_intermittent(open) ||
             (open->kind == DEFECT_FLAPPING && !has_counters &&
              has_stopped_flapping(review, past, MAX(cable->state.since_us, open->since_us)))))
            review_end(review, open);
        return;
    }
    if ((is_empty(rate) && !is_in_sight(review, all, cable)) ||
        (link->level == 0 && may_be_booting(review, all, link)))
        return;
    bool is_fresh = cable->state.since_us == review->cabling->time_us;
    if (!is_empty(rate)) {
        struct defect defect = link_defect(review, link, DEFECT_TRAINED_DOWN, rate, best);
        if (2 * rate_gbps(rate) < rate_gbps(best))
            defect.severity = SEVERITY_CRITICAL;
        review_report(review, open, defect);
    } else if (!open && past->outages + 1 >= FLAPS_A_DAY) {
        review_report(review, open,
                      link_defect(review, link, DEFECT_FLAPPING,
                                  arena_printf(review->arena, "%d times", past->outages + 1), ""));
    } else if (!open || open->kind != DEFECT_FLAPPING || !is_fresh) {
        review_report(review, open, link_defect(review, link, DEFECT_GONE, "down", best));
    }
}

static const struct defect *open_loss(const struct cabling_review *review, uint64_t guid)
{
    const struct defects *known = &review->cabling->known;
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].kind == DEFECT_SWITCH_LOST && !known->items[i].until_us &&
            known->items[i].ends[0].guid == guid)
            return &known->items[i];
    return NULL;
}

/* Neighbours that vanish together are one loss: a switch hides what is behind it. */
struct loss {
    const struct component *culprit; /* the highest that borders on what is left */
    int rank;
    struct strings names;
    const struct defect *open;
};

static bool is_lost(const struct cabling_review *review, const struct surroundings *all,
                    int32_t device)
{
    return review->snapshot->wiring.devices[device].is_switch && !all->devices[device].is_up;
}

static void report_loss(struct cabling_review *review, const struct surroundings *all,
                        struct loss *loss)
{
    const struct presence *presence = &all->devices[loss->culprit->origin];
    struct strings others = { 0 };
    for (size_t i = 0; i < loss->names.count; i++)
        if (loss->names.items[i] != loss->culprit->name)
            strings_add(&others, review->arena, loss->names.items[i]);
    const char *value = others.count ? arena_printf(review->arena, "down, with %s",
                                                    hostlist_fold(&others, 80, review->arena))
                                     : "down";
    review_report(
        review, loss->open,
        (struct defect){
            .component = COMPONENT_SWITCH,
            .name = loss->culprit->name,
            .ends = { { loss->culprit->name,
                        review->snapshot->wiring.devices[loss->culprit->origin].guid, 0 } },
            .kind = DEFECT_SWITCH_LOST,
            .value = value,
            .former = "up",
            .last_good_us = presence->before_us,
            .since_us = presence->since_us,
            .severity = SEVERITY_CRITICAL,
        });
}

static void review_switches(struct cabling_review *review, const struct surroundings *all)
{
    const struct wiring *wiring = &review->snapshot->wiring;
    const struct fabric *fabric = review->snapshot->fabric;
    int32_t *sets = sets_create(wiring->device_count);
    bool *borders = xcalloc(wiring->device_count, sizeof *borders);
    struct loss *losses = xcalloc(wiring->device_count, sizeof *losses);
    for (size_t i = 0; i < 2 * wiring->cable_count; i++) {
        int32_t a = wiring->cables[i / 2].ends[i % 2].device;
        int32_t b = wiring->cables[i / 2].ends[1 - i % 2].device;
        borders[a] |= wiring->devices[b].is_switch && all->devices[b].is_up;
        if (is_lost(review, all, a) && is_lost(review, all, b) &&
            all->devices[a].since_us == all->devices[b].since_us)
            sets_join(sets, a, b);
    }
    for (int32_t i = 0; (size_t)i < fabric_size(fabric); i++) {
        const struct component *own = fabric_component(fabric, i);
        if (own->kind != COMPONENT_SWITCH || own->origin == NO_COMPONENT ||
            !is_lost(review, all, own->origin))
            continue;
        struct loss *loss = &losses[sets_find(sets, own->origin)];
        const struct defect *open = open_loss(review, wiring->devices[own->origin].guid);
        int rank = own->level + FABRIC_MAX_LEVEL * (borders[own->origin] + 2 * (open != NULL));
        strings_add(&loss->names, review->arena, own->name);
        if (rank > loss->rank)
            *loss = (struct loss){ own, rank, loss->names, open };
    }
    for (size_t i = 0; i < wiring->device_count; i++)
        if (losses[i].culprit)
            report_loss(review, all, &losses[i]);
    free(sets);
    free(borders);
    free(losses);
}

static bool is_over(const struct cabling_review *review, const struct surroundings *all,
                    const struct defect *defect)
{
    const struct subnet *subnet = &review->snapshot->subnet;
    if (defect->cable)
        return subnet->cables[defect->cable - 1].until_us != 0;
    for (int32_t i = 0; (size_t)i < subnet->device_count; i++)
        if (subnet->devices[i].seen.guid == defect->ends[0].guid)
            return !is_lost(review, all, i);
    return true;
}

struct defects cabling_review_cables(const struct cabling *cabling, struct arena *arena)
{
    struct cabling_review review = review_start(cabling, arena);
    struct surroundings all = survey(&review);
    for (size_t i = 0; i < cabling->known.count; i++)
        if (!cabling->known.items[i].until_us && is_over(&review, &all, &cabling->known.items[i]))
            review_end(&review, &cabling->known.items[i]);
    review_switches(&review, &all);
    for (int32_t i = 0; (size_t)i < fabric_size(review.snapshot->fabric); i++) {
        const struct component *link = fabric_component(review.snapshot->fabric, i);
        const struct subnet_cable *cable = snapshot_cable(review.snapshot, link);
        if (cable)
            review_link(&review, &all, link, cable);
    }
    return review.changed;
}
