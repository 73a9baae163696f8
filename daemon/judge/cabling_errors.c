/* cabling_errors.c - links that flap, or whose errors keep rising, by their counters. */
#include "base/memory.h"
#include "judge/cabling_review.h"
#include <inttypes.h>
#include <stdlib.h>

enum {
    /* A reboot takes a node's link down up to three times, as its switch sees it. */
    FLAPS_A_DAY_AT_A_NODE = 12,
    ERROR_DUMPS = 6,       /* errors keep rising if they rose in two of this many dumps */
    ERROR_QUIET_DUMPS = 3, /* and have stopped after this many without */
    FEW_ERRORS = 10,
    FEW_ERRORS_AN_HOUR = 12, /* a tenth of what InfiniBand's bit error rate allows an SDR link */
    GRAVE_ERROR_WEIGHT = 5,  /* a link retrains or overruns only after many errors */
};

struct error_tally {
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

static void count_error(const struct cabling_review *review, const struct link_error *error,
                        struct error_tally *tally)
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

static int64_t flaps_of(const struct cabling_review *review, const struct component *link,
                        const struct subnet_cable *cable, const struct error_tally *tally)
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

static bool is_quiet(const struct cabling_review *review, const struct link_past *past,
                     const struct subnet_cable *cable, const struct error_tally *tally)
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

static void review_tally(struct cabling_review *review, const struct component *link,
                         const struct subnet_cable *cable, const struct error_tally *tally)
{
    const struct link_past *past = &review->pasts[cable - review->snapshot->subnet.cables];
    int64_t flaps = flaps_of(review, link, cable, tally);
    if (past->open && !defect_is_intermittent(past->open))
        return;
    if (past->open && is_quiet(review, past, cable, tally)) {
        review_end(review, past->open);
        return;
    }
    if (!flaps && tally->rises < 2)
        return;
    int worst = COUNTER_SYMBOL_ERRORS;
    for (int i = worst; i < PORT_COUNTERS; i++)
        worst = tally->totals[i] > tally->totals[worst] ? i : worst;
    struct defect defect =
        flaps ? link_defect(review, link, DEFECT_FLAPPING,
                            arena_printf(review->arena, "%" PRId64 " times", flaps), "")
              : link_defect(review, link, DEFECT_ERRORS,
                            arena_printf(review->arena, "%s +%" PRId64, port_counter_names[worst],
                                         tally->totals[worst]),
                            "");
    const struct link_error *first = flaps ? tally->first_down : tally->first_rise;
    defect.since_us = first->time_us;
    defect.last_good_us = first->before_us;
    /* The figure is that which raised it: one that followed every dump would never be still. */
    if (past->open && past->open->kind == defect.kind)
        defect.value = past->open->value;
    review_report(review, past->open, defect);
}

struct defects cabling_review_errors(const struct cabling *cabling, struct link_errors errors,
                                     struct port_counts counts, struct arena *arena)
{
    struct cabling_review review = review_start(cabling, arena);
    const struct subnet *subnet = &review.snapshot->subnet;
    struct error_tally *tallies = xcalloc(subnet->cable_count, sizeof *tallies);
    for (size_t i = 0; i < errors.count; i++)
        count_error(&review, &errors.items[i], &tallies[errors.items[i].cable - 1]);
    for (size_t k = 0; k < counts.count; k++) {
        const struct port_count *count = &counts.items[k];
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
