#include "import/dumps.h"
#include "base/file.h"
#include "base/memory.h"
#include "ingest/dumps.h"
#include "judge/limits/cabling.h"
#include "store/nodes.h"
#include "store/planning.h"
#include "store/subnet.h"
#include <string.h>
#include <unistd.h>

#define LOCK_PATIENCE_US MINUTE_US

enum { NAMES_MAX_BYTES = 64 << 20, FEW_SWITCHES = 4 };

/* All is worked out under a lock of its own, and then written in one short transaction. */
struct work {
    struct store *store;
    struct arena *arena;
    int lock;
    struct cluster cluster;
    struct snapshot snapshot;

    struct dump dump;
    int64_t import;
    struct dump_account *account;

    bool is_redrawn; /* cables, names or nodes are other than they were */
    struct fabric_changes changes;
    struct defects defects;
    struct link_errors errors;
    struct port_counts counts;
    struct components rerouted;
};

int dump_load(FILE *file, const struct config *config, struct arena *arena, struct dump *dump,
              struct pl_error *err)
{
    const char *path = config->fabric.names;
    if (dump_read(file, arena, dump, err) < 0)
        return -1;
    if (!path || dump->kind != DUMP_CABLES)
        return 0;
    struct text map = { 0 };
    int result = file_read(path, NAMES_MAX_BYTES, &map, err);
    if (result == 0 && strlen(text_string(&map)) < map.length)
        result = pl_refuse(err, "%s is not plain text; save it as UTF-8", path);
    if (result == 0 && dump_apply_names(dump, text_string(&map), arena, err) < 0)
        result = pl_context(err, "%s", path);
    text_free(&map);
    if (result < 0)
        err->kind = PL_BAD_INPUT;
    return result < 0 ? pl_context(err, "fabric.names") : 0;
}

static int refuse_without_cables(const struct dump *dump, struct pl_error *err)
{
    return pl_refuse(
        err,
        "the output of %s means nothing without the cables; bring in that of ibnetdiscover first",
        dump->format);
}

static bool goes_before(const struct dump *a, const struct dump *b)
{
    return a->time_us != b->time_us ? a->time_us < b->time_us : a->kind < b->kind;
}

static void move_up(struct dump_accounts dumps, size_t from, size_t to)
{
    struct dump_account moved = dumps.items[from];
    memmove(&dumps.items[to + 1], &dumps.items[to], (from - to) * sizeof moved);
    dumps.items[to] = moved;
}

int dumps_prepare(struct store *store, struct dump_accounts dumps, struct arena *arena,
                  struct pl_error *err)
{
    /* By insertion, which keeps dumps of one time in the order in which they were named. */
    for (size_t i = 1; i < dumps.count; i++) {
        size_t place = i;
        while (place && goes_before(&dumps.items[i].dump, &dumps.items[place - 1].dump))
            place--;
        move_up(dumps, i, place);
    }
    for (size_t i = 0; i < dumps.count; i++)
        if (dumps.items[i].dump.kind == DUMP_CABLES) {
            move_up(dumps, i, 0);
            return 0;
        }
    struct subnet subnet;
    if (!dumps.count)
        return 0;
    if (store_subnet(store, WITHOUT_STATES, arena, &subnet, err) < 0)
        return -1;
    return subnet.cable_count ? 0 : refuse_without_cables(&dumps.items[0].dump, err);
}

static int begin_work(struct work *work, const struct config *config, struct pl_error *err)
{
    work->arena = arena_create();
    work->lock = -1;
    int64_t deadline_mono_us = clock_mono_us() + LOCK_PATIENCE_US;
    int taken;
    while (!(taken = store_try_lock(config->state_dir, "fabric", &work->lock, err))) {
        if (clock_mono_us() > deadline_mono_us)
            return pl_fail(err, "another process is storing a dump of the fabric; try again later");
        clock_sleep(20 * MILLISECOND_US);
    }
    if (taken < 0 || store_cluster(work->store, config, work->arena, &work->cluster, err) < 0)
        return -1;
    return store_subnet(work->store, 0, work->arena, &work->snapshot.subnet, err);
}

static int end_work(struct work *work, int result)
{
    if (work->lock >= 0)
        close(work->lock);
    arena_destroy(work->arena);
    return result;
}

static void draw(const struct work *work, struct snapshot *snapshot)
{
    snapshot->wiring =
        subnet_wiring(&snapshot->subnet, &work->cluster, INT64_MAX, false, work->arena);
    snapshot->fabric = fabric_build(&snapshot->wiring, &work->cluster, work->arena);
}

static int match(struct work *work, struct pl_error *err)
{
    struct subnet *subnet = &work->snapshot.subnet;
    struct guid_owner *owners;
    size_t count;
    if (store_guid_owners(work->store, work->arena, &owners, &count, err) < 0)
        return -1;
    subnet_match(subnet, &work->cluster, owners, count, work->arena);
    for (size_t i = 0; i < subnet->device_count; i++)
        work->is_redrawn |= subnet->devices[i].is_dirty;
    return 0;
}

static int start_review(struct work *work, struct cabling *cabling, struct pl_error *err)
{
    *cabling = (struct cabling){ .snapshot = &work->snapshot,
                                 .cluster = &work->cluster,
                                 .time_us = work->dump.time_us,
                                 .imported = work->import != 0 };
    return store_defects(work->store, MAX(work->dump.time_us - CABLING_MEMORY_US, 0), 0,
                         work->arena, &cabling->known, err);
}

static int take_cables(struct work *work, struct pl_error *err)
{
    struct subnet *subnet = &work->snapshot.subnet;
    struct snapshot before = { .subnet = *subnet };
    before.subnet.devices =
        arena_copy(work->arena, subnet->devices, subnet->device_count, sizeof *subnet->devices);
    before.subnet.cables =
        arena_copy(work->arena, subnet->cables, subnet->cable_count, sizeof *subnet->cables);
    struct subnet_update update = subnet_take_cables(subnet, &work->dump, work->arena);
    if (!work->import && update.switches_lost > MAX(FEW_SWITCHES, update.switches_up / 2))
        return pl_refuse(err,
                         "the dump lacks %zu of the %zu switches, so the host that made it is "
                         "likely cut off; if they are really gone, import a dump by hand",
                         update.switches_lost, update.switches_up);
    struct cabling cabling;
    if (match(work, err) < 0 || start_review(work, &cabling, err) < 0)
        return -1;
    draw(work, &work->snapshot);
    work->defects = cabling_review_cables(&cabling, work->arena);

    bool is_changed = false;
    for (size_t i = 0; i < subnet->cable_count; i++)
        is_changed |= subnet->cables[i].is_dirty;
    work->is_redrawn |= subnet->cable_count > before.subnet.cable_count;
    work->account->is_new = is_changed || work->is_redrawn;
    if (is_changed) {
        draw(work, &before);
        work->changes =
            snapshot_changes(&before, &work->snapshot, &update, work->dump.time_us, work->arena);
    }
    for (size_t i = 0; i < subnet->device_count; i++) {
        const struct device *device = &work->snapshot.wiring.devices[i];
        work->account->unmatched +=
            device->guid && !device->is_switch && !device->is_in_switch && !device->node;
    }
    return 0;
}

static int take_errors(struct work *work, struct pl_error *err)
{
    struct subnet *subnet = &work->snapshot.subnet;
    int64_t since_us = cabling_errors_since(work->dump.time_us, subnet->seen_us[DUMP_ERRORS]);
    struct link_errors recent;
    struct cabling cabling;
    if (store_port_counts(work->store, work->arena, &work->counts, err) < 0 ||
        store_link_errors(work->store, since_us, 0, work->arena, &recent, err) < 0 ||
        start_review(work, &cabling, err) < 0)
        return -1;
    work->account->is_new = work->import != 0;
    work->errors = subnet_take_errors(subnet, &work->dump, &work->counts, work->arena);
    for (size_t i = 0; i < work->errors.count; i++)
        *arena_push(work->arena, recent.items, recent.count) = work->errors.items[i];
    draw(work, &work->snapshot);
    work->defects = cabling_review_errors(&cabling, recent, work->counts, work->arena);
    return 0;
}

static int read_routes(struct work *work, struct pl_error *err)
{
    struct snapshot *snapshot = &work->snapshot;
    snapshot->wiring =
        subnet_wiring(&snapshot->subnet, &work->cluster, INT64_MAX, false, work->arena);
    return store_routes(work->store, 0, INT64_MAX, work->arena, &snapshot->wiring, err);
}

static int take_routes(struct work *work, struct pl_error *err)
{
    struct subnet *subnet = &work->snapshot.subnet;
    if (read_routes(work, err) < 0)
        return -1;
    work->rerouted = subnet_take_routes(subnet, &work->dump, &work->snapshot.wiring, work->arena);
    work->account->is_new = work->rerouted.count > 0;
    subnet->seen_us[DUMP_ROUTES] = work->dump.time_us;
    subnet->dumps[DUMP_ROUTES]++;
    return 0;
}

static int write_work(struct work *work, struct pl_error *err)
{
    struct store *store = work->store;
    const struct dump *dump = &work->dump;
    if (store_subnet_save(store, &work->snapshot.subnet, err) < 0 ||
        store_fabric_changes_add(store, &work->changes, err) < 0 ||
        store_defects_save(store, &work->defects, err) < 0 ||
        store_link_errors_add(store, &work->errors, err) < 0 ||
        store_routes_add(store, &work->snapshot.wiring, work->rerouted, dump->time_us, err) < 0 ||
        (dump->kind == DUMP_ERRORS && store_port_counts_set(store, &work->counts, err) < 0))
        return -1;
    bool has_effect =
        (work->account && work->account->is_new) || work->defects.count || work->errors.count;
    if (has_effect && store_dump_add(store, dump->kind, dump->time_us, work->import, err) < 0)
        return -1;
    if (work->is_redrawn &&
        (store_leaves_set(store, work->snapshot.fabric, &work->cluster, err) < 0 ||
         store_nodes_changed(store, err) < 0))
        return -1;
    if (work->is_redrawn || work->rerouted.count)
        return store_fabric_touch(store, (struct fabric_stamps){ .graph = 1 }, err);
    return 0;
}

static int save(struct work *work, struct pl_error *err)
{
    if (store_begin(work->store, err) < 0)
        return -1;
    return store_end(work->store, write_work(work, err), err);
}

static int take_dump(struct work *work, struct pl_error *err)
{
    static int (*const takers[DUMP_KINDS])(struct work *, struct pl_error *) = {
        [DUMP_CABLES] = take_cables, [DUMP_ROUTES] = take_routes, [DUMP_ERRORS] = take_errors
    };
    const struct subnet *subnet = &work->snapshot.subnet;
    struct dump *dump = &work->dump;
    int64_t seen_us = subnet->seen_us[dump->kind];
    if (dump->kind != DUMP_CABLES && !subnet->cable_count)
        return refuse_without_cables(dump, err);
    /* Dumps are dated to the second, and two may share one. */
    if (dump->time_us / SECOND_US < seen_us / SECOND_US) {
        work->account->superseded_us = seen_us;
        return 0;
    }
    dump->time_us = MAX(dump->time_us, seen_us + 1);
    if (takers[dump->kind](work, err) < 0)
        return -1;
    work->account->changes = work->changes.count;
    for (size_t i = 0; i < work->defects.count; i++)
        work->account->defects += !work->defects.items[i].id;
    return save(work, err);
}

int dump_store(struct store *store, const struct config *config, const struct dump *dump,
               int64_t import, struct dump_account *account, struct pl_error *err)
{
    struct work work = { .store = store, .dump = *dump, .import = import, .account = account };
    return end_work(&work, begin_work(&work, config, err) < 0 ? -1 : take_dump(&work, err));
}

int dumps_store(struct store *store, const struct config *config, struct dump_accounts dumps,
                int64_t import, bool has_new_facts, struct pl_error *err)
{
    if (has_new_facts && dumps_match(store, config, err) < 0)
        return -1;
    for (size_t i = 0; i < dumps.count; i++)
        if (dump_store(store, config, &dumps.items[i].dump, import, &dumps.items[i], err) < 0)
            return pl_context(err, "%s", dumps.items[i].file);
    return 0;
}

static int rematch(struct work *work, struct pl_error *err)
{
    if (work->snapshot.subnet.cable_count && match(work, err) < 0)
        return -1;
    if (!work->is_redrawn)
        return 0;
    draw(work, &work->snapshot);
    return save(work, err);
}

int dumps_match(struct store *store, const struct config *config, struct pl_error *err)
{
    struct work work = { .store = store };
    return end_work(&work, begin_work(&work, config, err) < 0 ? -1 : rematch(&work, err));
}

static int forget_routes(struct work *work, struct pl_error *err)
{
    int32_t *switches = NULL;
    if (read_routes(work, err) < 0)
        return -1;
    for (int32_t i = 0; (size_t)i < work->snapshot.wiring.device_count; i++)
        if (work->snapshot.wiring.devices[i].routes) {
            work->snapshot.wiring.devices[i].routes = NULL;
            *arena_push(work->arena, switches, work->rerouted.count) = i;
        }
    work->rerouted.items = switches;
    return switches ? save(work, err) : 0;
}

int dumps_forget_routes(struct store *store, const struct config *config, int64_t now_us,
                        struct pl_error *err)
{
    struct work work = { .store = store, .dump = { .kind = DUMP_ROUTES, .time_us = now_us } };
    return end_work(&work, begin_work(&work, config, err) < 0 ? -1 : forget_routes(&work, err));
}

static int undo(struct work *work, int64_t import, bool dry_run, struct pl_error *err)
{
    if (store_begin(work->store, err) < 0)
        return -1;
    int count = store_end(work->store, store_dumps_remove(work->store, import, dry_run, err), err);
    if (count <= 0 || dry_run)
        return count;
    work->is_redrawn = true;
    if (store_subnet(work->store, 0, work->arena, &work->snapshot.subnet, err) < 0 ||
        rematch(work, err) < 0)
        return -1;
    return count;
}

int dumps_undo(struct store *store, const struct config *config, int64_t import, bool dry_run,
               struct pl_error *err)
{
    struct work work = { .store = store };
    return end_work(&work,
                    begin_work(&work, config, err) < 0 ? -1 : undo(&work, import, dry_run, err));
}
