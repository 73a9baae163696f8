/* An incident in a few sentences: who, how much and since when; what changed; how sure it is. */
#include "render/summary.h"

#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/defect.h"
#include "render/trend.h"

#include "render/report.h"
#include <math.h>
#include <string.h>

enum { LONGEST_HOSTLIST = 60 };

struct writer {
    const struct incident *incident;
    const struct evidence *evidence;
    struct arena *arena;
    struct text text;
    bool is_plural; /* the subject of the first sentence */
};

/* In UTC, because it is stored, and read anywhere. */
static struct label time_utc(int64_t time_us)
{
    struct label when;
    snprintf(when.text, sizeof when.text, "%.16s UTC", minute_label(time_us).text);
    return when;
}

static void add_since(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    bool is_first = writer->evidence->is_from_first_sample && !incident->worsened_us;
    text_printf(&writer->text, " since %s%s", is_first ? "first measured, at " : "",
                time_utc(MAX(incident->began_us, incident->worsened_us)).text);
}

static const char *stack_phrase(const char *stack, struct arena *arena)
{
    return same(stack, DEFAULT_NAME) ? "The default stack" : arena_printf(arena, "Stack %s", stack);
}

static void add_culprit(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const char *nodes = hostlist_fold(&incident->nodes, LONGEST_HOSTLIST, writer->arena);
    const struct evidence_part *part = &writer->evidence->part;
    writer->is_plural = incident->scope == SCOPE_GROUP || part->is_set;
    if (incident->scope == SCOPE_NODE)
        text_add(&writer->text, incident->culprit);
    else if (incident->scope == SCOPE_LINK)
        text_printf(&writer->text, "The link %s", incident->culprit);
    else if (incident->scope == SCOPE_GROUP && writer->evidence->is_pair)
        text_printf(&writer->text, "%s and %s, as a pair,", incident->nodes.items[0],
                    incident->nodes.items[1]);
    else if (incident->scope == SCOPE_GROUP && writer->evidence->lacks_topology)
        text_printf(&writer->text, "Paths of about %zu nodes (%s)", incident->nodes.count, nodes);
    else if (incident->scope == SCOPE_SWITCH)
        text_printf(&writer->text, "%s %s (%s%s)", part->is_set ? "Switches" : "Switch",
                    incident->culprit, part->level > 1 ? "above " : "", nodes);
    else if (incident->scope == SCOPE_GROUP)
        text_printf(&writer->text, "%zu nodes (%s)", incident->nodes.count, nodes);
    else if (incident->scope == SCOPE_STACK)
        text_add(&writer->text, stack_phrase(incident->culprit, writer->arena));
    else
        text_add(&writer->text, "The whole cluster");
}

static const char *amount(const struct writer *writer, double value)
{
    const char *unit = writer->incident->measure.unit;
    return arena_printf(writer->arena, "%s%s%s", number_label(value).text,
                        is_empty(unit) || same(unit, "%") ? "" : " ", unit);
}

/* "15% higher", "3.2x higher", "47% lower". */
static const char *difference(const struct writer *writer, const char *lower)
{
    double change = writer->incident->change;
    struct label size = change_label(change);
    return arena_printf(writer->arena, "%s %s", size.text + strspn(size.text, "+-"),
                        change < 0 ? lower : "higher");
}

/* "pairs", "allgather, shm-on", "pairs on mlx5_1". */
static const char *setting(const struct writer *writer)
{
    const struct measure *measure = &writer->incident->measure;
    return arena_printf(writer->arena, "%s%s%s%s%s", measure->check,
                        is_empty(measure->variant) ? "" : ", ", measure->variant,
                        is_empty(measure->rail) ? "" : " on ", measure->rail);
}

static const char *quantity(const struct writer *writer)
{
    return measure_quantity(&writer->incident->measure, writer->arena);
}

/* Of a fault between switches: which paths have it, and which are normal. */
struct path_words {
    const char *bad, *normal;
};

static struct path_words path_words_of(const struct writer *writer)
{
    const struct evidence *evidence = writer->evidence;
    bool is_switch = writer->incident->scope == SCOPE_SWITCH && !evidence->defect;
    if (evidence->part.is_routed)
        return (struct path_words){ "", "" };
    if (evidence->lacks_topology)
        return (struct path_words){ evidence->from_path ? " to other nodes" : "", "" };
    if (is_switch && evidence->from_path && evidence->part.level > 1)
        return (struct path_words){ " to the rest of the fabric",
                                    " Paths among those nodes are normal." };
    if (is_switch && evidence->from_path)
        return (struct path_words){ " to other switches", " Paths within it are normal." };
    if (evidence->from_path > PATH_ACROSS)
        return (struct path_words){ " between distant switches",
                                    " Paths within a switch or a pod are normal." };
    if (evidence->from_path || (is_switch && evidence->part.level > 1))
        return (struct path_words){ " between switches", " Paths within a switch are normal." };
    return (struct path_words){ "", "" };
}

/* " in 4 of 12 jobs", " in about half of the samples". */
static void add_share(struct writer *writer)
{
    const struct evidence *evidence = writer->evidence;
    int bad = 0, jobs = 0;
    for (size_t i = 0; i < evidence->series_count; i++) {
        jobs += evidence->series[i].time_us >= writer->incident->began_us;
        bad += evidence->series[i].time_us >= writer->incident->began_us && evidence->series[i].bad;
    }
    if (writer->incident->kind == KIND_ERRATIC && 4 * bad < 3 * jobs)
        text_printf(&writer->text, " in %d of %d jobs", bad, jobs);
    else if (evidence->share < 1)
        text_printf(&writer->text, " in about %s of the samples",
                    evidence->share > 0.4 ? "half" : "a quarter");
}

/* " (pairs: 1.95 us, was 1.5 us)" */
static void add_figures(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const struct evidence *evidence = writer->evidence;
    const char *held_against = incident->last_good_us          ? "was"
                               : incident->scope == SCOPE_NODE ? "its peers"
                                                               : "expected";
    text_printf(&writer->text, " (%s%s%s: %s, %s %s)", setting(writer),
                evidence->group ? ", group " : "", evidence->group ? evidence->group : "",
                amount(writer, evidence->after), held_against, amount(writer, evidence->before));
}

static void add_slowness(struct writer *writer)
{
    struct path_words paths = path_words_of(writer);
    text_printf(&writer->text, " %s %s %s%s", writer->is_plural ? "have" : "has",
                difference(writer, "lower"), quantity(writer), paths.bad);
    add_share(writer);
    add_since(writer);
    add_figures(writer);
    text_printf(&writer->text, ".%s", paths.normal);
}

/* What MPI measures of a link or a lost switch, once that has been named. */
static void add_pairs(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const struct evidence *evidence = writer->evidence;
    struct path_words paths = path_words_of(writer);
    const char *which = evidence->part.is_routed        ? " routed over it"
                        : incident->scope == SCOPE_LINK ? " that may cross it"
                                                        : "";
    if (incident->kind == KIND_FAILING || incident->kind == KIND_SETUP) {
        text_printf(&writer->text, " Of the last %d launches of %s%s, %d failed.",
                    evidence->launches[0].total, setting(writer), which,
                    evidence->launches[0].failed);
        return;
    }
    text_printf(&writer->text, " Pairs%s get %s %s%s", which, difference(writer, "less"),
                quantity(writer), paths.bad);
    add_share(writer);
    if (incident->worsened_us && evidence->defect)
        add_since(writer);
    add_figures(writer);
    text_printf(&writer->text, "%s.%s",
                evidence->part.is_routed ? "; other pairs of the same nodes are normal" : "",
                paths.normal);
}

static void add_other_stacks(struct writer *writer)
{
    const struct evidence *evidence = writer->evidence;
    for (size_t i = 1; i < evidence->launches_count; i++) {
        const struct evidence_launches *other = &evidence->launches[i];
        text_printf(&writer->text, " %s %s: %d of %d launches slow, %d failed.",
                    stack_phrase(other->stack, writer->arena),
                    evidence->stack_is_alone && 10 * (other->slow + other->failed) <= other->total
                        ? "is fine"
                        : "beside it",
                    other->slow, other->total, other->failed);
    }
}

/* Where the stack is not the subject, it must be named for the others to be set beside it. */
static const char *launched_with(const struct writer *writer)
{
    const char *stack = writer->incident->measure.stack;
    if (writer->incident->scope == SCOPE_STACK || is_empty(stack) || same(stack, DEFAULT_NAME))
        return setting(writer);
    return arena_printf(writer->arena, "%s with stack %s", setting(writer), stack);
}

static void add_launches(struct writer *writer)
{
    const struct evidence *evidence = writer->evidence;
    const struct evidence_launches *own = &evidence->launches[0];
    if (writer->incident->kind == KIND_SETUP)
        text_printf(&writer->text, " cannot run %s", setting(writer));
    else
        text_printf(&writer->text, " %s %s launches of %s", writer->is_plural ? "have" : "has",
                    writer->incident->kind == KIND_FAILING ? "failing" : "erratic",
                    launched_with(writer));
    add_since(writer);
    text_printf(&writer->text, ": %d of the last %d failed", own->failed, own->total);
    if (own->slow > 0)
        text_printf(&writer->text, ", and %d %s slow, by up to %sx", own->slow,
                    own->slow == 1 ? "was" : "were", number_label(evidence->worst_launch).text);
    text_add(&writer->text, ".");
    if (writer->incident->kind == KIND_SETUP)
        text_add(&writer->text, " This is a set-up fault, and no node is to blame.");
    else
        add_other_stacks(writer);
}

static void add_contrast(struct writer *writer)
{
    const struct evidence_contrast *found = &writer->evidence->contrast;
    const struct contrast *contrast = found->rule;
    int nodes = writer->incident->measure.node_count;
    if (found->set_up_fault) {
        text_printf(&writer->text,
                    ": %s (%s) cannot be held against %s, because %s. This is a set-up fault, and "
                    "no node is to blame.",
                    quantity(writer), setting(writer), found->against, found->set_up_fault);
        return;
    }
    text_printf(
        &writer->text, ": %s (%s%s) is %s, against %s for %s", quantity(writer), setting(writer),
        contrast && contrast->yardstick == AGAINST_ONE_NODE
            ? arena_printf(writer->arena, ", %d nodes", nodes)
            : "",
        amount(writer, writer->evidence->after), amount(writer, found->yardstick), found->against);
    if (writer->incident->last_good_us)
        add_since(writer);
    if (!contrast) {
        text_add(&writer->text, ".");
        return;
    }
    if (found->wrong_path && contrast->path)
        text_printf(&writer->text, "; its path is %s, not %s.", found->wrong_path, contrast->path);
    else if (contrast->at_least > 1)
        text_printf(&writer->text, "; it should be at least %g times as fast.", contrast->at_least);
    else
        text_printf(&writer->text, "; that is %s%% of the speed, and %g%% is expected.",
                    number_label(100 * found->ratio).text, 100 * contrast->at_least);
    if (found->yardstick < contrast->toy_below_us)
        text_printf(&writer->text,
                    " The problem is too small to say anything about scaling: it takes under %s on "
                    "one node.",
                    duration_label((int64_t)contrast->toy_below_us).text);
    else if (!is_empty(contrast->means))
        text_printf(&writer->text, " %s", contrast->means);
}

static void add_floor(struct writer *writer)
{
    const struct evidence *evidence = writer->evidence;
    text_printf(&writer->text, " %s %s", writer->is_plural ? "miss" : "misses",
                evidence->contrast.against);
    add_since(writer);
    text_printf(&writer->text, ": %s (%s%s%s) is %s, and `expect` says %s.", quantity(writer),
                setting(writer), evidence->from_path ? ", " : "",
                evidence->from_path ? path_phrase(evidence->from_path) : "",
                amount(writer, evidence->after), amount(writer, evidence->contrast.yardstick));
}

static void add_hardware(struct writer *writer)
{
    const struct evidence *evidence = writer->evidence;
    const struct evidence_hardware *found = evidence->hardware;
    /* A defect has had a sentence of its own. */
    while (evidence->defect && same(found->fact, evidence->defect->name) &&
           found + 1 < evidence->hardware + evidence->hardware_count)
        found++;
    if (same(found->expected, HEALTH_IS_OK))
        text_printf(&writer->text, "%s is degraded (%s)", found->fact, found->value);
    else if (same(found->expected, NO_ERRORS))
        text_printf(&writer->text, "%s is %s", found->fact, found->value);
    else
        text_printf(&writer->text, "%s is %s, not %s,", found->fact, found->value, found->expected);
}

static void add_symptom(struct writer *writer)
{
    const struct evidence *evidence = writer->evidence;
    enum incident_kind kind = writer->incident->kind;
    add_culprit(writer);
    if (evidence->launches_count > 0 &&
        (evidence->is_wide || kind == KIND_SETUP || evidence->share < 1) &&
        (evidence->is_wide || kind != KIND_ERRATIC)) {
        add_launches(writer);
    } else if (evidence->contrast.is_floor) {
        add_floor(writer);
    } else if (evidence->contrast.name) {
        add_contrast(writer);
    } else if (kind == KIND_HARDWARE) {
        text_add(&writer->text, ": ");
        add_hardware(writer);
        add_since(writer);
        text_add(&writer->text, ".");
    } else if (kind == KIND_FAILING) {
        text_printf(&writer->text, " %s the check %s", writer->is_plural ? "fail" : "fails",
                    launched_with(writer));
        add_since(writer);
        text_add(&writer->text, ".");
    } else {
        add_slowness(writer);
    }
}

/* Of a switch that is lost, or whose links went wrong together. */
static void add_served(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const struct evidence *evidence = writer->evidence;
    size_t links = 0;
    for (size_t i = 0; i < evidence->hardware_count; i++)
        links += same(evidence->hardware[i].node, incident->culprit) &&
                 !same(evidence->hardware[i].fact, incident->culprit);
    if (links > 1)
        text_printf(&writer->text, " In all, %zu links of the switch %s are at fault.", links,
                    incident->culprit);
    if (incident->nodes.count > 0)
        text_printf(&writer->text, " %s %s.", links > 1 ? "They serve" : "It serves",
                    hostlist_fold(&incident->nodes, LONGEST_HOSTLIST, writer->arena));
}

/* What the fabric's own tools show comes first, since it is surest. */
static void add_finding(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const struct evidence *evidence = writer->evidence;
    const struct defect *defect = evidence->defect;
    bool is_measured = incident->kind != KIND_HARDWARE;
    if (incident->scope == SCOPE_LINK || (defect && incident->scope == SCOPE_SWITCH)) {
        if (defect) {
            text_add(&writer->text, defect_sentence(defect, time_utc, writer->arena));
        } else {
            text_printf(&writer->text, "The link %s has been %s", incident->culprit,
                        incident->kind == KIND_FAILING ? "failing" : "slow");
            add_since(writer);
            text_add(&writer->text, ".");
        }
        if (incident->scope == SCOPE_SWITCH)
            add_served(writer);
        if (is_measured)
            add_pairs(writer);
    } else if (defect && !is_measured && incident->scope == SCOPE_NODE) {
        text_add(&writer->text, defect_sentence(defect, time_utc, writer->arena));
    } else {
        if (defect)
            text_printf(&writer->text, "%s ", defect_sentence(defect, time_utc, writer->arena));
        add_symptom(writer);
    }
    if (evidence->failure)
        text_printf(&writer->text, " The last failure: %s.", evidence->failure);
    if (!is_empty(evidence->twins) && !evidence->defect)
        text_printf(&writer->text, " The samples cannot tell it from %s.", evidence->twins);
    if (evidence->lacks_topology)
        text_add(&writer->text,
                 " This looks like a switch, but no topology is known to name it by.");
}

/* "All 48, and none of the other 208," */
static void add_recipients(struct writer *writer, const struct cause *cause)
{
    size_t affected = writer->incident->nodes.count;
    if (affected == 1)
        text_add(&writer->text, " on it");
    else if ((size_t)cause->affected_with == affected)
        text_printf(&writer->text, " on all %zu", affected);
    else
        text_printf(&writer->text, " on %d of them", cause->affected_with);
    if (cause->others_with)
        text_printf(&writer->text, ", and on %d of the other %d", cause->others_with,
                    cause->others);
    else
        text_printf(&writer->text, ", and on none of the other %d", cause->others);
}

static void add_cause(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const struct cause *cause = &incident->causes[0];
    if (writer->evidence->recent_causes == 0) {
        if ((incident->last_good_us || incident->worsened_us) && incident->kind != KIND_SETUP &&
            !writer->evidence->defect)
            text_add(&writer->text, " No recorded change explains it.");
        return;
    }
    const struct evidence_change *change = &writer->evidence->changes[0];
    if (change->in_fabric) {
        if (!change->is_symptom)
            text_printf(&writer->text, " Just before, %s.",
                        fabric_change_clause(change->in_fabric, writer->arena));
        return;
    }
    if (change->marked_switch) {
        text_printf(&writer->text, " Just before, \"%s\" was marked on the switch %s.", cause->text,
                    change->marked_switch);
        return;
    }
    if (cause->mark)
        text_printf(&writer->text, " Just before, \"%s\" was marked", cause->text);
    else if (same(cause->from, HEALTH_IS_OK))
        text_printf(&writer->text, " Just before, %s went bad (%s)", cause->fact, cause->to);
    else if (cause->from)
        text_printf(&writer->text, " Just before, %s went from %s to %s", cause->fact, cause->from,
                    cause->to);
    else if (starts_with(cause->fact, "path.") && !cause->others)
        text_printf(&writer->text, " Its messages go by %s %s", cause->to,
                    same(cause->fact, "path.within_node") ? "within a node" : "between nodes");
    else
        text_printf(&writer->text, " Its %s is %s%s", cause->fact, cause->to,
                    cause->others ? ", unlike its peers'" : "");
    if (cause->others > 0 && cause->time_us && incident->nodes.count > 0)
        add_recipients(writer, cause);
    text_add(&writer->text, ".");
}

static void add_suspicion(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const char *culprit = incident->scope == SCOPE_GROUP && incident->nodes.count > 0
                              ? hostlist_fold(&incident->nodes, LONGEST_HOSTLIST, writer->arena)
                              : incident->culprit;
    text_printf(&writer->text, "%s%s %s in %s",
                incident->scope == SCOPE_LINK     ? "The link "
                : incident->scope == SCOPE_SWITCH ? "Switch "
                                                  : "",
                culprit, incident->kind == KIND_FAILING ? "failed" : "looked slow",
                measure_title(&incident->measure, writer->arena));
    if (isfinite(incident->change))
        text_printf(&writer->text, ": %s%s", incident->scope == SCOPE_GROUP ? "at worst " : "",
                    difference(writer, "lower"));
    text_add(&writer->text, ". The next measurement will tell.");
}

static void add_incident(struct writer *writer)
{
    const struct incident *incident = writer->incident;
    const struct evidence *evidence = writer->evidence;
    add_finding(writer);
    if (incident->kind != KIND_HARDWARE || evidence->defect)
        add_cause(writer);
    if (incident->kind != KIND_HARDWARE && evidence->hardware_count > 0 && !evidence->defect &&
        incident->cause_count == 0) {
        text_printf(&writer->text, " On %s, ", evidence->hardware[0].node);
        add_hardware(writer);
        text_add(&writer->text, " as well.");
    }
    if (incident->worsened_us > incident->began_us + HOUR_US) {
        text_printf(&writer->text, " Before that, it had a lesser fault since %s.",
                    time_utc(incident->began_us).text);
    } else if (incident->kind == KIND_SLOW && evidence->reruns > 0) {
        text_printf(&writer->text, " Confirmed by %d later run%s.", evidence->reruns,
                    plural((size_t)evidence->reruns));
    }
}

void incident_word(struct incident *incident, const struct evidence *evidence, struct arena *arena)
{
    struct writer writer = { .incident = incident, .evidence = evidence, .arena = arena };
    (incident->state == INCIDENT_SUSPECT ? add_suspicion : add_incident)(&writer);
    incident->summary = text_finish(&writer.text, arena);
    if (incident->state != INCIDENT_SUSPECT)
        incident->next = incident_advice(incident, evidence, arena);
}
