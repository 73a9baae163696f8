#include "query/census.h"

#include "base/map.h"
#include "base/memory.h"
#include "store/facts.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_NODES = 200 };

struct fact_counts {
    struct map *counts; /* of each value */
    size_t total;
};

struct census {
    struct map *facts; /* of each fact */
    struct text name;
};

struct census *census_create(void)
{
    struct census *census = xcalloc(1, sizeof *census);
    census->facts = map_create(sizeof(struct fact_counts));
    return census;
}

void census_destroy(struct census *census)
{
    if (!census)
        return;
    for (size_t i = 0; i < map_count(census->facts); i++)
        map_destroy(((struct fact_counts *)map_value_at(census->facts, i))->counts);
    map_destroy(census->facts);
    text_free(&census->name);
    free(census);
}

void census_add(struct census *census, const struct fact *fact)
{
    struct fact_counts *seen = map_slot_name(census->facts, fact->name);
    if (!seen->counts)
        seen->counts = map_create(sizeof(size_t));
    ++*(size_t *)map_slot_name(seen->counts, fact->value);
    seen->total++;
}

const char *census_scoped_name(struct census *census, const struct fact *fact)
{
    const char *const scope[] = { fact->stack, fact->check, fact->variant };
    const char *separator = " under ";
    text_clear(&census->name);
    text_add(&census->name, fact->name);
    for (size_t i = 0; i < COUNT_OF(scope); i++) {
        if (is_empty(scope[i]))
            continue;
        text_printf(&census->name, "%s%s", separator, scope[i]);
        separator = ", ";
    }
    return census->name.data;
}

static int visit(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct fact scoped = *fact;
    scoped.name = census_scoped_name(context, fact);
    census_add(context, &scoped);
    return 0;
}

int census_add_nodes(struct census *census, struct store *store, const struct node_choice *nodes,
                     int64_t time_us, struct pl_error *err)
{
    size_t picks = MIN(nodes->count, MAX_NODES);
    for (size_t i = 0; i < picks; i++)
        if (store_facts_at(store, nodes->items[i * nodes->count / picks]->name, time_us, visit,
                           census, err) < 0)
            return -1;
    return 0;
}

const char *census_name_at(const struct census *census, size_t index)
{
    return index < map_count(census->facts) ? map_key_at(census->facts, index) : NULL;
}

const char *census_usual(const struct census *census, const char *name)
{
    const struct fact_counts *seen = map_find_name(census->facts, name);
    const char *usual = NULL;
    size_t most = 0;
    for (size_t i = 0; seen && i < map_count(seen->counts); i++) {
        const size_t *count = map_value_at(seen->counts, i);
        if (*count > most) {
            most = *count;
            usual = map_key_at(seen->counts, i);
        }
    }
    return usual;
}

double census_share(const struct census *census, const char *name, const char *value)
{
    const struct fact_counts *seen = map_find_name(census->facts, name);
    if (!seen)
        return NAN;
    const size_t *count = map_find_name(seen->counts, value);
    return count ? (double)*count / (double)seen->total : 0;
}
