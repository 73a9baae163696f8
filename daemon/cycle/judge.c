#include "cycle/judge.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "cycle/archive.h"
#include "cycle/rulings.h"
#include "cycle/steps.h"
#include "store/fabric.h"
#include "store/findings.h"
#include "store/incidents.h"
#include "store/jobs.h"
#include "store/judge_state.h"
#include "store/marks.h"
#include "store/nodes.h"
#include "store/samples.h"
#include "store/wishes.h"

#include <string.h>
#include <unistd.h>

static const char LOCK[] = "judge", PROGRESS[] = "progress";
/* Clocks differ, and a job may have started since the scheduler was last asked. */
static const int64_t SETTLING_US = 2 * MINUTE_US;
/* Incidents that ended longer ago can change only through an import or `rejudge`. */
static const int64_t RECALL_US = 30 * DAY_US;
/* The cycle takes a large import in passes of about this many samples, and measures in between. */
enum { CYCLE_SAMPLES = 500000 };

/* What the last pass saw. */
struct progress_note {
    int32_t version, whole;
    struct judge_stamp stamp;
    uint64_t checks; /* a digest of the daemon's */
    int64_t settled_us;
};

struct pass {
    struct store *store;
    const struct config *config;
    struct judge_pass judging;
    bool rewords_only;

    struct arena *arena;
    struct progress_note last, next;
    struct stored_archive archive;
};

static uint64_t digest_of_checks(const struct config *config)
{
    uint64_t hash = HASH_START;
    for (const struct check *check = config->checks; check < config->checks + config->check_count;
         check++) {
        hash = hash_add(hash, check->name, strlen(check->name));
        hash +=
            check->variant_count + 31 * check->judging.contrast_count + 961 * check->stacks.count;
    }
    for (size_t i = 0; i < config->stack_count; i++)
        hash = hash_add(hash, config->stacks[i].name, strlen(config->stacks[i].name));
    for (size_t i = 0; i < config->group_count; i++) {
        const struct floors *floors = &config->groups[i].floors;
        for (const struct floor *floor = floors->items; floor < floors->items + floors->count;
             floor++)
            hash = hash_add(hash + i + (uint64_t)floor->bytes, (const char *)&floor->value,
                            sizeof floor->value);
    }
    return hash;
}

/* The pages of another judge cannot be read, and those from before the clock went far back would
 * leave every new sample behind their cursors. */
static int read_progress(struct pass *pass, struct pl_error *err)
{
    struct judge_pass *judging = &pass->judging;
    struct page page = { .key = PROGRESS };
    if (store_page(pass->store, pass->arena, &page, err) < 0 ||
        store_judge_stamp(pass->store, &pass->next.stamp, err) < 0)
        return -1;
    if (page.size == sizeof pass->last)
        memcpy(&pass->last, page.bytes, page.size);
    else if (page.size == 0)
        pass->last = (struct progress_note){ .version = JUDGE_VERSION, .whole = true };
    if (judging->start == START_FROM_MEMORY &&
        (pass->last.version != JUDGE_VERSION ||
         pass->last.settled_us > judging->now_us + SETTLING_US)) {
        judging->start = START_FROM_FINDINGS;
        judging->since_us = judging->now_us;
        judging->most_samples = SIZE_MAX;
    }
    pass->next.version = JUDGE_VERSION;
    pass->next.checks = judging->owns_checks ? digest_of_checks(pass->config) : pass->last.checks;
    return 0;
}

/* Returns whether there is any news. */
static bool note_news(struct pass *pass)
{
    const struct judge_stamp *last = &pass->last.stamp, *next = &pass->next.stamp;
    struct judge_pass *judging = &pass->judging;
    bool starts_again = judging->start != START_FROM_MEMORY;
    bool has_past = starts_again || !pass->last.whole || last->imports != next->imports;
    bool has_runs = last->last_run != next->last_run;
    judging->news_us = has_past ? 0 : has_runs ? pass->last.settled_us : INT64_MAX;
    judging->wished_run = starts_again ? INT64_MAX : last->last_run;
    judging->wished_us = starts_again || !has_runs ? INT64_MAX : pass->last.settled_us;
    judging->new_facts = last->facts != next->facts;
    judging->new_hardware = last->hardware != next->hardware;
    judging->new_notes = last->notes != next->notes || pass->last.checks != pass->next.checks;
    if (pass->rewords_only && (has_past || has_runs))
        return false;
    return has_past || has_runs || judging->new_facts || judging->new_hardware ||
           judging->new_notes;
}

static int read_periods(struct pass *pass, struct pl_error *err)
{
    struct judge_pass *judging = &pass->judging;
    struct measure_span *spans;
    int64_t uncollected_us;
    if (store_measure_spans(pass->store, pass->arena, &spans, &judging->period_count, err) < 0 ||
        store_uncollected_since(pass->store, &uncollected_us, err) < 0)
        return -1;
    struct measure_period *periods =
        arena_new(pass->arena, struct measure_period, judging->period_count);
    for (size_t i = 0; i < judging->period_count; i++)
        periods[i] =
            (struct measure_period){ spans[i].measure, spans[i].first_us, spans[i].last_us };
    judging->periods = periods;
    judging->settled_us =
        MIN(uncollected_us ? uncollected_us : INT64_MAX, judging->now_us) - SETTLING_US;
    /* Only a pass that takes up the samples moves on the time from which they are new. */
    pass->next.settled_us =
        judging->news_us == INT64_MAX ? pass->last.settled_us : judging->settled_us;
    return 0;
}

static int read_setting(struct pass *pass, struct judge_setting *setting, struct pl_error *err)
{
    struct store *store = pass->store;
    struct arena *arena = pass->arena;
    struct cluster *cluster = arena_new(arena, struct cluster, 1);
    struct fabric_history *fabrics = arena_new(arena, struct fabric_history, 1);
    struct measures *measures = arena_new(arena, struct measures, 1);
    struct incident *incidents = NULL;
    struct marks marks = { 0 };
    int64_t recall_us = pass->judging.news_us ? MAX(pass->last.settled_us - RECALL_US, 0) : 0;
    pass->archive = (struct stored_archive){ .store = store };
    *setting = (struct judge_setting){ .config = pass->config,
                                       .cluster = cluster,
                                       .fabrics = fabrics,
                                       .measures = measures,
                                       .archive = archive_of(&pass->archive),
                                       .recall_us = recall_us };
    if (store_cluster(store, pass->config, arena, cluster, err) < 0 ||
        store_fabric_history(store, pass->config, cluster, recall_us, 0, arena, fabrics, err) < 0 ||
        store_measures(store, arena, measures, err) < 0 ||
        store_marks(store, 0, 0, arena, &marks, err) < 0 ||
        store_clearances(store, 0, arena, &setting->clearances, &setting->clearance_count, err) <
            0 ||
        store_defects(store, recall_us, 0, arena, &setting->defects, err) < 0 ||
        store_levels(store, 0, arena, &setting->levels, err) < 0 ||
        store_findings(store, recall_us, arena, &setting->findings, err) < 0 ||
        store_judged_incidents(store, recall_us, arena, &incidents, &setting->incident_count, err) <
            0)
        return -1;
    setting->marks = marks.items;
    setting->mark_count = marks.count;
    setting->incidents = incidents;
    int64_t oldest_us = recall_us;
    for (size_t i = 0; i < setting->findings.count; i++)
        oldest_us = MIN(oldest_us, setting->findings.items[i]->began_us);
    return store_fabric_changes(store, MAX(oldest_us - RECALL_US, 0), 0, arena,
                                &setting->fabric_changes, err);
}

static int store_judgment(const struct pass *pass, const struct judgment *judgment,
                          struct pl_error *err)
{
    bool is_past = pass->judging.start != START_FROM_MEMORY;
    if (is_past && store_pages_clear(pass->store, err) < 0)
        return -1;
    for (size_t i = 0; i < judgment->page_count; i++)
        if (store_page_put(pass->store, &judgment->pages[i], err) < 0)
            return -1;
    for (size_t i = 0; i < judgment->wish_count; i++)
        if (store_wish_add(pass->store, &judgment->wishes[i], err) < 0)
            return -1;
    if (store_levels_put(pass->store, &judgment->levels, err) < 0 ||
        rulings_store(pass->store, pass->config, judgment, pass->judging.now_us, is_past,
                      pass->arena, err) < 0)
        return -1;
    struct progress_note next = pass->next;
    next.whole = judgment->whole;
    return store_page_put(pass->store, &(struct page){ PROGRESS, &next, sizeof next }, err);
}

static int make_pass(struct pass *pass, struct pl_error *err)
{
    struct judge_setting setting;
    if (read_progress(pass, err) < 0)
        return -1;
    if (!note_news(pass))
        return 0;
    if (pass->judging.start == START_FROM_FINDINGS)
        log_info("the judge is learning afresh from the stored samples");
    if (read_periods(pass, err) < 0 || read_setting(pass, &setting, err) < 0)
        return -1;
    struct judge *judge = judge_create(&setting);
    judge_weigh(judge, &pass->judging);
    const struct judgment *judgment = judge_tell(judge);
    int result = -1;
    if (pass->archive.failed)
        *err = pass->archive.failure;
    else
        result = STORE_TRANSACTION(pass->store, store_judgment(pass, judgment, err), err);
    judge_destroy(judge);
    return result;
}

static int make_pass_in_turn(struct pass pass, bool waits, struct pl_error *err)
{
    int lock, taken;
    while ((taken = store_try_lock(pass.config->state_dir, LOCK, &lock, err)) == 0 && waits)
        clock_sleep(20 * MILLISECOND_US);
    if (taken <= 0)
        return taken;
    pass.arena = arena_create();
    int result = make_pass(&pass, err);
    arena_destroy(pass.arena);
    close(lock);
    return result;
}

int cycle_judge(const struct turn *turn, struct pl_error *err)
{
    struct pass pass = {
        .store = turn->store,
        .config = turn->config,
        .judging = { .now_us = turn->now_us, .most_samples = CYCLE_SAMPLES, .owns_checks = true }
    };
    return make_pass_in_turn(pass, false, err);
}

static struct pass whole_pass(struct store *store, const struct config *config, int64_t now_us)
{
    return (struct pass){ .store = store,
                          .config = config,
                          .judging = { .now_us = now_us, .most_samples = SIZE_MAX } };
}

int judge_stored(struct store *store, const struct config *config, int64_t now_us,
                 struct pl_error *err)
{
    return make_pass_in_turn(whole_pass(store, config, now_us), true, err);
}

int judge_is_behind(struct store *store, bool *is_behind, struct pl_error *err)
{
    struct pass pass = { .store = store, .arena = arena_create() };
    int result = read_progress(&pass, err);
    *is_behind = !pass.last.whole || pass.last.stamp.imports != pass.next.stamp.imports;
    arena_destroy(pass.arena);
    return result;
}

int reword_stored(struct store *store, const struct config *config, int64_t now_us,
                  struct pl_error *err)
{
    struct pass pass = whole_pass(store, config, now_us);
    pass.rewords_only = true;
    struct incident_counts counts;
    if (store_incident_counts(store, &counts, err) < 0)
        return -1;
    return counts.open[SEVERITY_INFO] || counts.open[SEVERITY_WARNING] ||
                   counts.open[SEVERITY_CRITICAL]
               ? make_pass_in_turn(pass, false, err)
               : 0;
}

int rejudge_stored(struct store *store, const struct config *config, int64_t since_us,
                   int64_t now_us, struct pl_error *err)
{
    struct pass pass = whole_pass(store, config, now_us);
    pass.judging.start = START_AFRESH;
    pass.judging.since_us = since_us;
    pass.judging.owns_checks = config->path != NULL;
    return make_pass_in_turn(pass, true, err);
}

int judge_forget(struct store *store, struct pl_error *err)
{
    return store_page_put(store, &(struct page){ PROGRESS, &(char){ 0 }, 1 }, err);
}
