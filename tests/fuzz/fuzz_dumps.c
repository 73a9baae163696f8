/* Dumps of the fabric, one after another with a form feed between them, taken as far as defects. */
#include "ingest/dumps.h"
#include "judge/limits/cabling.h"
#include "support/fuzz.h"
#include <string.h>

struct site {
    struct arena *arena;
    struct cluster cluster;
    struct snapshot snapshot;
    struct port_counts counts;
    int64_t time_us;
};

static void draw(struct site *site)
{
    struct snapshot *snapshot = &site->snapshot;
    snapshot->wiring =
        subnet_wiring(&snapshot->subnet, &site->cluster, INT64_MAX, false, site->arena);
    snapshot->fabric = fabric_build(&snapshot->wiring, &site->cluster, site->arena);
}

static void take(struct site *site, struct dump *dump)
{
    struct arena *arena = site->arena;
    struct subnet *subnet = &site->snapshot.subnet;
    dump->time_us = site->time_us += MINUTE_US;
    struct cabling cabling = { &site->snapshot, &site->cluster, { 0 }, dump->time_us, true };
    if (dump->kind == DUMP_CABLES) {
        struct snapshot before = site->snapshot;
        struct subnet_update update = subnet_take_cables(subnet, dump, arena);
        subnet_match(subnet, &site->cluster, NULL, 0, arena);
        draw(site);
        snapshot_changes(&before, &site->snapshot, &update, dump->time_us, arena);
        cabling_review_cables(&cabling, arena);
    } else if (dump->kind == DUMP_ERRORS) {
        struct link_errors errors = subnet_take_errors(subnet, dump, &site->counts, arena);
        cabling_review_errors(&cabling, errors, site->counts, arena);
    } else {
        struct crossing crossing;
        subnet_take_routes(subnet, dump, &site->snapshot.wiring, arena);
        fabric_path(fabric_reroute(site->snapshot.fabric, site->snapshot.wiring.devices, arena), 0,
                    1, "", BOTH_WAYS, &crossing);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct node nodes[] = { { .id = 1, .name = "n1" }, { .id = 2, .name = "n2" } };
    struct site site = { .arena = arena_create(), .cluster = { .nodes = nodes, .count = 2 } };
    struct pl_error err;
    cluster_index(&site.cluster, site.arena);
    draw(&site);
    char *rest = arena_strndup(site.arena, (const char *)data, size);
    for (int count = 0; rest && count < 8; count++) {
        char *text = strsep(&rest, "\f");
        struct dump dump = { 0 };
        FILE *file = fmemopen(text, strlen(text), "r");
        if (file && dump_read(file, site.arena, &dump, &err) == 0)
            take(&site, &dump);
        else
            dump_apply_names(&(struct dump){ 0 }, text, site.arena, &err);
        if (file)
            fclose(file);
    }
    arena_destroy(site.arena);
    return 0;
}
