/* toy_site.h - the real cycle, commands and outbox on the toy cluster. What goes wrong in them
 * fails the cmocka test. */
#pragma once
#include "config/load.h"
#include "cycle/cycle.h"
#include "model/incident_list.h"
#include "query/survey.h"
#include "support/toy_cluster.h"

#include <jansson.h>

#define SWEEP_US (6 * HOUR_US)

/* What the one channel was sent. */
struct toy_alert {
    enum incident_event event;
    int64_t incident;
    struct strings nodes;
    const char *summary;
};

struct toy_site {
    struct arena *arena;
    const char *folder;
    struct config *config;
    struct store *store;
    struct cycle *cycle;
    bool is_verbose;
    struct toy_alert *alerts;
    size_t alert_count;
};

/* The check that the toy cluster answers. */
#define TOY_CHECKS "checks: {pairs: {pattern: 'latency:8', layout: pairs, rounds: 3, every: 6h}}\n"

/* Resets the cluster too, and runs TOY_CHECKS. */
void site_open(struct toy_site *site, uint64_t seed, bool is_verbose);
void site_close(struct toy_site *site);

/* A line of its story, if it is verbose. */
void site_note(const struct toy_site *site, const char *format, ...) PL_PRINTF(2);

/* Reloads, with YAML for all but the scheduler and the channel. */
void site_configure(struct toy_site *site, const char *yaml);
void site_restart(struct toy_site *site, int64_t after_us);
/* As a new version whose judge cannot read the old one's memory. */
void site_upgrade(struct toy_site *site);

/* One turn of the cycle. */
void site_turn(struct toy_site *site, int64_t after_us);
/* Each is a sweep, two rounds of what it made the judge wish for, and their alerts. */
void site_sweep(struct toy_site *site, int sweeps);

/* Takes over `args`. Returns the answer's member `key`, if that is given. */
int64_t site_command(struct toy_site *site, const char *name, json_t *args, const char *key);

/* Imports a check's sweeps up to a time, the last `slow_sweeps` of them with the nodes' present
 * slowdowns. Returns the import's id. */
int64_t site_import(struct toy_site *site, const char *check, int64_t end_us, int sweeps,
                    int slow_sweeps);

struct survey site_survey(const struct toy_site *site);
/* The open ones of a node, or (NULL) of any. */
struct incident_list site_incidents(const struct toy_site *site, const struct toy_node *node);
struct incident site_incident(const struct toy_site *site, int64_t id);
