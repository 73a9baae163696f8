#include "api/compare_sides.h"

#include "base/memory.h"
#include "base/units.h"
#include "query/names.h"
#include "store/marks.h"

#include <inttypes.h>
#include <string.h>

static const char *const prefixes[] = { "time:", "nodes:", "stack:", "variant:", "mark:" };

/* Returns the kind, and sets `rest` to what follows its prefix. */
static int split_operand(const char *operand, const char **rest, struct pl_error *err)
{
    for (size_t kind = 0; kind < COUNT_OF(prefixes); kind++) {
        if (starts_with(operand, prefixes[kind]) && operand[strlen(prefixes[kind])]) {
            *rest = operand + strlen(prefixes[kind]);
            return (int)kind;
        }
    }
    return pl_refuse(err,
                     "cannot compare \"%s\"; write time:T1..T2, nodes:LIST, stack:NAME, "
                     "variant:NAME or mark:ID",
                     operand);
}

static void end_before(struct filter *filter, int64_t end_us)
{
    if (filter->until_us == 0 || filter->until_us >= end_us)
        filter->until_us = end_us - 1;
}

static int narrow_to_period(const struct call *call, const char *period, struct filter *filter,
                            struct pl_error *err)
{
    const char *dots = strstr(period, "..");
    if (!dots)
        return pl_refuse(err, "a period is two times with .. between them, such as time:14d..7d");
    const char *start = arena_strndup(call->arena, period, (size_t)(dots - period)),
               *end = dots + 2;
    int64_t start_us = 0, end_us = 0;
    if ((*start && time_parse(start, call->now_us, &start_us, err) < 0) ||
        (*end && time_parse(end, call->now_us, &end_us, err) < 0))
        return -1;
    if (*end && end_us <= start_us)
        return pl_refuse(err, "the period must end after it starts");
    filter->since_us = MAX(filter->since_us, start_us);
    if (*end)
        end_before(filter, end_us);
    return 0;
}

static int narrow(const struct call *call, enum operand_kind kind, const char *rest,
                  struct filter *filter, struct pl_error *err)
{
    if (kind == OPERAND_TIME)
        return narrow_to_period(call, rest, filter, err);
    const char *option = arena_strndup(call->arena, prefixes[kind], strlen(prefixes[kind]) - 1);
    if (arg_given(call, option))
        return pl_refuse(err, "--%s cannot be given as well", option);
    if (kind == OPERAND_NODES)
        return names_parse_nodes(rest, call->arena, &filter->nodes, err);
    *(kind == OPERAND_STACK ? &filter->stack : &filter->variant) = rest;
    return 0;
}

static int parse_mark(const struct call *call, const char *rest, struct sides *sides,
                      struct pl_error *err)
{
    int64_t id;
    struct mark mark;
    if (!parse_integer(rest, &id))
        return pl_refuse(err, "a mark is given by its number, which `plumbline changes` lists");
    if (store_mark_get(call->store, id, call->arena, &mark, err) < 0)
        return -1;
    sides->a.label = arena_printf(call->arena, "before mark %" PRId64, id);
    sides->b.label = arena_printf(call->arena, "after mark %" PRId64, id);
    end_before(&sides->a.filter, mark.time_us);
    sides->b.filter.since_us = MAX(sides->b.filter.since_us, mark.time_us);
    if (!arg_given(call, "nodes"))
        sides->a.filter.nodes = sides->b.filter.nodes = mark.nodes;
    return 0;
}

static int parse_operands(const struct call *call, struct sides *sides, struct pl_error *err)
{
    const char *a = sides->a.label, *b = sides->b.label, *rest_a, *rest_b;
    int kind = split_operand(a, &rest_a, err);
    if (kind < 0)
        return -1;
    sides->kind = (enum operand_kind)kind;
    if (kind == OPERAND_MARK)
        return b ? pl_refuse(err, "a mark stands alone: it is compared before and after")
                 : parse_mark(call, rest_a, sides, err);
    if (!b)
        return pl_refuse(err, "%s needs a second operand to be compared with", a);

    int kind_b = split_operand(b, &rest_b, err);
    if (kind_b < 0)
        return -1;
    if (kind_b != kind)
        return pl_refuse(err,
                         "%s and %s are not of one kind; narrow both sides with options such as "
                         "--stack and --since",
                         a, b);
    if (narrow(call, sides->kind, rest_a, &sides->a.filter, err) < 0)
        return pl_context(err, "%s", a);
    if (narrow(call, sides->kind, rest_b, &sides->b.filter, err) < 0)
        return pl_context(err, "%s", b);
    return 0;
}

static int set_extent(struct survey *survey, struct side *side, struct pl_error *err)
{
    side->extent.since_us = side->filter.since_us;
    side->extent.until_us = side->filter.until_us;
    return survey_nodes(survey, &side->filter.nodes, &side->extent.nodes, err);
}

int sides_parse(const struct call *call, struct survey *survey, struct sides *sides,
                struct pl_error *err)
{
    *sides = (struct sides){ .a = { .label = arg_text(call, "a"), .filter = arg_filter(call) },
                             .b = { .label = arg_text(call, "b"), .filter = arg_filter(call) } };
    if (parse_operands(call, sides, err) < 0 || set_extent(survey, &sides->a, err) < 0)
        return -1;
    return set_extent(survey, &sides->b, err);
}

bool sides_match(const struct sides *sides, const struct measure *a, const struct measure *b)
{
    if (sides->kind != OPERAND_STACK && sides->kind != OPERAND_VARIANT)
        return a->id == b->id;
    return a->bytes == b->bytes && a->node_count == b->node_count && a->ranks == b->ranks &&
           a->threads == b->threads && same(a->check, b->check) && same(a->metric, b->metric) &&
           same(a->rail, b->rail) && same(a->unit, b->unit) &&
           (sides->kind == OPERAND_STACK ? same(a->variant, b->variant) : same(a->stack, b->stack));
}
