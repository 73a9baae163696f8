/* Which findings are one fault: those of one culprit, and those that began together and alike. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/sets.h"
#include "judge/tell/tell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So many nodes do not slow down alike and at once by chance. Two that fail do not either. */
enum { TOGETHER = 4 };
/* How far the sizes of one fault may differ; and where little else says that it is one. */
static const double ALIKE = 1.6, MUCH_ALIKE = 1.35;
/* What has had no good sample may have begun before the first round of the cluster. */
static const int64_t FIRST_ROUND_US = 2 * DAY_US;

const struct incident *stored_incident(const struct judge *judge, int64_t id)
{
    for (size_t i = 0; id && i < judge->setting->incident_count; i++)
        if (judge->setting->incidents[i].id == id)
            return &judge->setting->incidents[i];
    return NULL;
}

const struct measure *measure_of(const struct judge *judge, const struct finding *finding)
{
    return measures_find(judge->setting->measures, finding->measure);
}

/* The fainter a fault, the longer it takes to confirm and the less sharp is its onset. Traffic may
 * date a switch's fault too early, but cannot make it look well. */
struct window onset_of(const struct finding *finding)
{
    enum culprit_kind kind = finding->culprit.kind;
    bool is_plain = finding->share == 1 && finding->bad_jobs > 0 &&
                    finding->first_size > 2 * log1p(DEFAULT_MIN_CHANGE);
    bool is_sharp = finding->kind == KIND_HARDWARE || (is_plain && kind == CULPRIT_NODE);
    bool was_plainly_well = is_plain && kind >= CULPRIT_LINK && kind <= CULPRIT_NEIGHBOURS;
    int64_t blur_us = is_sharp ? 0 : (finding->confirmed_us - finding->began_us) / 2;
    int64_t from_us =
        finding->last_good_us ? finding->last_good_us : finding->began_us - FIRST_ROUND_US;
    return (struct window){ from_us - (was_plainly_well ? 0 : blur_us),
                            finding->began_us + blur_us };
}

/* A change did no harm before the first node had it, however long ago its nodes were seen well. */
static struct window harm_onset_of(const struct finding *finding)
{
    struct window onset = onset_of(finding);
    if (finding->culprit.kind != CULPRIT_CHANGE)
        return onset;
    int64_t first_us = finding->began_us;
    for (size_t i = 0; i < finding->culprit.member_count; i++)
        first_us = MIN(first_us, finding->culprit.members[i].since_us);
    onset.from_us = MAX(onset.from_us, first_us - HOUR_US);
    return onset;
}

bool began_together(const struct finding *a, const struct finding *b)
{
    struct window first = harm_onset_of(a), second = harm_onset_of(b);
    return first.from_us <= second.until_us && second.from_us <= first.until_us;
}

bool lasted_together(const struct finding *a, const struct finding *b)
{
    return (!a->ended_us || b->began_us < a->ended_us) &&
           (!b->ended_us || a->began_us < b->ended_us);
}

/* A fault that is back within a few times as long as it took to believe its end never ended. */
static int64_t reach_us(const struct finding *finding)
{
    return finding->closed_us ? finding->closed_us + DAY_US +
                                    MIN(3 * (finding->closed_us - finding->ended_us), WINDOW_US / 2)
                              : INT64_MAX;
}

/* What was last seen in an import says nothing of a fault that began after the nodes were well. */
static bool reaches(const struct finding *earlier, const struct finding *later)
{
    return later->began_us <= reach_us(earlier) &&
           (earlier->live || earlier->kind == KIND_HARDWARE || !later->live ||
            later->last_good_us <= earlier->judged_us + FIRST_ROUND_US);
}

static bool are_of_one_time(const struct finding *a, const struct finding *b)
{
    return reaches(a, b) && reaches(b, a);
}

static bool are_alike(const struct finding *a, const struct finding *b)
{
    return a->first_size < ALIKE * b->first_size && b->first_size < ALIKE * a->first_size;
}

static bool look_alike(const struct finding *a, const struct finding *b)
{
    if (a->kind == KIND_HARDWARE || b->kind == KIND_HARDWARE)
        return a->kind == b->kind && same(a->subject, b->subject) && same(a->expected, b->expected);
    if (finding_is_failing(a) || finding_is_failing(b))
        return a->kind == b->kind;
    return a->measure == b->measure && are_alike(a, b);
}

static bool are_much_alike(const struct finding *a, const struct finding *b)
{
    return fabs(log(a->first_size / b->first_size)) < log(MUCH_ALIKE);
}

static bool is_among(const char *name, const char *names)
{
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at, name)); at += length)
        if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

/* The samples could not tell one from the other. One that fails days later is a fault of its own.
 */
static bool are_twins(const struct finding *a, const struct finding *b)
{
    return (is_among(a->culprit.name, b->culprit.value) ||
            is_among(b->culprit.name, a->culprit.value)) &&
           (a->kind == KIND_HARDWARE || b->kind == KIND_HARDWARE || began_together(a, b));
}

static bool is_end_of(const char *device, const char *link)
{
    const char *second = strstr(link, "--");
    size_t length = strlen(device);
    return (starts_with(link, device) && link[length] == ':') ||
           (second && starts_with(second + 2, device) && second[2 + length] == ':');
}

/* Where routes are known, a switch that is slow by all of its links, in whichever measure, has a
 * fault of its own. */
static bool is_beside_link(const struct judge *judge, const struct finding *link,
                           const struct finding *other)
{
    if (link->culprit.kind != CULPRIT_LINK || other->culprit.kind != CULPRIT_SWITCH ||
        other->kind != KIND_SLOW ||
        !fabric_has_routes(fabric_at(judge->setting->fabrics, other->confirmed_us)))
        return false;
    for (size_t i = 0; i < judge->findings.count; i++) {
        const struct finding *own = judge->findings.items[i];
        if (own->confirmed_us && own->kind == KIND_SLOW && own->share == 1 &&
            culprits_match(&own->culprit, &other->culprit) && lasted_together(own, other))
            return true;
    }
    return false;
}

/* Where they are not, the samples can name only the switch that a bad link is on. */
static bool are_one_part(const struct finding *link, const struct finding *other)
{
    const struct culprit *a = &link->culprit, *b = &other->culprit;
    return a->kind == CULPRIT_LINK && b->kind == CULPRIT_SWITCH &&
           (is_end_of(b->name, a->name) || (strchr(b->name, '[') && culprits_share_node(a, b))) &&
           (link->kind == KIND_HARDWARE
                ? lasted_together(link, other)
                : began_together(link, other) && (other->share < 1 || look_alike(link, other)));
}

/* The first and last of a culprit's nodes, by name. */
struct name_range {
    const char *first, *last;
};

static struct name_range range_of(const struct cluster *cluster, const struct culprit *culprit)
{
    struct name_range range = { 0 };
    for (size_t i = 0; i < culprit->member_count; i++) {
        const struct node *node = cluster_node(cluster, culprit->members[i].node);
        if (node && (!range.first || hostname_compare(node->name, range.first) < 0))
            range.first = node->name;
        if (node && (!range.last || hostname_compare(node->name, range.last) > 0))
            range.last = node->name;
    }
    return range;
}

/* Whether no more names lie between them than the smaller has, and that is no mere leaf beside a
 * pod. A lone node must be next door, unless the run may end short of its switch. */
static bool are_neighbours(const struct cluster *cluster, const struct culprit *a,
                           const struct culprit *b)
{
    struct name_range one = range_of(cluster, a), other = range_of(cluster, b);
    if (!one.first || !other.first)
        return false;
    bool in_order = hostname_compare(one.first, other.first) < 0;
    const char *from = in_order ? one.last : other.last, *to = in_order ? other.first : one.first;
    size_t between = 0, most = MIN(a->member_count, b->member_count);
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++)
        between += hostname_compare(node->name, from) > 0 && hostname_compare(node->name, to) < 0;
    const struct culprit *wider = a->member_count > b->member_count ? a : b;
    return most == 1 ? between <= (wider->is_some ? wider->member_count / 2 : 0)
                     : between <= most && wider->member_count <= 5 * most;
}

/* Whole leaves or pods, of which one is slow by a bad uplink and the other by all its paths. */
static bool are_unlike_leaves(const struct finding *a, const struct finding *b)
{
    return a->culprit.kind == b->culprit.kind && !a->culprit.is_some && !b->culprit.is_some &&
           (a->share < 1) != (b->share < 1);
}

static bool is_of_one_stack(const struct judge *judge, const struct finding *a,
                            const struct finding *b)
{
    const struct measure *first = measure_of(judge, a), *second = measure_of(judge, b);
    return first && second && same(first->stack, second->stack);
}

/* A node that went wrong as it got the change, and was named before the change was. One of the
 * first to get it hardly does so by chance. Once a change has many nodes, what it does to a measure
 * shows in them all. */
static bool got_the_change(const struct finding *change, const struct finding *node)
{
    const struct culprit *culprit = &change->culprit;
    const struct member *member = culprit_member(culprit, node->culprit.members[0].node);
    struct window onset = onset_of(node);
    if (!member || member->since_us <= onset.from_us || member->since_us > onset.until_us + HOUR_US)
        return false;
    size_t recipients = 0;
    for (size_t i = 0; i < culprit->member_count; i++)
        recipients += culprit->members[i].since_us <= node->confirmed_us;
    if (change->measure != node->measure)
        return recipients <= TOGETHER || same(culprit->name, node->subject);
    return (recipients <= TOGETHER && node->first_size < 2 * change->first_size) ||
           (look_alike(change, node) && node->confirmed_us <= change->confirmed_us &&
            !node->stands_apart);
}

static bool is_of_paths(const struct finding *finding)
{
    return finding->kind == KIND_SLOW && kind_is_switch(finding->culprit.kind);
}

static bool is_within(const struct finding *part, const struct finding *whole)
{
    return part->culprit.member_count < whole->culprit.member_count &&
           lasted_together(part, whole) &&
           2 * culprits_shared_nodes(&part->culprit, &whole->culprit) >= part->culprit.member_count;
}

/* One measure has found a switch's fault whole, and another only a piece of it, which other faults
 * may make look smaller. They are two faults if either measure has found both. */
static bool is_piece_of(const struct judge *judge, const struct finding *part,
                        const struct finding *whole)
{
    bool is_alike = part->first_size < ALIKE * whole->first_size &&
                    (whole->first_size < ALIKE * part->first_size || began_together(part, whole));
    if (!is_of_paths(whole) || whole->share < 1 || !part->measure ||
        part->measure == whole->measure || !is_alike ||
        !(is_of_paths(part) ||
          (part->kind == KIND_ERRATIC && part->culprit.kind == CULPRIT_NODE)) ||
        !is_within(part, whole) || (part->share == 1 && !began_together(part, whole)))
        return false;
    for (size_t i = 0; i < judge->findings.count; i++) {
        const struct finding *other = judge->findings.items[i];
        if (!other->confirmed_us)
            continue;
        if (other->measure == part->measure && is_of_paths(other) && is_within(part, other) &&
            2 * other->culprit.member_count > whole->culprit.member_count)
            return false;
        if (other->measure == whole->measure && lasted_together(other, whole) &&
            culprits_match(&other->culprit, &part->culprit))
            return false;
    }
    return true;
}

/* Whether only the paths that leave its nodes' switches meet it. */
static bool is_above_nodes(const struct judge *judge, const struct finding *finding)
{
    const struct culprit *culprit = &finding->culprit;
    if (culprit->kind == CULPRIT_SWITCH && culprit->from_path == PATH_UNKNOWN) {
        const struct component *part = culprit_place(judge, finding, culprit->name).component;
        return part && part->level > 1;
    }
    return culprit->kind == CULPRIT_LINK ||
           (culprit->kind != CULPRIT_GROUP && culprit->from_path != PATH_UNKNOWN);
}

/* The kind of `a` is no later than that of `b`. */
static bool are_one_fault(struct judge *judge, const struct finding *a, const struct finding *b)
{
    enum culprit_kind first = a->culprit.kind, second = b->culprit.kind;
    bool fail_alike = finding_is_failing(a) == finding_is_failing(b);
    /* A note on the set-up would speak for the incident, and hush a real fault. */
    if (!finding_set_up_fault(a) != !finding_set_up_fault(b))
        return false;
    if (second == CULPRIT_STACK)
        return is_of_one_stack(judge, a, b) &&
               (first == CULPRIT_STACK ? same(a->subject, b->subject)
                                       : first == CULPRIT_GROUP && began_together(a, b));
    if (first == CULPRIT_GROUP)
        return (fail_alike && a->measure == b->measure &&
                culprits_match(&a->culprit, &b->culprit)) ||
               (began_together(a, b) && (fail_alike || is_of_one_stack(judge, a, b)));
    if (culprits_match(&a->culprit, &b->culprit) ||
        (second <= CULPRIT_NODE && a->culprit.member_count == 1 && b->culprit.member_count == 1 &&
         culprits_share_node(&a->culprit, &b->culprit)))
        return true;
    if (first == CULPRIT_CHANGE && (second == CULPRIT_NODE || second == CULPRIT_PAIR))
        return got_the_change(a, b);
    if (first == CULPRIT_NODE && second == CULPRIT_PAIR &&
        culprits_share_node(&a->culprit, &b->culprit))
        return true;
    if (culprit_is_part(&a->culprit) && culprit_is_part(&b->culprit) && are_twins(a, b))
        return true;
    if (is_beside_link(judge, a, b))
        return false;
    if (are_one_part(a, b))
        return true;
    if (a->kind == KIND_HARDWARE || b->kind == KIND_HARDWARE)
        return (finding_is_failing(a) || finding_is_failing(b)) && second == CULPRIT_SWITCH &&
               began_together(a, b) && culprits_share_node(&a->culprit, &b->culprit);
    if (is_piece_of(judge, a, b) || is_piece_of(judge, b, a))
        return true;
    /* A switch need not begin where a run does, so its fault may be found in pieces. */
    if (second == CULPRIT_NEIGHBOURS && first != CULPRIT_CHANGE && look_alike(a, b) &&
        (first == CULPRIT_NEIGHBOURS ? began_together(a, b)
                                     : llabs(a->began_us - b->began_us) <= FIRST_ROUND_US) &&
        (culprits_share_node(&a->culprit, &b->culprit)
             ? first == CULPRIT_NEIGHBOURS && are_much_alike(a, b)
             : !are_unlike_leaves(a, b) &&
                   are_neighbours(judge->setting->cluster, &a->culprit, &b->culprit)))
        return true;
    if (!fail_alike || !began_together(a, b))
        return false;
    if (finding_is_failing(a) && a->share == 1 && b->share == 1 && second != CULPRIT_GROUP)
        return true;

    /* One spine has the same nodes as its pod, and may have a fault of its own. */
    if (culprit_is_part(&a->culprit) && culprit_is_part(&b->culprit) &&
        (a->share < 1) != (b->share < 1) && !are_alike(a, b))
        return false;
    /* Much the same nodes; or a part that was named before the whole was. */
    const struct finding *part = a->culprit.member_count <= b->culprit.member_count ? a : b;
    const struct finding *whole = part == a ? b : a;
    size_t shared = culprits_shared_nodes(&part->culprit, &whole->culprit);
    double share = (double)shared / (double)whole->culprit.member_count;
    /* Uplinks are no matter of their nodes' software, unless it is just those nodes. */
    if (share > 0.9 || (share > 0.5 && !(first == CULPRIT_CHANGE && is_above_nodes(judge, b))))
        return true;
    return shared > 0 && shared == part->culprit.member_count &&
           part->culprit.kind != CULPRIT_CHANGE && a->measure == b->measure && look_alike(a, b) &&
           (whole->culprit.kind == CULPRIT_GROUP ||
            part->first_size < MUCH_ALIKE * whole->first_size) &&
           part->confirmed_us < whole->confirmed_us && !part->stands_apart &&
           part->began_us >= whole->last_good_us;
}

static bool follows(const struct finding *worse, const struct finding *lesser)
{
    return worse->former_size > 0 && worse->began_us == lesser->ended_us &&
           worse->measure == lesser->measure &&
           culprits_share_node(&worse->culprit, &lesser->culprit);
}

/* A fault's first jobs may point at too much of the fabric or too little. That finding soon ends,
 * as the right one begins. */
static bool was_first_guess(const struct finding *guess, const struct finding *right)
{
    return guess->ended_us && guess->ended_us - guess->began_us <= FIRST_ROUND_US &&
           (is_of_paths(guess) || guess->culprit.kind == CULPRIT_GROUP) && is_of_paths(right) &&
           right->began_us >= guess->began_us && onset_of(right).from_us <= guess->ended_us &&
           right->began_us <= guess->closed_us + DAY_US && look_alike(guess, right) &&
           are_much_alike(guess, right) && culprits_share_node(&guess->culprit, &right->culprit);
}

static bool belong_together(struct judge *judge, const struct finding *a, const struct finding *b)
{
    if (follows(a, b) || follows(b, a) || was_first_guess(a, b) || was_first_guess(b, a) ||
        defect_explains(judge, a, b) || defect_explains(judge, b, a))
        return true;
    return are_of_one_time(a, b) &&
           (a->culprit.kind <= b->culprit.kind ? are_one_fault(judge, a, b)
                                               : are_one_fault(judge, b, a));
}

static bool is_of_nodes(const struct finding *finding)
{
    return finding->culprit.kind == CULPRIT_NODE || finding->culprit.kind == CULPRIT_PAIR;
}

/* Nodes that were never seen well may all have been so from the start. */
static bool went_wrong_together(const struct finding *a, const struct finding *b)
{
    return is_of_nodes(b) && are_of_one_time(a, b) && look_alike(a, b) && !finding_is_failing(a) &&
           (a->kind == KIND_HARDWARE ||
            (!a->last_good_us == !b->last_good_us && (!a->last_good_us || began_together(a, b)) &&
             (a->share < 1) == (b->share < 1) && are_much_alike(a, b)));
}

/* An accept covers the fault as it was then, in whichever measure it is found later. */
static void extend_accepts(struct judge *judge, struct findings findings, int64_t *accepts)
{
    for (size_t i = 0; i < findings.count; i++) {
        struct finding *finding = findings.items[i];
        const struct incident *incident = stored_incident(judge, finding->incident);
        if (!incident || incident->state != INCIDENT_ACCEPTED)
            continue;
        if (finding->began_us <= incident->judged_us || !finding->former_size)
            accepts[i] = incident->id;
        else
            finding->incident = 0;
    }
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *accepted = findings.items[i];
        const struct incident *incident = stored_incident(judge, accepts[i]);
        for (size_t j = 0; incident && j < findings.count; j++) {
            const struct finding *other = findings.items[j];
            bool was_there = other->began_us <= incident->judged_us ||
                             (!other->former_size && other->last_good_us &&
                              other->last_good_us < accepted->began_us);
            if (!other->incident && was_there && belong_together(judge, accepted, other))
                accepts[j] = incident->id;
        }
    }
}

static int compare_confirmed(const void *left, const void *right)
{
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    if (a->confirmed_us != b->confirmed_us)
        return COMPARE(a->confirmed_us, b->confirmed_us);
    if (a->measure != b->measure)
        return COMPARE(a->measure, b->measure);
    int64_t first = a->culprit.member_count ? a->culprit.members[0].node : 0;
    int64_t second = b->culprit.member_count ? b->culprit.members[0].node : 0;
    return first != second ? COMPARE(first, second) : strcmp(a->subject, b->subject);
}

/* Findings, as sets that are each one fault. */
struct gathering {
    struct findings all;
    int32_t *sets;
    bool *is_wide; /* by set: one of its findings has more than a node or a pair */
};

static bool is_wide(const struct finding *finding)
{
    return !is_of_nodes(finding) && finding->culprit.member_count != 1;
}

static void join(struct gathering *gathering, int32_t a, int32_t b)
{
    bool has_wide = gathering->is_wide[sets_find(gathering->sets, a)] ||
                    gathering->is_wide[sets_find(gathering->sets, b)];
    sets_join(gathering->sets, a, b);
    gathering->is_wide[sets_find(gathering->sets, a)] = has_wide;
}

/* A node may pass for the first sign of two wider faults, which are two for all that. */
static bool would_bridge(const struct gathering *gathering, int32_t a, int32_t b)
{
    return is_wide(gathering->all.items[a]) != is_wide(gathering->all.items[b]) &&
           gathering->is_wide[sets_find(gathering->sets, a)] &&
           gathering->is_wide[sets_find(gathering->sets, b)];
}

struct findings *gather_faults(struct judge *judge, struct arena *arena, size_t *count)
{
    struct findings all = { 0 };
    for (size_t i = 0; i < judge->findings.count; i++)
        if (judge->findings.items[i]->confirmed_us)
            findings_add(&all, arena, judge->findings.items[i]);
    array_sort(all.items, all.count, sizeof(void *), compare_confirmed);
    int64_t *accepts = arena_new(arena, int64_t, all.count);
    extend_accepts(judge, all, accepts);

    int32_t *sets = sets_create(all.count), *crowd = arena_new(arena, int32_t, all.count);
    struct gathering gathering = { all, sets, arena_new(arena, bool, all.count) };
    for (size_t i = 0; i < all.count; i++)
        gathering.is_wide[i] = is_wide(all.items[i]);
    for (int32_t i = 0; (size_t)i < all.count; i++) {
        const struct finding *finding = all.items[i];
        size_t together = 0;
        for (int32_t j = 0; (size_t)j < all.count; j++) {
            if (accepts[i] != accepts[j])
                continue;
            if (is_of_nodes(finding) && went_wrong_together(finding, all.items[j]))
                crowd[together++] = j;
            if (j < i && sets_find(sets, i) != sets_find(sets, j) &&
                (accepts[i] || (!would_bridge(&gathering, i, j) &&
                                belong_together(judge, finding, all.items[j]))))
                join(&gathering, i, j);
        }
        for (size_t j = 0; j < together && together >= TOGETHER; j++)
            join(&gathering, i, crowd[j]);
    }

    struct findings *faults = arena_new(arena, struct findings, all.count);
    size_t *places = arena_new(arena, size_t, all.count);
    *count = 0;
    for (int32_t i = 0; (size_t)i < all.count; i++) {
        size_t *place = &places[sets_find(sets, i)];
        *place = *place ? *place : ++*count;
        findings_add(&faults[*place - 1], arena, all.items[i]);
    }
    free(sets);
    return faults;
}
