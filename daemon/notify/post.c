#include "notify/post.h"
#include "notify/triage.h"
#include "store/incidents.h"
#include "store/silences.h"
#include <inttypes.h>

#define RESOLVED_REPEAT_US (5 * MINUTE_US) /* as Prometheus does */

static int add_entries(struct message *message, const struct outbox_entries *entries,
                       struct pl_error *err)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct outbox_entry *entry = &entries->items[i];
        json_t *incident = json_loads(entry->incident, 0, NULL);
        if (!incident)
            return pl_fail(err, "event %" PRId64 " is damaged", entry->event_id);
        message_add(message, (struct notice){ entry->event_id, entry->event, incident,
                                              .previous = json_loads(entry->previous, 0, NULL) });
    }
    return 0;
}

/* Gives each of the incidents, of which only the ids are known, its `silenced`. That goes by its
 * nodes of today, which may have outgrown a silence. */
static int find_silenced(struct store *store, struct incident *incidents, size_t count,
                         int64_t now_us, struct arena *arena, struct pl_error *err)
{
    struct silence *silences;
    size_t silence_count;
    if (store_silences(store, now_us, arena, &silences, &silence_count, err) < 0)
        return -1;
    if (silence_count == 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        if (store_incident(store, incidents[i].id, arena, &incidents[i], err) < 0)
            return -1;
    return store_silences_apply(store, now_us, incidents, count, err);
}

static int mark_silenced(struct store *store, struct backlog *backlog, int64_t now_us,
                         struct arena *arena, struct pl_error *err)
{
    struct incident *incidents = arena_new(arena, struct incident, backlog->count);
    for (size_t i = 0; i < backlog->count; i++)
        incidents[i].id = backlog->items[i].incident;
    if (find_silenced(store, incidents, backlog->count, now_us, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < backlog->count; i++) {
        struct delivery *delivery = &backlog->items[i];
        bool has_ended = i + 1 < backlog->count && delivery[1].incident == delivery->incident &&
                         delivery[1].event == EVENT_RESOLVED;
        /* What ended within a silence stays untold, however soon that was lifted. */
        if (has_ended && !incidents[i].silenced &&
            (store_incident(store, delivery->incident, arena, &incidents[i], err) < 0 ||
             store_silences_apply_at_end(store, &incidents[i], err) < 0))
            return -1;
        delivery->silenced = incidents[i].silenced;
    }
    return 0;
}

static int drop_silenced(struct store *store, struct outbox_entries *entries, int64_t now_us,
                         struct arena *arena, struct pl_error *err)
{
    struct incident *incidents = arena_new(arena, struct incident, entries->count);
    for (size_t i = 0; i < entries->count; i++)
        incidents[i].id = entries->items[i].incident_id;
    if (find_silenced(store, incidents, entries->count, now_us, arena, err) < 0)
        return -1;
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (!incidents[i].silenced || entries->items[i].event == EVENT_RESOLVED)
            entries->items[kept++] = entries->items[i];
    entries->count = kept;
    return 0;
}

int post_next(struct store *store, const struct config *config, const struct channel *channel,
              int64_t now_us, struct arena *arena, struct message *message, bool *is_holding,
              struct pl_error *err)
{
    const char *name = channel->name;
    struct outbox_entries entries;
    *is_holding = false;
    if (store_outbox_collect(store, name, now_us, err) < 0 ||
        store_outbox_sending(store, name, arena, &entries, err) < 0)
        return -1;
    if (entries.count > 0)
        return add_entries(message, &entries, err);

    struct backlog backlog;
    if (store_outbox_backlog(store, name, now_us - TRIAGE_RECENT_US, now_us, arena, &backlog, err) <
        0)
        return -1;
    if (backlog.count == 0)
        return 0;
    if (mark_silenced(store, &backlog, now_us, arena, err) < 0)
        return -1;
    backlog.awaits_drains = config->drain.enabled;
    triage(&backlog, channel->min_severity, now_us);
    for (size_t i = 0; i < backlog.count; i++)
        *is_holding |= backlog.items[i].fate == FATE_HOLD;
    if (store_outbox_decide(store, name, &backlog, err) < 0 ||
        store_outbox_sending(store, name, arena, &entries, err) < 0)
        return -1;
    return add_entries(message, &entries, err);
}

int post_standing(struct store *store, const struct channel *channel, int64_t now_us,
                  struct arena *arena, struct message *message, struct pl_error *err)
{
    struct outbox_entries entries;
    if (store_outbox_standing(store, channel->name, now_us - RESOLVED_REPEAT_US, arena, &entries,
                              err) < 0 ||
        drop_silenced(store, &entries, now_us, arena, err) < 0)
        return -1;
    return add_entries(message, &entries, err);
}
