#include "render/defect.h"
#include "base/hostlist.h"
#include <string.h>

enum { LIST_LENGTH = 240 };

/* Of "1xEDR" beside "4xEDR", the width is all that needs saying. */
static int telling_length(const char *rate, const char *other)
{
    const char *speed = strchr(rate, 'x');
    return (int)(speed && same(speed, strchr(other, 'x')) ? (size_t)(speed - rate) + 1
                                                          : strlen(rate));
}

const char *defect_sentence(const struct defect *defect, struct label (*when)(int64_t),
                            struct arena *arena)
{
    struct label since = when(defect->since_us);
    const char *value = defect->value, *former = defect->former;
    switch (defect->kind) {
    case DEFECT_TRAINED_DOWN:
        return arena_printf(arena, "The link %s runs at %.*s, and was %.*s until %s.", defect->name,
                            telling_length(value, former), value, telling_length(former, value),
                            former, since.text);
    case DEFECT_GONE:
        return arena_printf(arena, "The link %s has been down since %s.", defect->name, since.text);
    case DEFECT_FLAPPING:
        return arena_printf(arena, "The link %s has flapped since %s: it went down %s in a day.",
                            defect->name, since.text, value);
    case DEFECT_ERRORS:
        return arena_printf(arena, "Errors on the link %s have kept rising since %s (%s).",
                            defect->name, since.text, value);
    case DEFECT_SWITCH_LOST:
        break;
    }
    return arena_printf(arena, "The switch %s has been out of reach since %s%s.", defect->name,
                        since.text, value + strcspn(value, ","));
}

const char *fabric_change_clause(const struct fabric_change *change, struct arena *arena)
{
    const char *part =
        arena_printf(arena, "the %s %s", component_kind_names[change->component], change->name);
    if (same(change->from, "none"))
        return arena_printf(arena, "%s was added", part);
    if (same(change->fact, "cable"))
        return arena_printf(arena, "the link %s was recabled as %s", change->from, change->to);
    if (same(change->fact, "guid"))
        return arena_printf(arena, "%s%s was replaced",
                            change->component == COMPONENT_LINK ? "the adapter on " : "", part);
    if (same(change->fact, "state"))
        return arena_printf(arena, "%s %s", part,
                            same(change->to, "up") ? "came back" : "went down");
    return arena_printf(arena, "%s went from %s to %s", part, change->from, change->to);
}

const char *oddity_sentence(const struct oddity *oddity, struct arena *arena)
{
    const char *names = hostlist_fold(&oddity->names, LIST_LENGTH, arena);
    const char *value = oddity->value, *usual = oddity->usual;
    size_t count = oddity->names.count;
    bool is_one = count == 1;
    switch (oddity->kind) {
    case ODD_DEFECT:
        break;
    case ODD_SLOW_LINK:
        return arena_printf(arena, "%zu %s at %s%s%s: %s", count,
                            is_one ? "link runs" : "links run", value,
                            *usual ? ", where others like it run at " : "", usual, names);
    case ODD_FEW_UPLINKS:
        return arena_printf(arena, "%zu %s %s uplink%s, where most have %s: %s", count,
                            is_one ? "leaf has" : "leaves have", value, same(value, "1") ? "" : "s",
                            usual, names);
    case ODD_MISSING_RAIL:
        return arena_printf(arena, "%zu %s a rail, with %s where most have %s: %s", count,
                            is_one ? "node lacks" : "nodes lack", value, usual, names);
    case ODD_MISCABLED:
        return arena_printf(arena, "%s %s on %s, where neighbours have that rail on %s", names,
                            is_one ? "is" : "are", value, usual);
    case ODD_SATURATED:
        return arena_printf(
            arena, "%s is at its maximum, and shows nothing more until it is cleared, on %s", value,
            names);
    case ODD_NOT_SEEN:
        return arena_printf(arena, "%zu %s no adapter that could be matched: %s", count,
                            is_one ? "node has" : "nodes have", names);
    case ODD_UNMATCHED:
        return arena_printf(arena, "%zu %s to no known node: %s", count,
                            is_one ? "adapter belongs" : "adapters belong", names);
    }
    return defect_sentence(oddity->defect, time_local, arena);
}
