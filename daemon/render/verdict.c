#include "render/verdict.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/node_reasons.h"
#include "stats/robust.h"
#include <inttypes.h>

/* Nodes that share a complaint share its figures too: their medians. */
struct shared_figures {
    double *values, *expected;
    size_t count;
    const char *text;
};

struct verdict_writer {
    const struct request *request;
    struct arena *arena;
    struct map *figures; /* by a complaint's words */
};

/* ---- Complaints */

static const char *symptom_words(const struct verdict_writer *writer,
                                 const struct complaint *complaint)
{
    static const char *const failures[] = { [OUTCOME_TIMED_OUT] = "hung",
                                            [OUTCOME_CRASHED] = "crashed",
                                            [OUTCOME_CORRUPT] = "gave corrupt data" };
    static const char *const shortfalls[BASIS_COUNT] = {
        [BASIS_PEERS] = "is worse than its peers'",
        [BASIS_PAST] = "is worse than it used to be",
        [BASIS_PORT_RATE] = "is far below the port's rate",
        [BASIS_FLOOR] = "is worse than its group's `expect`",
        [BASIS_OTHER_SWITCHES] = "is worse than from the other switches",
    };
    if (complaint->outcome != OUTCOME_OK)
        return failures[complaint->outcome];
    return complaint->basis == BASIS_PAST && writer->request->against_us
               ? "is worse than before the mark"
               : shortfalls[complaint->basis];
}

static const char *complaint_words(const struct verdict_writer *writer,
                                   const struct complaint *complaint)
{
    struct arena *arena = writer->arena;
    const char *title = measure_title(complaint->measure, arena);
    const char *symptom = symptom_words(writer, complaint);
    switch (complaint->where) {
    case BAD_NOW_AND_THEN:
        return arena_printf(arena, "%s still %s now and then", title, symptom);
    case BAD_ACROSS_ONLY:
        return arena_printf(arena, "%s %s, across switches only", title, symptom);
    case BAD_AND_ALL_ACROSS:
        return arena_printf(arena,
                            "%s %s (no partner shared its switch %s, which may be the cause)",
                            title, symptom, complaint->other);
    case BAD_WITH_ONE_PARTNER:
        return arena_printf(arena, "%s %s, with %s only", title, symptom, complaint->other);
    case BAD_FOR_THE_SWITCH:
        if (complaint->basis == BASIS_OTHER_SWITCHES)
            return arena_printf(arena, "with all switches loaded, %s from switch %s %s",
                                measure_quantity(complaint->measure, arena), complaint->other,
                                symptom);
        return arena_printf(
            arena, "paths within switch %s are normal, but on those that leave it %s %s",
            complaint->other, title,
            complaint->basis == BASIS_PEERS ? "is worse than on other paths" : symptom);
    case BAD_WITHIN_THE_NOISE:
        return arena_printf(arena, "%s is too noisy to rule out a fault", title);
    case BAD_AS_BEFORE:
        return arena_printf(arena, "%s may still be as slow as its incident says", title);
    case BAD_MOSTLY:
        break;
    }
    return arena_printf(arena, "%s %s", title, symptom);
}

static void gather_figures(const struct verdict_writer *writer, const struct complaint *complaint)
{
    struct shared_figures *figures =
        map_slot_name(writer->figures, complaint_words(writer, complaint));
    figures->values = arena_grow(writer->arena, figures->values, figures->count, sizeof(double));
    figures->values[figures->count] = complaint->value;
    *arena_push(writer->arena, figures->expected, figures->count) = complaint->expected;
}

static const char *complaint_sentence(const struct verdict_writer *writer,
                                      const struct complaint *complaint)
{
    const char *words = complaint_words(writer, complaint);
    struct shared_figures *figures = map_find_name(writer->figures, words);
    if (complaint->outcome != OUTCOME_OK)
        return words;
    if (!figures->text) {
        double value = robust_median(figures->values, figures->count);
        double expected = robust_median(figures->expected, figures->count);
        figures->text =
            arena_printf(writer->arena, "%s: %s against %s %s (%s)", words,
                         number_label(value).text, number_label(expected).text,
                         complaint->measure->unit, change_label(value / expected - 1).text);
    }
    return figures->text;
}

/* ---- Verdicts */

static const char *demand_sentence(const struct demand *demand, struct arena *arena)
{
    const struct incident *incident = demand->incident;
    if (!incident)
        return arena_printf(arena, "%s gave no result for it", demand->check);
    return arena_printf(
        arena,
        "its incident %" PRId64 " is about %s, which this run could not measure or had "
        "nothing to compare with; `plumbline accept %" PRId64 "` closes it unmeasured",
        incident->id, measure_title(demand->measure, arena), incident->id);
}

static const char *unfinished(const char *what, const char *detail, struct arena *arena)
{
    return arena_printf(arena, "sound so far, but %s did not finish%s%s", what, detail ? ": " : "",
                        detail ? detail : "");
}

static const char *doubt_sentence(const struct verdict_writer *writer,
                                  const struct verdict *verdict, const struct node *node)
{
    struct arena *arena = writer->arena;
    const struct complaint *complaint = &verdict->complaint;
    switch (verdict->doubt) {
    case DOUBT_COMPLAINT:
        if (!verdict->is_confirmed && complaint->where < BAD_WITHIN_THE_NOISE)
            return arena_printf(arena, "unconfirmed: %s", complaint_sentence(writer, complaint));
        if (complaint->where == BAD_FOR_THE_SWITCH)
            return arena_printf(arena,
                                "no fault of its own was seen, but its switch %s is at fault",
                                complaint->other);
        return complaint_sentence(writer, complaint);
    case DOUBT_DEMAND:
        return demand_sentence(&verdict->demand, arena);
    case DOUBT_HARDWARE:
        return arena_printf(arena, "its incident %" PRId64 " lasts: %s",
                            verdict->demand.incident->id, verdict->demand.incident->summary);
    case DOUBT_NO_CHECK:
        return "no node check runs on its group";
    case DOUBT_NO_RESULT:
        return "the checks gave no result for it";
    case DOUBT_NO_PARTNER:
        return writer->request->reservation
                   ? "it has no partner: add a healthy node of its group to the reservation"
                   : "it has no partner: no other healthy node of its group can take a job";
    case DOUBT_NO_SOUND_PARTNER:
        return "it has had no sound partner";
    case DOUBT_NO_THIRD_NODE:
        return "one pair with no history has nothing to be compared with; it takes a third node";
    case DOUBT_NO_PAST:
        return "its group was not measured in the two weeks before the mark";
    case DOUBT_ALL_PAIRS_UNFINISHED:
        return unfinished("the job of all pairs", verdict->detail, arena);
    case DOUBT_LOAD_UNFINISHED:
        return unfinished("the round under load", verdict->detail, arena);
    case DOUBT_LOAD_TO_BE_REPEATED:
        return "sound so far, but the round under load was to be repeated";
    case DOUBT_NONE:
    case DOUBT_OBSTACLE:
    case DOUBT_TOO_FEW_JOBS:
        break;
    }
    if (verdict->detail)
        return verdict->detail;
    if (verdict->has_run)
        return "only some of its jobs had run";
    return node->state == NODE_BUSY ? "it was busy with another job" : "its job had not run";
}

static struct verdict_list list_of(const struct node_reasons *nodes, struct arena *arena)
{
    return (struct verdict_list){ node_reasons_hostlist(nodes, arena), nodes->count,
                                  node_reasons_group(nodes, arena) };
}

static struct settings describe_switches(const struct verdict_writer *writer,
                                         const struct verdict *verdicts, size_t count)
{
    struct settings switches = { 0 };
    struct strings named = { 0 };
    for (const struct verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
        const struct complaint *complaint = &verdict->complaint;
        if (!verdict->is_confirmed || complaint->where != BAD_FOR_THE_SWITCH ||
            strings_contain(&named, complaint->other))
            continue;
        strings_add(&named, writer->arena, complaint->other);
        *arena_push(writer->arena, switches.items, switches.count) =
            (struct setting){ complaint->other, complaint_sentence(writer, complaint) };
    }
    return switches;
}

static struct verdict_list describe_missed(const struct cluster *cluster,
                                           const struct verdict *verdicts,
                                           const struct missed_versions *missed,
                                           struct arena *arena)
{
    struct strings *clauses = arena_new(arena, struct strings, cluster->count);
    for (size_t i = 0; i < missed->count; i++) {
        const struct missed_version *version = &missed->items[i];
        strings_add(&clauses[version->node], arena,
                    arena_printf(arena, "%s is %s, where %zu others have %s", version->fact,
                                 version->own, version->holders, version->theirs));
    }
    struct node_reasons nodes = { 0 };
    for (size_t i = 0; i < cluster->count; i++)
        if (clauses[i].count && verdicts[i].state != VERDICT_NOT_ASKED)
            node_reasons_add(&nodes, arena, cluster->nodes[i].name,
                             strings_join(&clauses[i], "; ", arena));
    return list_of(&nodes, arena);
}

void verdicts_describe(const struct request *request, const struct cluster *cluster,
                       const struct verdict *verdicts, const struct missed_versions *missed,
                       struct arena *arena, struct verify_result *result)
{
    struct verdict_writer writer = { request, arena, map_create(sizeof(struct shared_figures)) };
    for (size_t i = 0; i < cluster->count; i++)
        if (verdicts[i].doubt == DOUBT_COMPLAINT)
            gather_figures(&writer, &verdicts[i].complaint);

    struct strings passed = { 0 };
    struct node_reasons failed = { 0 }, untested = { 0 };
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        enum verdict_state state = verdicts[i].state;
        if (state == VERDICT_PASS)
            strings_add(&passed, arena, node->name);
        if (state == VERDICT_PASS || state == VERDICT_NOT_ASKED)
            continue;
        const char *sentence = doubt_sentence(&writer, &verdicts[i], node);
        if (request->stopped && state >= NEEDS_VISIT)
            sentence = arena_printf(arena, "%s; %s", request->stopped, sentence);
        node_reasons_add(state == VERDICT_FAIL ? &failed : &untested, arena, node->name, sentence);
    }
    for (size_t i = 0; i < request->nodes.count; i++)
        if (!cluster_node_named(cluster, request->nodes.items[i]))
            node_reasons_add(&untested, arena, request->nodes.items[i], "it was renamed meanwhile");

    result->pass = (struct verdict_list){ hostlist_compress(&passed, arena), passed.count, { 0 } };
    result->fail = list_of(&failed, arena);
    result->untested = list_of(&untested, arena);
    result->switches = describe_switches(&writer, verdicts, cluster->count);
    result->missed_rollout = describe_missed(cluster, verdicts, missed, arena);
    map_destroy(writer.figures);
}
