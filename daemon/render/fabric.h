/* fabric.h - the answers of `fabric`. */
#pragma once
#include "model/fabric_view.h"
#include "render/json.h"
#include "render/table.h"

/* A brief summary lacks the lists of switches, adapters and links. */
void json_put_fabric(json_t *answer, const struct fabric_view *view, bool is_brief,
                     struct arena *arena);
void fabric_print(const struct fabric_view *view, struct terminal *terminal);

/* For the two above. */
static inline const struct component *view_part(const struct fabric_view *view, int32_t index)
{
    return fabric_component(view->snapshot.fabric, index);
}

struct fabric_counts {
    size_t switches, levels[FABRIC_MAX_LEVEL + 1], adapters, nodes;
    size_t links, switch_links, links_down;
};
struct fabric_counts fabric_count(const struct fabric_view *view);

/* Of the link that has or had this cable, and its end as "SWITCH:PORT". */
const char *cable_end_name(const struct fabric_view *view, int64_t cable, int end,
                           struct arena *arena);
