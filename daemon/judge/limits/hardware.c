/* Is a node's port or PCIe link below what its ends support, below its peers' or below its own
 * best? Are its errors rising? Such facts are few, so all are gone through whenever one is new. */
#include "base/memory.h"
#include "judge/tell/tell.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RISES = 3,         /* a counter that has risen in so many readings keeps rising */
    LEAST_ERRORS = 30, /* a healthy link has a few stray errors, though it never goes down */
};
/* A node is visited every day or two, so a counter that was still for this long has stopped. */
static const int64_t LULL_US = 3 * DAY_US;
/* The runs of one job read the same trouble, and count as one reading. */
static const int64_t SAME_RISE_US = 2 * MINUTE_US;

/* One fact or counter of one node. */
struct gauge {
    const struct node *node;
    const struct fact *fact, *best;
    struct finding *finding;                  /* while it is at fault */
    int64_t first_us, last_us, rises, errors; /* of a counter, since its last lull */
};

struct speed_count {
    const struct fact *fact;
    size_t count;
};

/* The same fact on like nodes. */
struct peers {
    struct gauge **gauges;
    size_t count;
    struct speed_count *speeds;
    size_t speed_count;
    const struct fact *usual;
};

struct inspection {
    struct judge *judge;
    struct arena *arena;
    struct map *gauges, *peers;
    struct findings found;
};

static bool is_speed(const char *name)
{
    return ends_with(name, ".rate") || ends_with(name, ".speed") ||
           ends_with(name, ".pcie_width") || ends_with(name, ".pcie_speed");
}

/* As mlx5_0.p1.state or cxi0.link. Not an Ethernet port's, which may be outside the fabric. */
static bool is_port_state(const char *name)
{
    return (ends_with(name, ".state") && strstr(name, ".p")) || ends_with(name, ".link");
}

bool is_hardware_fact(const char *name)
{
    return is_speed(name) || is_port_state(name) || ends_with(name, ".pcie_path");
}

static double amount(const struct fact *fact)
{
    return fact ? strtod(fact->value, NULL) : 0;
}

static void *slot(struct map *map, const char *owner, const char *name)
{
    struct text key = { 0 };
    text_printf(&key, "%s\n%s", owner, name);
    void *value = map_slot_name(map, key.data);
    text_free(&key);
    return value;
}

static void close_finding(struct gauge *gauge, int64_t time_us)
{
    if (gauge->finding)
        gauge->finding->ended_us = gauge->finding->closed_us = gauge->finding->judged_us = time_us;
    gauge->finding = NULL;
}

/* Opens a finding unless the gauge has one. */
static struct finding *find_fault(struct inspection *inspection, struct gauge *gauge,
                                  const char *name, int64_t since_us, int64_t time_us)
{
    struct arena *arena = inspection->judge->arena;
    if (!gauge->finding) {
        struct finding *finding = gauge->finding = finding_create(arena);
        finding->kind = KIND_HARDWARE;
        finding->severity = SEVERITY_WARNING;
        finding->culprit.kind = CULPRIT_NODE;
        culprit_add_member(&finding->culprit, arena, (struct member){ .node = gauge->node->id });
        finding->subject = arena_strdup(arena, name);
        finding->began_us = since_us;
        finding->confirmed_us = time_us;
        findings_add(&inspection->found, inspection->arena, finding);
    }
    gauge->finding->judged_us = time_us;
    return gauge->finding;
}

static struct finding *find_fault_with_fact(struct inspection *inspection, struct gauge *gauge,
                                            const char *expected, int64_t time_us)
{
    const struct fact *fact = gauge->fact;
    bool is_new = !gauge->finding;
    struct finding *finding = find_fault(inspection, gauge, fact->name, fact->time_us, time_us);
    if (is_new && fact->previous)
        finding->last_good_us = fact->time_us - 1;
    finding->found = arena_strdup(inspection->judge->arena, fact->value);
    finding->expected = arena_strdup(inspection->judge->arena, expected);
    finding->live = !fact->imported;
    return finding;
}

/* ---- Speeds */

static size_t *count_of(struct inspection *inspection, struct peers *peers, const struct fact *fact)
{
    for (size_t i = 0; i < peers->speed_count; i++)
        if (amount(peers->speeds[i].fact) == amount(fact))
            return &peers->speeds[i].count;
    struct speed_count *speed = arena_push(inspection->arena, peers->speeds, peers->speed_count);
    speed->fact = fact;
    return &speed->count;
}

/* The best that most have or exceed. One node does not say what is usual. */
static const struct fact *usual_speed(const struct peers *peers)
{
    const struct fact *usual = NULL;
    for (size_t i = 0; i < peers->speed_count; i++) {
        double speed = amount(peers->speeds[i].fact);
        size_t as_good = 0;
        for (size_t j = 0; j < peers->speed_count; j++)
            as_good += amount(peers->speeds[j].fact) >= speed ? peers->speeds[j].count : 0;
        if (peers->speeds[i].count > 0 && as_good >= 2 && 2 * as_good > peers->count &&
            speed > amount(usual))
            usual = peers->speeds[i].fact;
    }
    return usual;
}

/* A link that falls further is news, even if its first fall was accepted. */
static void compare_speed(struct inspection *inspection, struct gauge *gauge,
                          const struct fact *usual, int64_t time_us)
{
    const struct fact *expected = amount(usual) > amount(gauge->best) ? usual : gauge->best;
    double size = log(amount(expected) / amount(gauge->fact));
    double former_size = 0;
    if (gauge->finding && amount(gauge->fact) < strtod(gauge->finding->found, NULL))
        former_size = gauge->finding->size;
    if (size <= 0 || former_size > 0)
        close_finding(gauge, time_us);
    if (size <= 0 || (gauge->finding && gauge->finding->size == size))
        return;
    struct finding *finding = find_fault_with_fact(inspection, gauge, expected->value, time_us);
    finding->size = finding->first_size = size;
    finding->former_size = fmax(finding->former_size, former_size);
}

static void set_speed(struct inspection *inspection, struct gauge *gauge, const struct fact *fact)
{
    struct peers *peers = slot(inspection->peers, gauge->node->group, fact->name);
    if (gauge->fact)
        --*count_of(inspection, peers, gauge->fact);
    else
        *arena_push(inspection->arena, peers->gauges, peers->count) = gauge;
    ++*count_of(inspection, peers, fact);
    gauge->fact = fact;
    if (amount(fact) > amount(gauge->best))
        gauge->best = fact;
}

/* Compares the gauge, and all of its peers too if what is usual has changed. */
static void compare_speeds(struct inspection *inspection, struct gauge *gauge, int64_t time_us)
{
    struct peers *peers = slot(inspection->peers, gauge->node->group, gauge->fact->name);
    const struct fact *usual = usual_speed(peers);
    for (size_t i = 0; i < peers->count && amount(usual) != amount(peers->usual); i++)
        compare_speed(inspection, peers->gauges[i], usual, time_us);
    peers->usual = usual;
    compare_speed(inspection, gauge, usual, time_us);
}

/* ---- States and counters */

static bool is_up(const char *state)
{
    return state && (ends_with(state, "ACTIVE") || same(state, "1"));
}

/* A port that was never up is a spare. */
static void inspect_state(struct inspection *inspection, struct gauge *gauge,
                          const struct fact *fact)
{
    bool is_port = is_port_state(fact->name);
    gauge->fact = fact;
    if (is_port ? is_up(fact->value) : same(fact->value, HEALTH_IS_OK))
        close_finding(gauge, fact->time_us);
    else if (!is_port || is_up(fact->previous))
        find_fault_with_fact(inspection, gauge, is_port ? fact->previous : HEALTH_IS_OK,
                             fact->time_us);
}

static struct gauge *gauge_of(struct inspection *inspection, const char *node_name,
                              const char *name)
{
    const struct node *node = cluster_node_named(inspection->judge->setting->cluster, node_name);
    struct gauge *gauge = node ? slot(inspection->gauges, node_name, name) : NULL;
    if (gauge)
        gauge->node = node;
    return gauge;
}

/* The facts of one time are all taken before any is compared. */
static void inspect_facts(struct inspection *inspection, const struct facts *facts)
{
    struct gauge **set = arena_new(inspection->arena, struct gauge *, facts->count);
    size_t count = 0;
    for (const struct fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        struct gauge *gauge = gauge_of(inspection, fact->node, fact->name);
        if (gauge && !is_speed(fact->name))
            inspect_state(inspection, gauge, fact);
        else if (gauge && amount(fact) > 0)
            set_speed(inspection, set[count++] = gauge, fact);
        if (fact + 1 < facts->items + facts->count && fact[1].time_us == fact->time_us)
            continue;
        for (size_t i = 0; i < count; i++)
            compare_speeds(inspection, set[i], fact->time_us);
        count = 0;
    }
}

/* A counter has stopped rising after a lull, or once `verify` has seen it stand still. */
static void end_lull(const struct judge_setting *setting, struct gauge *gauge, int64_t now_us)
{
    int64_t end_us = gauge->last_us + LULL_US;
    for (size_t i = 0; i < setting->clearance_count && gauge->rises && gauge->finding; i++) {
        const struct clearance *clearance = &setting->clearances[i];
        if (clearance->node == gauge->node->id && clearance->time_us > gauge->last_us &&
            gauge->finding->severity > SEVERITY_INFO)
            end_us = MIN(end_us, clearance->time_us - 1);
    }
    if (gauge->rises == 0 || now_us <= end_us)
        return;
    close_finding(gauge, end_us);
    gauge->rises = gauge->errors = 0;
}

static void inspect_counter(struct inspection *inspection, const struct counter *counter)
{
    struct gauge *gauge = gauge_of(inspection, counter->node, counter->name);
    if (!gauge)
        return;
    end_lull(inspection->judge->setting, gauge, counter->time_us);
    if (gauge->rises == 0)
        gauge->first_us = counter->time_us;
    gauge->rises += gauge->rises == 0 || counter->time_us - gauge->last_us >= SAME_RISE_US;
    gauge->errors += counter->delta;
    gauge->last_us = counter->time_us;
    const char *name = counter->name;
    bool is_rising = gauge->errors >= (counter_counts_drops(name) ? RISES : LEAST_ERRORS);
    if (gauge->rises < RISES || !(is_rising || counter->saturated))
        return;
    struct finding *finding =
        find_fault(inspection, gauge, name, gauge->first_us, counter->time_us);
    finding->found = is_rising ? arena_printf(inspection->judge->arena,
                                              "up by %" PRId64 " in %" PRId64 " readings",
                                              gauge->errors, gauge->rises)
                               : "stuck at its maximum";
    finding->expected = NO_ERRORS;
    finding->severity = is_rising ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->bad_jobs = gauge->rises;
    finding->live = true;
}

/* ---- All of them */

/* Open findings, and those that ended within the time that this pass may revise. */
static bool is_in_question(const struct finding *finding, const void *context)
{
    const struct judge *judge = context;
    int64_t since_us = MAX(judge->setting->recall_us,
                           judge->pass.start == START_FROM_MEMORY ? 0 : judge->pass.since_us);
    return finding->kind == KIND_HARDWARE &&
           (!finding->closed_us || finding->closed_us >= since_us);
}

/* Only the finding of a counter has bad jobs, and it may end by the mere passing of time. */
static bool has_news(const struct judge *judge)
{
    for (size_t i = 0; i < judge->findings.count; i++) {
        const struct finding *finding = judge->findings.items[i];
        if (finding->kind == KIND_HARDWARE && !finding->closed_us &&
            (judge->pass.new_notes ||
             (finding->bad_jobs && judge->pass.now_us - finding->judged_us > LULL_US)))
            return true;
    }
    return judge->pass.new_hardware || judge->pass.start != START_FROM_MEMORY;
}

static void inspect_nodes(struct inspection *inspection)
{
    const struct judge *judge = inspection->judge;
    const struct judge_setting *setting = judge->setting;
    struct facts facts = { 0 };
    struct counters counters = { 0 };
    int64_t counted_us = setting->recall_us;
    for (size_t i = 0; i < judge->findings.count; i++)
        if (judge->findings.items[i]->bad_jobs && is_in_question(judge->findings.items[i], judge))
            counted_us = MIN(counted_us, judge->findings.items[i]->began_us);
    setting->archive.hardware(setting->archive.context, MAX(counted_us - WINDOW_US, 0),
                              inspection->arena, &facts, &counters);
    inspect_facts(inspection, &facts);
    for (size_t i = 0; i < counters.count; i++)
        inspect_counter(inspection, &counters.items[i]);
    for (size_t i = 0; i < map_count(inspection->gauges); i++) {
        struct gauge *gauge = map_value_at(inspection->gauges, i);
        end_lull(setting, gauge, judge->pass.now_us);
        if (gauge->finding && gauge->node->retired)
            close_finding(gauge, gauge->finding->judged_us + 1);
    }
}

static bool is_among(const struct finding *finding, struct findings findings)
{
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i]->began_us == finding->began_us &&
            culprits_match(&findings.items[i]->culprit, &finding->culprit))
            return true;
    return false;
}

void find_hardware(struct judge *judge)
{
    if (!has_news(judge))
        return;
    struct inspection inspection = { .judge = judge,
                                     .arena = arena_create(),
                                     .gauges = map_create(sizeof(struct gauge)),
                                     .peers = map_create(sizeof(struct peers)) };
    inspect_nodes(&inspection);
    const struct defects *defects = &judge->setting->defects;
    for (size_t i = 0; i < defects->count; i++)
        findings_add(&inspection.found, inspection.arena,
                     defect_finding(judge, &defects->items[i]));

    /* One that was stored as open is kept with its end, however long ago that was. */
    struct findings taken = judge_take_findings(judge, is_in_question, judge), found = { 0 };
    for (size_t i = 0; i < inspection.found.count; i++) {
        struct finding *finding = inspection.found.items[i];
        if (is_in_question(finding, judge) || is_among(finding, taken))
            findings_add(&found, inspection.arena, finding);
    }
    judge_replace_findings(judge, taken, found);
    map_destroy(inspection.gauges);
    map_destroy(inspection.peers);
    arena_destroy(inspection.arena);
}
