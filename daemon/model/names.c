/* names.c - how each of the model's enumerations is spelt in JSON, CSV and the database. */
#include "model/cluster.h"
#include "model/coverage.h"
#include "model/import.h"
#include "model/incident.h"
#include "model/job.h"

const char *const better_names[] = { "lower", "higher", "neither" };
const char *const outcome_names[] = { "ok", "timed_out", "crashed", "corrupt", "not_started" };
const char *const path_names[] = { "unknown", "same_node", "same_switch",
                                   "across",  "across_3",  "across_4" };
const char *const fault_names[] = { "unknown", "node", "setup" };

const char *const node_state_names[] = { "unlisted", "idle",    "planned", "busy",
                                         "reserved", "drained", "down",    "powered_off" };

const char *const job_purpose_names[] = { "sweep", "stack", "confirm", "run", "verify", "doctor" };
const char *const job_state_names[] = { "planned", "submitting", "queued",   "running",
                                        "done",    "failed",     "cancelled" };
const char *const pairing_names[] = { "rotate", "across", "all" };

const char *const incident_state_names[] = { "suspect", "dismissed", "open", "resolved",
                                             "accepted" };
const char *const severity_names[] = { "info", "warning", "critical" };
const char *const incident_kind_names[] = { "slow",     "erratic", "failing", "contrast",
                                            "hardware", "stale",   "setup" };
const char *const scope_names[] = { "node", "link", "switch", "group", "stack", "cluster" };
const char *const incident_event_names[] = { "none", "opened", "updated", "resolved" };

const char *const freshness_names[] = { "fresh", "pending", "stale", "unwatched" };
const char *const import_state_names[] = { "unfinished", "done", "undone" };
