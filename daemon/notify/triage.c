#include "notify/triage.h"
#include "base/clock.h"
#include "base/memory.h"

/* An incident that is growing is left to settle, and is then not spoken of again for a day. */
#define UPDATE_SETTLE_US MINUTE_US
#define UPDATE_LATEST_US HOUR_US
#define UPDATE_AGAIN_US DAY_US

/* A drain follows its incident at once, and the first alert should tell of both. */
#define DRAIN_SETTLE_US (5 * SECOND_US)

/* A digest waits for a lull, but not for ever. */
#define STORM_LULL_US (10 * SECOND_US)
#define STORM_LATEST_US (2 * MINUTE_US)
enum { STORM_INCIDENTS = 6, STORM_RECENT_EVENTS = 20, STORM_RECENT_MESSAGES = 3 };

static bool update_is_due(const struct delivery *update, const struct heard *heard, int64_t now_us)
{
    if (heard->update_count > 0)
        return wait_is_over(heard->time_us, UPDATE_AGAIN_US, now_us);
    return wait_is_over(update->queued_us, UPDATE_SETTLE_US, now_us) ||
           wait_is_over(heard->time_us, UPDATE_LATEST_US, now_us);
}

/* `next` is the incident's next event, or NULL. */
static enum delivery_fate fate_of(const struct delivery *delivery, const struct delivery *next,
                                  const struct heard *heard, enum severity min_severity,
                                  int64_t now_us)
{
    if (delivery->event == EVENT_RESOLVED)
        return heard->is_open ? FATE_SEND : FATE_SKIP;
    if (delivery->is_moot || (next && next->event != EVENT_RESOLVED))
        return FATE_SKIP;

    if (!heard->is_open) {
        if (delivery->severity < min_severity)
            return FATE_SKIP;
        if (delivery->silenced)
            return next ? FATE_SKIP : FATE_HOLD;
        return FATE_SEND;
    }
    bool is_worse = delivery->severity > heard->severity;
    if (next || (delivery->acked && !is_worse))
        return FATE_SKIP;
    if (delivery->silenced)
        return FATE_HOLD;
    return is_worse || update_is_due(delivery, heard, now_us) ? FATE_SEND : FATE_HOLD;
}

static void judge_each(struct backlog *backlog, enum severity min_severity, int64_t now_us)
{
    struct heard heard = { 0 };
    for (size_t i = 0; i < backlog->count; i++) {
        struct delivery *delivery = &backlog->items[i];
        if (i == 0 || delivery[-1].incident != delivery->incident)
            heard = delivery->heard;
        bool has_next = i + 1 < backlog->count && delivery[1].incident == delivery->incident;
        delivery->fate =
            fate_of(delivery, has_next ? delivery + 1 : NULL, &heard, min_severity, now_us);
        if (delivery->fate != FATE_SEND)
            continue;
        if (delivery->event == EVENT_RESOLVED)
            delivery->sent_as = EVENT_RESOLVED;
        else
            delivery->sent_as = heard.is_open ? EVENT_UPDATED : EVENT_OPENED;
        heard = (struct heard){ .is_open = delivery->sent_as != EVENT_RESOLVED,
                                .severity = delivery->severity,
                                .time_us = now_us };
    }
}

static void hold_all_but(struct backlog *backlog, const struct delivery *chosen)
{
    for (size_t i = 0; i < backlog->count; i++)
        if (backlog->items[i].fate == FATE_SEND && &backlog->items[i] != chosen)
            backlog->items[i].fate = FATE_HOLD;
}

void triage(struct backlog *backlog, enum severity min_severity, int64_t now_us)
{
    judge_each(backlog, min_severity, now_us);

    const struct delivery *oldest = NULL;
    int64_t incident_count = 0, last_incident = 0, newest_us = 0;
    for (size_t i = 0; i < backlog->count; i++) {
        const struct delivery *delivery = &backlog->items[i];
        if (delivery->fate != FATE_SEND)
            continue;
        if (!oldest || delivery->event_id < oldest->event_id)
            oldest = delivery;
        newest_us = MAX(newest_us, delivery->queued_us);
        incident_count += delivery->incident != last_incident;
        last_incident = delivery->incident;
    }
    if (!oldest)
        return;

    bool is_storm =
        incident_count >= STORM_INCIDENTS || backlog->recent_events >= STORM_RECENT_EVENTS;
    bool is_gathered = wait_is_over(newest_us, STORM_LULL_US, now_us) ||
                       wait_is_over(oldest->queued_us, STORM_LATEST_US, now_us);
    bool is_early = backlog->awaits_drains && oldest->event == EVENT_OPENED &&
                    !wait_is_over(oldest->queued_us, DRAIN_SETTLE_US, now_us);
    if (!is_storm)
        hold_all_but(backlog, is_early ? NULL : oldest);
    else if (!is_gathered || backlog->recent_messages >= STORM_RECENT_MESSAGES)
        hold_all_but(backlog, NULL);
}
