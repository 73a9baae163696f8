#include "support/toy_site.h"
#include "api/api.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "cycle/judge.h"
#include "notify/post.h"
#include "query/incidents.h"
#include "render/json.h"
#include "store/incidents.h"
#include "support/unit.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

void site_note(const struct toy_site *site, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (site->is_verbose)
        print_message("%s  %s\n", time_iso(toy.true_us).text,
                      arena_vprintf(site->arena, format, args));
    va_end(args);
}

/* ---- The daemon */

void site_configure(struct toy_site *site, const char *yaml)
{
    struct pl_error err;
    struct config *config =
        config_parse(arena_printf(site->arena,
                                  "cluster: {scheduler: slurm, budget: unlimited, spool_keep: 1h}\n"
                                  "builtin_checks: false\n"
                                  "notify: {pager: {command: 'true'}}\n%s",
                                  yaml),
                     site->folder, &err);
    if (!config)
        fail_msg("%s", err.text);
    config_destroy(site->config);
    site->config = config;
}

static void start(struct toy_site *site)
{
    struct pl_error err;
    site->store = store_open(site->folder, STORE_WRITE, &err);
    if (!site->store || cycle_open(site->folder, CYCLE_DAEMON, &site->cycle, &err) <= 0)
        fail_msg("%s", err.text);
}

static void stop(struct toy_site *site)
{
    cycle_close(site->cycle);
    store_close(site->store);
}

void site_open(struct toy_site *site, uint64_t seed, bool is_verbose)
{
    *site = (struct toy_site){ .arena = arena_create(), .is_verbose = is_verbose };
    const char *scratch = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
    site->folder = mkdtemp(arena_printf(site->arena, "%s/plumbline-toy-XXXXXX", scratch));
    assert_non_null(site->folder);
    log_set_level(is_verbose ? LEVEL_INFO : LEVEL_ERROR);
    toy_reset(seed);
    site_configure(site, TOY_CHECKS);
    start(site);
}

void site_close(struct toy_site *site)
{
    struct pl_error ignored;
    stop(site);
    config_destroy(site->config);
    folder_remove(site->folder, &ignored);
    arena_destroy(site->arena);
    toy_reset(0);
}

void site_restart(struct toy_site *site, int64_t after_us)
{
    site_note(site, "restart");
    stop(site);
    toy.true_us += after_us;
    start(site);
}

void site_upgrade(struct toy_site *site)
{
    struct pl_error err;
    site_note(site, "upgrade");
    if (store_begin(site->store, &err) < 0 ||
        store_end(site->store, judge_forget(site->store, &err), &err) < 0)
        fail_msg("%s", err.text);
    site_restart(site, MINUTE_US);
}

/* ---- Time */

static void hear(struct toy_site *site, const struct notice *notice)
{
    struct toy_alert *alert = arena_push(site->arena, site->alerts, site->alert_count);
    *alert = (struct toy_alert){ notice->event, notice->incident.id,
                                 .summary = arena_strdup(site->arena, notice->incident.summary) };
    for (size_t i = 0; i < notice->incident.nodes.count; i++)
        strings_add(&alert->nodes, site->arena,
                    arena_strdup(site->arena, notice->incident.nodes.items[i]));
    site_note(site, "    alert: %" PRId64 " %s: %s", alert->incident,
              incident_event_names[alert->event], alert->summary);
}

static void deliver(struct toy_site *site)
{
    const struct channel *channel = site->config->channels;
    for (bool is_holding, more = true; more;) {
        struct message message = { 0 };
        struct pl_error err;
        if (post_next(site->store, site->config, channel, clock_unix_us(), site->arena, &message,
                      &is_holding, &err) < 0 ||
            (message.count &&
             store_outbox_record(site->store, channel->name, &(struct channel_health){ 0 },
                                 OUTBOX_SENT, &err) < 0))
            fail_msg("%s", err.text);
        for (size_t i = 0; i < message.count; i++)
            hear(site, &message.notices[i]);
        more = message.count;
        message_free(&message);
    }
}

void site_turn(struct toy_site *site, int64_t after_us)
{
    int64_t retention_us = site->config->retention_us;
    toy.true_us += after_us;
    for (size_t i = 0; retention_us && i < toy.sample_count; i++)
        toy.samples[i].may_be_gone |= toy.true_us - toy.samples[i].time_us > retention_us;
    cycle_turn(site->cycle, site->store, site->config, clock_unix_us());
}

void site_sweep(struct toy_site *site, int sweeps)
{
    for (int i = 0; i < sweeps; i++) {
        site_turn(site, SWEEP_US);
        for (int round = 0; round < 2 && toy_run_jobs(); round++)
            site_turn(site, MINUTE_US);
        deliver(site);
    }
}

/* ---- Commands and questions */

int64_t site_command(struct toy_site *site, const char *name, json_t *args, const char *key)
{
    struct call call = { .store = site->store,
                         .config = site->config,
                         .now_us = clock_unix_us(),
                         .who = "admin",
                         .arena = site->arena };
    struct reply reply;
    struct pl_error err = { 0 };
    struct text typed = { 0 };
    text_add_json(&typed, args);
    site_note(site, "plumbline %s %s", name, text_finish(&typed, site->arena));
    if (api_invoke(api_find(name), &call, args, &reply, &err) < 0)
        fail_msg("seed %" PRIu64 ": %s", toy.seed, err.text);
    int64_t number = key ? json_get_integer(reply.answer, key) : 0;
    reply_free(&reply);
    json_decref(args);
    return number;
}

int64_t site_import(struct toy_site *site, const char *check, int64_t end_us, int sweeps,
                    int slow_sweeps)
{
    struct text csv = { 0 };
    text_add(&csv, "time,check,stack,metric,bytes,ranks,threads,node_count,unit,node,peer,value\n");
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int i = 0; i < TOY_NODES; i++) {
            const struct toy_node *a = &toy.nodes[i];
            const struct toy_node *b = &toy.nodes[(i + 1 + sweep % (TOY_NODES - 1)) % TOY_NODES];
            text_printf(&csv, "%s,%s,default,latency,8,2,1,2,us,%s,%s,%.9f\n",
                        time_iso(end_us - sweep * SWEEP_US).text, check, a->name, b->name,
                        toy_latency(sweep < slow_sweeps ? MAX(a->slowdown, b->slowdown) : 1));
        }
    }
    const char *path = path_resolve(site->folder, "history.csv", site->arena);
    struct pl_error err;
    assert_int_equal(file_write(path, csv.data, csv.length, 0600, &err), 0);
    text_free(&csv);
    site_note(site, "history of %s up to %s, with %d of %d sweeps as now", check,
              time_iso(end_us).text, slow_sweeps, sweeps);
    return site_command(site, "import", json_pack("{s:s}", "files", path), "id");
}

struct survey site_survey(const struct toy_site *site)
{
    return survey_start(site->store, site->config, clock_unix_us(), site->arena);
}

struct incident_list site_incidents(const struct toy_site *site, const struct toy_node *node)
{
    struct survey survey = site_survey(site);
    const char *name = node ? node->name : NULL;
    struct incident_list list;
    struct pl_error err;
    if (incidents_find(&survey, &(struct incident_search){ .nodes = { &name, node != NULL } },
                       &list, &err) < 0)
        fail_msg("%s", err.text);
    return list;
}

struct incident site_incident(const struct toy_site *site, int64_t id)
{
    struct incident incident;
    struct pl_error err;
    if (store_incident(site->store, id, site->arena, &incident, &err) < 0)
        fail_msg("%s", err.text);
    return incident;
}
