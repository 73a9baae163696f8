#include "judge/limits/cabling.h"

#include "base/hostlist.h"
#include "base/sets.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    FLAPS_A_DAY = 3, /* reseating a cable takes it down once or twice */
    /* A reboot takes a node's link down up to three times, as its switch sees it. */
    FLAPS_A_DAY_AT_A_NODE = 12,
    /* Errors keep rising if they rose in two of so many dumps, and have stopped after half as many.
     */
    ERROR_DUMPS = 6,
    FEW_ERRORS = 10,         /* between two dumps, however close: a healthy link has a few */
    FEW_ERRORS_AN_HOUR = 12, /* a tenth of what InfiniBand's bit error rate allows an SDR link */
    GRAVE_ERROR_WEIGHT = 5,  /* a link retrains or overruns only after many errors */
};
/* A node in service whose only link has been down for this long is not just rebooting. */
static const int64_t REBOOT_US = 30 * MINUTE_US;
/* A link that flaps has stopped once it stays up for so long. */
static const int64_t FLAP_QUIET_US = 3 * HOUR_US;

struct link {
    const struct component *component;
    const struct subnet_cable *cable;

    /* Its defects of late. */
    const struct defect *open;
    int64_t ended_us;      /* the latest */
    int outages;           /* in the last day */
    bool had_intermittent; /* then it must be quiet for a day, so as not to alert again and again */

    /* Its counters since the latest defect ended. */
    int64_t downs[2]; /* in the last day, by end */
    const struct link_error *first_down, *last_down;
    int rises; /* the recent dumps with more than a few errors */
    const struct link_error *first_rise, *last_rise;
    int64_t totals[PORT_COUNTERS];
    bool is_saturated; /* the counter that shows its defect can rise no further */
};

/* A device is up if any of its links is. */
struct presence {
    bool is_up, was_up;
    int64_t since_us, before_us; /* of the last of its links to change */
};

struct review {
    const struct cabling *cabling;
    const struct snapshot *snapshot;
    struct arena *arena;
    struct link *links;       /* by cable, on the heap */
    struct presence *devices; /* these two for a dump of cables only */
    bool *has_sound_rail;     /* by node */
    struct defects changed;
};

/* ---- Defects */

static bool is_intermittent(const struct defect *defect)
{
    return defect->kind == DEFECT_ERRORS || defect->kind == DEFECT_FLAPPING;
}

static struct review start_review(const struct cabling *cabling, struct arena *arena)
{
    size_t count = cabling->snapshot->subnet.cable_count;
    struct link *links = xcalloc(count, sizeof *links);
    for (size_t i = 0; i < cabling->known.count; i++) {
        const struct defect *defect = &cabling->known.items[i];
        if (!defect->cable || (size_t)defect->cable > count)
            continue;
        struct link *link = &links[defect->cable - 1];
        link->open = defect->until_us ? link->open : defect;
        link->ended_us = MAX(link->ended_us, defect->until_us);
        link->outages +=
            defect->kind == DEFECT_GONE && defect->since_us > cabling->time_us - DAY_US;
        link->had_intermittent |= defect->until_us && is_intermittent(defect);
    }
    return (struct review){ cabling, cabling->snapshot, arena, .links = links };
}

static struct defects finish_review(struct review *review,
                                    void (*review_link)(struct review *, const struct link *))
{
    const struct snapshot *snapshot = review->snapshot;
    for (int32_t i = 0; (size_t)i < fabric_size(snapshot->fabric); i++) {
        const struct component *component = fabric_component(snapshot->fabric, i);
        const struct subnet_cable *cable = snapshot_cable(snapshot, component);
        if (!cable)
            continue;
        struct link *link = &review->links[cable - snapshot->subnet.cables];
        link->component = component;
        link->cable = cable;
        review_link(review, link);
    }
    free(review->links);
    return review->changed;
}

static void end_defect(struct review *review, struct defect defect)
{
    defect.until_us = MAX(review->cabling->time_us, defect.since_us);
    *arena_push(review->arena, review->changed.items, review->changed.count) = defect;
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
    *arena_push(review->arena, review->changed.items, review->changed.count) = found;
}

static struct defect_end end_of(const struct snapshot *snapshot, int32_t index, int port)
{
    const struct component *component = fabric_component(snapshot->fabric, index);
    const struct subnet_device *device = snapshot_device(snapshot, component);
    return (struct defect_end){ component->name, device ? device->seen.guid : 0, port };
}

/* One that began with the link's present state. A text that does not apply is "". */
static struct defect link_defect(const struct review *review, const struct link *link,
                                 enum defect_kind kind, const char *value, const char *former)
{
    const struct component *own = link->component;
    bool is_at_node = own->level == 0 && own->nodes.count == 1;
    return (struct defect){
        .component = COMPONENT_LINK,
        .name = own->name,
        .ends = { end_of(review->snapshot, own->ends[0], own->ports[0]),
                  end_of(review->snapshot, own->ends[1], own->ports[1]) },
        .cable = link - review->links + 1,
        .node = is_at_node ? review->cabling->cluster->nodes[own->nodes.items[0]].id : 0,
        .kind = kind,
        .value = value,
        .former = former,
        .last_good_us = link->cable->state.before_us,
        .since_us = link->cable->state.since_us,
        .severity = SEVERITY_WARNING,
    };
}

static struct defect flapping(const struct review *review, const struct link *link, int64_t times)
{
    return link_defect(review, link, DEFECT_FLAPPING,
                       arena_printf(review->arena, "%" PRId64 " times", times), "");
}

static bool has_stopped_flapping(const struct review *review, const struct link *link,
                                 int64_t last_us)
{
    return review->cabling->time_us - MAX(link->cable->state.since_us, last_us) >=
           (link->had_intermittent ? DAY_US : FLAP_QUIET_US);
}

/* ---- A dump of cables: links that trained down or went away, and lost switches */

static void survey(struct review *review)
{
    const struct snapshot *snapshot = review->snapshot;
    review->devices = arena_new(review->arena, struct presence, snapshot->subnet.device_count);
    review->has_sound_rail = arena_new(review->arena, bool, review->cabling->cluster->count);
    for (size_t i = 0; i < 2 * snapshot->wiring.cable_count; i++) {
        const struct subnet_cable *cable =
            &snapshot->subnet.cables[snapshot->wiring.cables[i / 2].id - 1];
        int32_t device = cable->ends[i % 2].device;
        struct presence *presence = &review->devices[device];
        presence->is_up |= !is_empty(cable->state.rate);
        presence->was_up |= !cable->was_down;
        if (cable->state.since_us > presence->since_us) {
            presence->since_us = cable->state.since_us;
            presence->before_us = cable->state.before_us;
        }
        int32_t node = fabric_node(snapshot->fabric, snapshot->wiring.devices[device].node);
        if (node != NO_COMPONENT && !cable->was_down && same(cable->state.rate, cable->state.best))
            review->has_sound_rail[node] = true;
    }
}

/* A node that is off or booting has links that are down, or up at the lowest speed. */
static bool may_be_booting(const struct review *review, const struct link *link)
{
    const struct cabling *cabling = review->cabling;
    const struct link_state *now = &link->cable->state;
    int64_t lasted_us = cabling->time_us - now->since_us;
    if (!is_empty(now->rate) && !ends_with(now->rate, "SDR"))
        return link->cable->was_down;
    if (!link->component->nodes.count || lasted_us == 0)
        return true;
    int32_t node = link->component->nodes.items[0];
    enum node_state state = cabling->cluster->nodes[node].state;
    bool is_running = state == NODE_IDLE || state == NODE_PLANNED || state == NODE_BUSY;
    return !review->has_sound_rail[node] &&
           (cabling->imported || !is_running || lasted_us < REBOOT_US);
}

/* Nothing can be said of the links of a switch that is away, or only just back. */
static bool is_in_sight(const struct review *review, const struct subnet_cable *cable)
{
    for (int i = 0; i < 2; i++) {
        const struct presence *presence = &review->devices[cable->ends[i].device];
        if (subnet_is_switch(&review->snapshot->subnet, cable->ends[i].device) &&
            !(presence->is_up && presence->was_up))
            return false;
    }
    return true;
}

static void review_state(struct review *review, const struct link *link)
{
    const struct defect *open = link->open;
    const struct link_state *now = &link->cable->state;
    bool is_down = is_empty(now->rate);
    if (!is_down && !rate_is_below(now->rate, now->best)) {
        /* Where there are counters, they have the last word on flapping. */
        bool has_counters = review->snapshot->subnet.seen_us[DUMP_ERRORS] > now->since_us;
        if (open &&
            (!is_intermittent(open) || (open->kind == DEFECT_FLAPPING && !has_counters &&
                                        has_stopped_flapping(review, link, open->since_us))))
            end_defect(review, *open);
        return;
    }
    if ((is_down && !is_in_sight(review, link->cable)) ||
        (link->component->level == 0 && may_be_booting(review, link)))
        return;
    if (!is_down) {
        struct defect defect = link_defect(review, link, DEFECT_TRAINED_DOWN, now->rate, now->best);
        if (2 * rate_gbps(now->rate) < rate_gbps(now->best))
            defect.severity = SEVERITY_CRITICAL;
        report(review, open, defect);
    } else if (!open && link->outages + 1 >= FLAPS_A_DAY) {
        report(review, open, flapping(review, link, link->outages + 1));
    } else if (!open || open->kind != DEFECT_FLAPPING ||
               now->since_us != review->cabling->time_us) {
        report(review, open, link_defect(review, link, DEFECT_GONE, "down", now->best));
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
    const struct component
        *culprit; /* the one told of already, else the highest next to what is up */
    int rank;
    struct strings names;
    const struct defect *open;
};

static bool is_lost(const struct review *review, int32_t device)
{
    return review->snapshot->wiring.devices[device].is_switch && !review->devices[device].is_up;
}

static void report_loss(struct review *review, struct loss *loss)
{
    const struct presence *presence = &review->devices[loss->culprit->origin];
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

static void review_switches(struct review *review)
{
    const struct wiring *wiring = &review->snapshot->wiring;
    const struct fabric *fabric = review->snapshot->fabric;
    int32_t *sets = sets_create(wiring->device_count);
    bool *borders = arena_new(review->arena, bool, wiring->device_count);
    struct loss *losses = arena_new(review->arena, struct loss, wiring->device_count);
    for (size_t i = 0; i < 2 * wiring->cable_count; i++) {
        int32_t a = wiring->cables[i / 2].ends[i % 2].device;
        int32_t b = wiring->cables[i / 2].ends[1 - i % 2].device;
        borders[a] |= wiring->devices[b].is_switch && review->devices[b].is_up;
        if (is_lost(review, a) && is_lost(review, b) &&
            review->devices[a].since_us == review->devices[b].since_us)
            sets_join(sets, a, b);
    }
    for (int32_t i = 0; (size_t)i < fabric_size(fabric); i++) {
        const struct component *own = fabric_component(fabric, i);
        if (own->kind != COMPONENT_SWITCH || own->origin == NO_COMPONENT ||
            !is_lost(review, own->origin))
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
            report_loss(review, &losses[i]);
    free(sets);
}

static bool is_over(const struct review *review, const struct defect *defect)
{
    const struct subnet *subnet = &review->snapshot->subnet;
    if (defect->cable)
        return subnet->cables[defect->cable - 1].until_us != 0;
    for (int32_t i = 0; (size_t)i < subnet->device_count; i++)
        if (subnet->devices[i].seen.guid == defect->ends[0].guid)
            return !is_lost(review, i);
    return true;
}

struct defects cabling_review_cables(const struct cabling *cabling, struct arena *arena)
{
    struct review review = start_review(cabling, arena);
    survey(&review);
    for (size_t i = 0; i < cabling->known.count; i++)
        if (!cabling->known.items[i].until_us && is_over(&review, &cabling->known.items[i]))
            end_defect(&review, cabling->known.items[i]);
    review_switches(&review);
    return finish_review(&review, review_state);
}

/* ---- A dump of counters: links that flap, or whose errors keep rising */

int64_t cabling_errors_since(int64_t time_us, int64_t dump_before_us)
{
    return MAX(time_us - MAX(DAY_US, ERROR_DUMPS * (time_us - dump_before_us)), 0);
}

static void count_error(const struct review *review, const struct link_error *error)
{
    struct link *link = &review->links[error->cable - 1];
    if (error->before_us < link->ended_us)
        return;
    if (error->counter == COUNTER_LINK_DOWNED) {
        /* Over more than a day, the count says nothing of one day. */
        if (error->before_us >= review->cabling->time_us - DAY_US - HOUR_US) {
            link->downs[error->end] += error->rise;
            link->first_down = link->first_down ? link->first_down : error;
            link->last_down = error;
        }
        return;
    }
    int64_t weight = error->counter >= COUNTER_RECOVERIES ? GRAVE_ERROR_WEIGHT : 1;
    int64_t few =
        MAX(FEW_ERRORS, FEW_ERRORS_AN_HOUR * (error->time_us - error->before_us) / HOUR_US);
    if (error->rise * weight < few)
        return;
    if (error->dump > review->snapshot->subnet.dumps[DUMP_ERRORS] - ERROR_DUMPS) {
        link->rises += !link->first_rise || link->last_rise->dump != error->dump;
        link->first_rise = link->first_rise ? link->first_rise : error;
        link->totals[error->counter] += error->rise;
    }
    link->last_rise = error;
}

static int64_t flaps_of(const struct review *review, const struct link *link)
{
    int64_t flaps = 0;
    for (int i = 0; i < 2; i++) {
        bool sees_reboots =
            link->component->level == 0 &&
            subnet_is_switch(&review->snapshot->subnet, link->cable->ends[i].device);
        if (link->downs[i] >= (sees_reboots ? FLAPS_A_DAY_AT_A_NODE : FLAPS_A_DAY))
            flaps = MAX(flaps, link->downs[i]);
    }
    return flaps;
}

static bool is_quiet(const struct review *review, const struct link *link)
{
    const struct link_error *last = link->last_rise;
    if (is_empty(link->cable->state.rate) || link->is_saturated)
        return false;
    if (link->open->kind == DEFECT_FLAPPING)
        return has_stopped_flapping(review, link, link->last_down ? link->last_down->time_us : 0);
    return !last ||
           (review->snapshot->subnet.dumps[DUMP_ERRORS] - last->dump >= ERROR_DUMPS / 2 &&
            (!link->had_intermittent || review->cabling->time_us - last->time_us >= DAY_US));
}

static struct defect rising_errors(const struct review *review, const struct link *link)
{
    int worst = COUNTER_SYMBOL_ERRORS;
    for (int i = worst; i < PORT_COUNTERS; i++)
        worst = link->totals[i] > link->totals[worst] ? i : worst;
    const char *rise =
        arena_printf(review->arena, "%s +%" PRId64, port_counter_names[worst], link->totals[worst]);
    return link_defect(review, link, DEFECT_ERRORS, rise, "");
}

static void review_counters(struct review *review, const struct link *link)
{
    const struct defect *open = link->open;
    int64_t flaps = flaps_of(review, link);
    if (open && !is_intermittent(open))
        return;
    if (open && is_quiet(review, link)) {
        end_defect(review, *open);
    } else if (flaps || link->rises >= 2) {
        struct defect defect = flaps ? flapping(review, link, flaps) : rising_errors(review, link);
        const struct link_error *first = flaps ? link->first_down : link->first_rise;
        defect.since_us = first->time_us;
        defect.last_good_us = first->before_us;
        /* It keeps its first figure, or every dump would change it. */
        if (open && open->kind == defect.kind)
            defect.value = open->value;
        report(review, open, defect);
    }
}

struct defects cabling_review_errors(const struct cabling *cabling, struct link_errors errors,
                                     struct port_counts counts, struct arena *arena)
{
    struct review review = start_review(cabling, arena);
    for (size_t i = 0; i < errors.count; i++)
        count_error(&review, &errors.items[i]);
    for (size_t i = 0; i < counts.count; i++) {
        const struct port_count *count = &counts.items[i];
        struct link *link = &review.links[count->cable - 1];
        if (link->open &&
            port_counter_is_saturated((enum port_counter)count->counter, count->value))
            link->is_saturated |=
                link->open->kind == DEFECT_FLAPPING
                    ? count->counter == COUNTER_LINK_DOWNED
                    : starts_with(link->open->value, port_counter_names[count->counter]);
    }
    return finish_review(&review, review_counters);
}
