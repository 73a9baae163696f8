#include "render/defect.h"
#include "base/hostlist.h"
#include <string.h>

enum { LIST_LENGTH = 240 };

const char *defect_sentence(const struct defect *defect, struct arena *arena)
{
    struct label since = time_local(defect->since_us);
    switch (defect->kind) {
    case DEFECT_TRAINED_DOWN:
        return arena_printf(arena, "The link %s runs at %s, and was %s until %s.", defect->name,
                            defect->value, defect->former, since.text);
    case DEFECT_GONE:
        return arena_printf(arena, "The link %s has been down since %s.", defect->name, since.text);
    case DEFECT_FLAPPING:
        return arena_printf(arena, "The link %s flaps: it went down %s in a day, by %s.",
                            defect->name, defect->value, since.text);
    case DEFECT_ERRORS:
        return arena_printf(arena, "Errors on the link %s have kept rising since %s (%s).",
                            defect->name, since.text, defect->value);
    case DEFECT_SWITCH_LOST:
        break;
    }
    return arena_printf(arena, "The switch %s has been out of reach since %s%s.", defect->name,
                        since.text, defect->value + strcspn(defect->value, ","));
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
    return defect_sentence(oddity->defect, arena);
}
