#include "judge/cabling.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/sets.h"
#include <inttypes.h>
#include <stdlib.h>

/* A node in service whose only link has been down for this long is not just rebooting. */
#define REBOOT_US (30 * MINUTE_US)
#define FLAP_QUIET_US (3 * HOUR_US)

enum {
    FLAPS_A_DAY = 3,
    /* A reboot takes a node's link down up to three times, as its switch sees it. */
    FLAPS_A_DAY_AT_A_NODE = 12,
    ERROR_DUMPS = 6,       /* errors keep rising if they rose in two of this many dumps */
    ERROR_QUIET_DUMPS = 3, /* and have stopped after this many without */
    FEW_ERRORS = 10,
    FEW_ERRORS_AN_HOUR = 12, /* a tenth of what InfiniBand's bit error rate allows an SDR link */
    GRAVE_ERROR_WEIGHT = 5,  /* a link retrains or overruns only after many errors */
};

/* A link's defects of late. */
struct past {
    const struct defect *open;
    int64_t ended_us;      /* the latest */
    int outages;           /* in the last day */
    bool had_intermittent; /* then it must be quiet for a day, so as not to alert again and again */
};

struct review {
    const struct cabling *cabling;
    const struct snapshot *snapshot;
    struct arena *arena;
    struct past *pasts; /* by cable */
    struct defects changed;
};

static bool is_intermittent(const struct defect *defect)
{
    return defect->kind == DEFECT_ERRORS || defect->kind == DEFECT_FLAPPING;
}

static struct review start_review(const struct cabling *cabling, struct arena *arena)
{
    struct review review = { .cabling = cabling, .snapshot = cabling->snapshot, .arena = arena };
    review.pasts = arena_new(arena, struct past, review.snapshot->subnet.cable_count);
    for (size_t i = 0; i < cabling->known.count; i++) {
        const struct defect *defect = &cabling->known.items[i];
        if (!defect->cable || (size_t)defect->cable > review.snapshot->subnet.cable_count)
            continue;
        struct past *past = &review.pasts[defect->cable - 1];
        past->open = defect->until_us ? past->open : defect;
        past->ended_us = MAX(past->ended_us, defect->until_us);
        past->outages +=
            defect->kind == DEFECT_GONE && defect->since_us > cabling->time_us - DAY_US;
        past->had_intermittent |= defect->until_us && is_intermittent(defect);
    }
    return review;
}

static struct defect *put(struct review *review, const struct defect *defect)
{
    struct defect *copy = arena_push(review->arena, review->changed.items, review->changed.count);
    *copy = *defect;
    return copy;
}

static void end(struct review *review, const struct defect *defect)
{
    put(review, defect)->until_us = MAX(review->cabling->time_us, defect->since_us);
}

/* Begins a defect, or brings the open one up to date. */
static void report(struct review *review, const struct defect *open, struct defect found)
{
    found.imported = review->cabling->imported && (!open || open->imported);
    if (open && open->kind == found.kind && same(open->value, found.value) &&
        open->imported == found.imported)
        return;
    if (open) {
        found.id = open->id;
        found.name = open->name;
        found.since_us = open->since_us;
        found.last_good_us = open->last_good_us;
    }
    put(review, &found);
}

static struct defect_end end_of(const struct snapshot *snapshot, int32_t index, int port)
{
    const struct component *component = fabric_component(snapshot->fabric, index);
    const struct subnet_device *device = snapshot_device(snapshot, component);
    return (struct defect_end){ component->name, device ? device->seen.guid : 0, port };
}

static struct defect defect_of(const struct review *review, const struct component *link,
                               enum defect_kind kind, const char *value, const char *former)
{
    const struct snapshot *snapshot = review->snapshot;
    const struct subnet_cable *cable = snapshot_cable(snapshot, link);
    bool is_at_node = link->level == 0 && link->nodes.count == 1;
    return (struct defect){
        .component = COMPONENT_LINK,
        .name = link->name,
        .ends = { end_of(snapshot, link->ends[0], link->ports[0]),
                  end_of(snapshot, link->ends[1], link->ports[1]) },
        .cable = cable - snapshot->subnet.cables + 1,
        .node = is_at_node ? review->cabling->cluster->nodes[link->nodes.items[0]].id : 0,
        .kind = kind,
        .value = value,
        .former = former,
        .last_good_us = cable->state.before_us,
        .since_us = cable->state.since_us,
        .severity = SEVERITY_WARNING,
    };
}

static bool has_stopped_flapping(const struct review *review, const struct past *past,
                                 int64_t last_us)
{
    return review->cabling->time_us - last_us >= (past->had_intermittent ? DAY_US : FLAP_QUIET_US);
}

/* --------------------------------------------------------------------------------------- cables */

struct presence {
    bool is_up, was_up;
    int64_t since_us, before_us; /* of the last of its links to change */
};

struct surroundings {
    struct presence *devices;
    bool *has_sound_rail; /* by node */
};

static struct surroundings survey(const struct review *review)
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
static bool may_be_booting(const struct review *review, const struct surroundings *all,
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
static bool is_in_sight(const struct review *review, const struct surroundings *all,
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

static void review_link(struct review *review, const struct surroundings *all,
                        const struct component *link, const struct subnet_cable *cable)
{
    const struct past *past = &review->pasts[cable - review->snapshot->subnet.cables];
    const struct defect *open = past->open;
    const char *rate = cable->state.rate, *best = cable->state.best;
    if (!is_empty(rate) && !rate_is_below(rate, best)) {
        /* Where there are counters, they have the last word on flapping. */
        bool has_counters = review->snapshot->subnet.seen_us[DUMP_ERRORS] > cable->state.since_us;
        if (open &&
            (!is_intermittent(open) ||
             (open->kind == DEFECT_FLAPPING && !has_counters &&
              has_stopped_flapping(review, past, MAX(cable->state.since_us, open->since_us)))))
            end(review, open);
        return;
    }
    if ((is_empty(rate) && !is_in_sight(review, all, cable)) ||
        (link->level == 0 && may_be_booting(review, all, link)))
        return;
    bool is_fresh = cable->state.since_us == review->cabling->time_us;
    if (!is_empty(rate)) {
        struct defect defect = defect_of(review, link, DEFECT_TRAINED_DOWN, rate, best);
        if (2 * rate_gbps(rate) < rate_gbps(best))
            defect.severity = SEVERITY_CRITICAL;
        report(review, open, defect);
    } else if (!open && past->outages + 1 >= FLAPS_A_DAY) {
        report(review, open,
               defect_of(review, link, DEFECT_FLAPPING,
                         arena_printf(review->arena, "%d times", past->outages + 1), ""));
    } else if (!open || open->kind != DEFECT_FLAPPING || !is_fresh) {
        report(review, open, defect_of(review, link, DEFECT_GONE, "down", best));
    }
}

static const struct defect *open_loss(const struct review *review, uint64_t guid)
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

static bool is_lost(const struct review *review, const struct surroundings *all, int32_t device)
{
    return review->snapshot->wiring.devices[device].is_switch && !all->devices[device].is_up;
}

static void report_loss(struct review *review, const struct surroundings *all, struct loss *loss)
{
    const struct presence *presence = &all->devices[loss->culprit->origin];
    struct strings others = { 0 };
    for (size_t i = 0; i < loss->names.count; i++)
        if (loss->names.items[i] != loss->culprit->name)
            strings_add(&others, review->arena, loss->names.items[i]);
    const char *value = others.count ? arena_printf(review->arena, "down, with %s",
                                                    hostlist_fold(&others, 80, review->arena))
                                     : "down";
    report(review, loss->open,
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

static void review_switches(struct review *review, const struct surroundings *all)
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

static bool is_over(const struct review *review, const struct surroundings *all,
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
    struct review review = start_review(cabling, arena);
    struct surroundings all = survey(&review);
    for (size_t i = 0; i < cabling->known.count; i++)
        if (!cabling->known.items[i].until_us && is_over(&review, &all, &cabling->known.items[i]))
            end(&review, &cabling->known.items[i]);
    review_switches(&review, &all);
    for (int32_t i = 0; (size_t)i < fabric_size(review.snapshot->fabric); i++) {
        const struct component *link = fabric_component(review.snapshot->fabric, i);
        const struct subnet_cable *cable = snapshot_cable(review.snapshot, link);
        if (cable)
            review_link(&review, &all, link, cable);
    }
    return review.changed;
}

/* --------------------------------------------------------------------------------------- errors */

struct tally {
    int64_t downs[2]; /* in the last day, by end */
    const struct link_error *first_down, *last_down;
    int rises; /* the recent dumps with more than a few errors */
    const struct link_error *first_rise, *last_rise;
    int64_t totals[PORT_COUNTERS];
    bool is_saturated;
};

int64_t cabling_errors_since(int64_t time_us, int64_t dump_before_us)
{
    return MAX(time_us - MAX(DAY_US, ERROR_DUMPS * (time_us - dump_before_us)), 0);
}

static void count_error(const struct review *review, const struct link_error *error,
                        struct tally *tally)
{
    if (error->before_us < review->pasts[error->cable - 1].ended_us)
        return;
    if (error->counter == COUNTER_LINK_DOWNED) {
        /* Over more than a day, the count says nothing of one day. */
        if (error->before_us >= review->cabling->time_us - DAY_US - HOUR_US) {
            tally->downs[error->end] += error->rise;
            tally->first_down = tally->first_down ? tally->first_down : error;
            tally->last_down = error;
        }
        return;
    }
    int64_t weight = error->counter >= COUNTER_RECOVERIES ? GRAVE_ERROR_WEIGHT : 1;
    int64_t few =
        MAX(FEW_ERRORS, FEW_ERRORS_AN_HOUR * (error->time_us - error->before_us) / HOUR_US);
    if (error->rise * weight < few)
        return;
    if (error->dump > review->snapshot->subnet.dumps[DUMP_ERRORS] - ERROR_DUMPS) {
        tally->rises += !tally->first_rise || tally->last_rise->dump != error->dump;
        tally->first_rise = tally->first_rise ? tally->first_rise : error;
        tally->totals[error->counter] += error->rise;
    }
    tally->last_rise = error;
}

static int64_t flaps_of(const struct review *review, const struct component *link,
                        const struct subnet_cable *cable, const struct tally *tally)
{
    int64_t flaps = 0;
    for (int i = 0; i < 2; i++) {
        bool sees_reboots =
            link->level == 0 && subnet_is_switch(&review->snapshot->subnet, cable->ends[i].device);
        if (tally->downs[i] >= (sees_reboots ? FLAPS_A_DAY_AT_A_NODE : FLAPS_A_DAY))
            flaps = MAX(flaps, tally->downs[i]);
    }
    return flaps;
}

static bool is_quiet(const struct review *review, const struct past *past,
                     const struct subnet_cable *cable, const struct tally *tally)
{
    if (is_empty(cable->state.rate) || tally->is_saturated)
        return false;
    if (past->open->kind == DEFECT_FLAPPING)
        return has_stopped_flapping(
            review, past,
            MAX(cable->state.since_us, tally->last_down ? tally->last_down->time_us : 0));
    const struct link_error *last = tally->last_rise;
    return !last ||
           (review->snapshot->subnet.dumps[DUMP_ERRORS] - last->dump >= ERROR_QUIET_DUMPS &&
            (!past->had_intermittent || review->cabling->time_us - last->time_us >= DAY_US));
}

static void review_tally(struct review *review, const struct component *link,
                         const struct subnet_cable *cable, const struct tally *tally)
{
    const struct past *past = &review->pasts[cable - review->snapshot->subnet.cables];
    int64_t flaps = flaps_of(review, link, cable, tally);
    if (past->open && !is_intermittent(past->open))
        return;
    if (past->open && is_quiet(review, past, cable, tally)) {
        end(review, past->open);
        return;
    }
    if (!flaps && tally->rises < 2)
        return;
    int worst = COUNTER_SYMBOL_ERRORS;
    for (int i = worst; i < PORT_COUNTERS; i++)
        worst = tally->totals[i] > tally->totals[worst] ? i : worst;
    struct defect defect =
        flaps ? defect_of(review, link, DEFECT_FLAPPING,
                          arena_printf(review->arena, "%" PRId64 " times", flaps), "")
              : defect_of(review, link, DEFECT_ERRORS,
                          arena_printf(review->arena, "%s +%" PRId64, port_counter_names[worst],
                                       tally->totals[worst]),
                          "");
    const struct link_error *first = flaps ? tally->first_down : tally->first_rise;
    defect.since_us = first->time_us;
    defect.last_good_us = first->before_us;
    /* The figure is that which raised it: one that followed every dump would never be still. */
    if (past->open && past->open->kind == defect.kind)
        defect.value = past->open->value;
    report(review, past->open, defect);
}

struct defects cabling_review_errors(const struct cabling *cabling, struct link_errors errors,
                                     struct port_counts counts, struct arena *arena)
{
    struct review review = start_review(cabling, arena);
    const struct subnet *subnet = &review.snapshot->subnet;
    struct tally *tallies = xcalloc(subnet->cable_count, sizeof *tallies);
    for (size_t i = 0; i < errors.count; i++)
        count_error(&review, &errors.items[i], &tallies[errors.items[i].cable - 1]);
    for (const struct port_count *count = counts.items; count < counts.items + counts.count;
         count++) {
        const struct defect *open = review.pasts[count->cable - 1].open;
        bool is_its_counter =
            open && (open->kind == DEFECT_FLAPPING
                         ? count->counter == COUNTER_LINK_DOWNED
                         : starts_with(open->value, port_counter_names[count->counter]));
        tallies[count->cable - 1].is_saturated |=
            is_its_counter &&
            port_counter_is_saturated((enum port_counter)count->counter, count->value);
    }
    for (int32_t i = 0; (size_t)i < fabric_size(review.snapshot->fabric); i++) {
        const struct component *link = fabric_component(review.snapshot->fabric, i);
        const struct subnet_cable *cable = snapshot_cable(review.snapshot, link);
        if (cable)
            review_tally(&review, link, cable, &tallies[cable - subnet->cables]);
    }
    free(tallies);
    return review.changed;
}
