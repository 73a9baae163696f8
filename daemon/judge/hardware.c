/* Is a node's port or PCIe link below what its ends support, below its peers' or below its own
 * best? Are its errors rising? Such facts are few, so all are gone through whenever one is new. */
#include "base/memory.h"
#include "judge/tell.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A counter is rising once it has done so this many times, with no longer lull between them. A
 * healthy link has a stray bit error now and then, but it never goes down. */
enum { RISES = 3, LEAST_ERRORS = 30 };
static const int64_t LULL_US = 3 * DAY_US, SAME_RISE_US = 2 * MINUTE_US;

/* One fact or counter of one node. */
struct part {
    const struct node *node;
    const struct fact *fact, *best;
    struct finding *finding; /* while it is at fault */
    int64_t first_us, last_us, rises, errors;
};

struct speed_count {
    const struct fact *fact;
    size_t count;
};

/* The same fact on like nodes. */
struct peers {
    struct part **parts;
    size_t count;
    struct speed_count *speeds;
    size_t speed_count;
    const struct fact *usual;
};

struct inspection {
    struct judge *judge;
    struct arena *arena;
    struct map *parts, *peers;
    struct findings found;
};

static bool is_speed(const char *name)
{
    return ends_with(name, ".rate") || ends_with(name, ".speed") ||
           ends_with(name, ".pcie_width") || ends_with(name, ".pcie_speed");
}

/* Of a fabric's port, as mlx5_0.p1.state or cxi0.link. An Ethernet port may not be the fabric. */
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

static void close_finding(struct part *part, int64_t time_us)
{
    if (part->finding)
        part->finding->ended_us = part->finding->closed_us = part->finding->judged_us = time_us;
    part->finding = NULL;
}

static struct finding *find_fault(struct inspection *inspection, struct part *part,
                                  const char *name, int64_t since_us, int64_t time_us)
{
    struct arena *arena = inspection->judge->arena;
    if (!part->finding) {
        struct finding *finding = part->finding = finding_create(arena);
        finding->kind = KIND_HARDWARE;
        finding->severity = SEVERITY_WARNING;
        finding->culprit.kind = CULPRIT_NODE;
        culprit_add_member(&finding->culprit, arena, (struct member){ .node = part->node->id });
        finding->subject = arena_strdup(arena, name);
        finding->began_us = since_us;
        finding->confirmed_us = time_us;
        findings_add(&inspection->found, inspection->arena, finding);
    }
    part->finding->judged_us = time_us;
    return part->finding;
}

static struct finding *find_fault_with_fact(struct inspection *inspection, struct part *part,
                                            const char *expected, int64_t time_us)
{
    const struct fact *fact = part->fact;
    bool is_new = !part->finding;
    struct finding *finding = find_fault(inspection, part, fact->name, fact->time_us, time_us);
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
static void compare_speed(struct inspection *inspection, struct part *part,
                          const struct fact *usual, int64_t time_us)
{
    const struct fact *expected = amount(usual) > amount(part->best) ? usual : part->best;
    double size = log(amount(expected) / amount(part->fact));
    double former_size = 0;
    if (part->finding && amount(part->fact) < strtod(part->finding->found, NULL))
        former_size = part->finding->size;
    if (size <= 0 || former_size > 0)
        close_finding(part, time_us);
    if (size <= 0 || (part->finding && part->finding->size == size))
        return;
    struct finding *finding = find_fault_with_fact(inspection, part, expected->value, time_us);
    finding->size = finding->first_size = size;
    finding->former_size = fmax(finding->former_size, former_size);
}

static void set_speed(struct inspection *inspection, struct part *part, const struct fact *fact)
{
    struct peers *peers = slot(inspection->peers, part->node->group, fact->name);
    if (part->fact)
        --*count_of(inspection, peers, part->fact);
    else
        *arena_push(inspection->arena, peers->parts, peers->count) = part;
    ++*count_of(inspection, peers, fact);
    part->fact = fact;
    if (amount(fact) > amount(part->best))
        part->best = fact;
}

/* Where what is usual has changed, all are compared. */
static void compare_speeds(struct inspection *inspection, struct part *part, int64_t time_us)
{
    struct peers *peers = slot(inspection->peers, part->node->group, part->fact->name);
    const struct fact *usual = usual_speed(peers);
    for (size_t i = 0; i < peers->count && amount(usual) != amount(peers->usual); i++)
        compare_speed(inspection, peers->parts[i], usual, time_us);
    peers->usual = usual;
    compare_speed(inspection, part, usual, time_us);
}

/* ---- States and counters */

static bool is_up(const char *state)
{
    return state && (ends_with(state, "ACTIVE") || same(state, "1"));
}

/* A spare port has always been down. */
static void inspect_state(struct inspection *inspection, struct part *part, const struct fact *fact)
{
    part->fact = fact;
    if (is_port_state(fact->name) ? is_up(fact->value) : same(fact->value, "ok"))
        close_finding(part, fact->time_us);
    else if (!is_port_state(fact->name) || is_up(fact->previous))
        find_fault_with_fact(inspection, part, is_port_state(fact->name) ? fact->previous : "ok",
                             fact->time_us);
}

static struct part *part_of(struct inspection *inspection, const char *node_name, const char *name)
{
    const struct node *node = cluster_node_named(inspection->judge->setting->cluster, node_name);
    struct part *part = node ? slot(inspection->parts, node_name, name) : NULL;
    if (part)
        part->node = node;
    return part;
}

/* The facts of one time are all taken before any is compared. */
static void inspect_facts(struct inspection *inspection, const struct facts *facts)
{
    struct part **set = arena_new(inspection->arena, struct part *, facts->count);
    size_t count = 0;
    for (const struct fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        struct part *part = part_of(inspection, fact->node, fact->name);
        if (part && !is_speed(fact->name))
            inspect_state(inspection, part, fact);
        else if (part && amount(fact) > 0)
            set_speed(inspection, set[count++] = part, fact);
        if (fact + 1 < facts->items + facts->count && fact[1].time_us == fact->time_us)
            continue;
        for (size_t i = 0; i < count; i++)
            compare_speeds(inspection, set[i], fact->time_us);
        count = 0;
    }
}

/* A counter has stopped rising after a lull, or once `verify` has seen it stand still. */
static void end_lull(const struct judge_setting *setting, struct part *part, int64_t now_us)
{
    int64_t end_us = part->last_us + LULL_US;
    for (size_t i = 0; i < setting->clearance_count && part->rises && part->finding; i++) {
        const struct clearance *clearance = &setting->clearances[i];
        if (clearance->node == part->node->id && clearance->time_us > part->last_us &&
            part->finding->severity > SEVERITY_INFO)
            end_us = MIN(end_us, clearance->time_us - 1);
    }
    if (part->rises == 0 || now_us <= end_us)
        return;
    close_finding(part, end_us);
    part->rises = part->errors = 0;
}

static void inspect_counter(struct inspection *inspection, const struct counter *counter)
{
    struct part *part = part_of(inspection, counter->node, counter->name);
    if (!part)
        return;
    end_lull(inspection->judge->setting, part, counter->time_us);
    if (part->rises == 0)
        part->first_us = counter->time_us;
    part->rises += part->rises == 0 || counter->time_us - part->last_us >= SAME_RISE_US;
    part->errors += counter->delta;
    part->last_us = counter->time_us;
    const char *name = counter->name;
    bool is_rising = part->errors >= (counter_counts_drops(name) ? RISES : LEAST_ERRORS);
    if (part->rises < RISES || !(is_rising || counter->saturated))
        return;
    struct finding *finding = find_fault(inspection, part, name, part->first_us, counter->time_us);
    finding->found = is_rising ? arena_printf(inspection->judge->arena,
                                              "up by %" PRId64 " in %" PRId64 " readings",
                                              part->errors, part->rises)
                               : "stuck at its maximum";
    finding->expected = "no errors";
    finding->severity = is_rising ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->bad_jobs = part->rises;
    finding->live = true;
}

/* ---- What the fabric's own tools show */

static void add_defect(struct inspection *inspection, const struct defect *defect)
{
    struct finding *finding = finding_create(inspection->judge->arena);
    finding->kind = KIND_HARDWARE;
    finding->severity = defect->severity;
    finding->subject = defect->name;
    finding->found = defect->value;
    finding->expected = defect->former;
    finding->last_good_us = defect->last_good_us;
    finding->began_us = finding->confirmed_us = defect->since_us;
    finding->ended_us = finding->closed_us = defect->until_us;
    finding->judged_us = MAX(defect->since_us, defect->until_us);
    finding->live = !defect->imported;
    finding->culprit = defect_culprit(inspection->judge, defect);
    findings_add(&inspection->found, inspection->arena, finding);
}

static bool is_in_question(const struct finding *finding, const void *context)
{
    const struct judge *judge = context;
    int64_t since_us = MAX(judge->setting->recall_us,
                           judge->pass.start == START_FROM_MEMORY ? 0 : judge->pass.since_us);
    return finding->kind == KIND_HARDWARE &&
           (!finding->closed_us || finding->closed_us >= since_us);
}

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

void find_hardware(struct judge *judge)
{
    const struct judge_setting *setting = judge->setting;
    if (!has_news(judge))
        return;
    struct inspection inspection = { judge,
                                     arena_create(),
                                     map_create(sizeof(struct part)),
                                     map_create(sizeof(struct peers)),
                                     { 0 } };
    struct facts facts = { 0 };
    struct counters counters = { 0 };
    int64_t counted_us = setting->recall_us;
    for (size_t i = 0; i < judge->findings.count; i++)
        if (judge->findings.items[i]->bad_jobs && is_in_question(judge->findings.items[i], judge))
            counted_us = MIN(counted_us, judge->findings.items[i]->began_us);
    setting->archive.hardware(setting->archive.context, MAX(counted_us - WINDOW_US, 0),
                              inspection.arena, &facts, &counters);
    inspect_facts(&inspection, &facts);
    for (size_t i = 0; i < counters.count; i++)
        inspect_counter(&inspection, &counters.items[i]);
    for (size_t i = 0; i < map_count(inspection.parts); i++) {
        struct part *part = map_value_at(inspection.parts, i);
        end_lull(setting, part, judge->pass.now_us);
        if (part->finding && part->node->retired)
            close_finding(part, part->finding->judged_us + 1);
    }
    for (size_t i = 0; i < setting->defects.count; i++)
        add_defect(&inspection, &setting->defects.items[i]);

    /* One that was open and has ended is handed back, however long ago that was. */
    struct findings taken = judge_take_findings(judge, is_in_question, judge), found = { 0 };
    for (size_t i = 0; i < inspection.found.count; i++) {
        struct finding *finding = inspection.found.items[i];
        bool was_taken = false;
        for (size_t j = 0; j < taken.count && !was_taken && finding->closed_us; j++)
            was_taken = taken.items[j]->began_us == finding->began_us &&
                        culprits_match(&taken.items[j]->culprit, &finding->culprit);
        if (was_taken || is_in_question(finding, judge))
            findings_add(&found, inspection.arena, finding);
    }
    judge_replace_findings(judge, taken, found);
    map_destroy(inspection.parts);
    map_destroy(inspection.peers);
    arena_destroy(inspection.arena);
}
