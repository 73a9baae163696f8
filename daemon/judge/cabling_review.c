#include "judge/cabling_review.h"
#include "base/memory.h"

#define FLAP_QUIET_US (3 * HOUR_US)

bool defect_is_intermittent(const struct defect *defect)
{
    return defect->kind == DEFECT_ERRORS || defect->kind == DEFECT_FLAPPING;
}

struct cabling_review review_start(const struct cabling *cabling, struct arena *arena)
{
    struct cabling_review review = { .cabling = cabling,
                                     .snapshot = cabling->snapshot,
                                     .arena = arena };
    review.pasts = arena_new(arena, struct link_past, review.snapshot->subnet.cable_count);
    for (size_t i = 0; i < cabling->known.count; i++) {
        const struct defect *defect = &cabling->known.items[i];
        if (!defect->cable || (size_t)defect->cable > review.snapshot->subnet.cable_count)
            continue;
        struct link_past *past = &review.pasts[defect->cable - 1];
        past->open = defect->until_us ? past->open : defect;
        past->ended_us = MAX(past->ended_us, defect->until_us);
        past->outages +=
            defect->kind == DEFECT_GONE && defect->since_us > cabling->time_us - DAY_US;
        past->had_intermittent |= defect->until_us && defect_is_intermittent(defect);
    }
    return review;
}

static struct defect *put(struct cabling_review *review, const struct defect *defect)
{
    struct defect *copy = arena_push(review->arena, review->changed.items, review->changed.count);
    *copy = *defect;
    return copy;
}

void review_end(struct cabling_review *review, const struct defect *defect)
{
    put(review, defect)->until_us = MAX(review->cabling->time_us, defect->since_us);
}

void review_report(struct cabling_review *review, const struct defect *open, struct defect found)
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

struct defect link_defect(const struct cabling_review *review, const struct component *link,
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

bool has_stopped_flapping(const struct cabling_review *review, const struct link_past *past,
                          int64_t last_us)
{
    return review->cabling->time_us - last_us >= (past->had_intermittent ? DAY_US : FLAP_QUIET_US);
}
