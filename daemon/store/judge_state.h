/* judge_state.h - what the judge remembers between passes, and how to tell that it has work. */
#pragma once
#include "judge/judge.h"
#include "store/store.h"

/* Fills in the page by its key. It has a size of 0 if there is none. */
int store_page(struct store *store, struct arena *arena, struct page *page, struct pl_error *err);
int store_page_put(struct store *store, const struct page *page, struct pl_error *err);

/* Drops every page. The judge then takes up from its findings. */
int store_pages_clear(struct store *store, struct pl_error *err);

/* Numbers that differ once there is news for the judge. */
struct judge_stamp {
    int64_t last_run;
    int64_t imports;
    int64_t notes; /* marks, clearances, the fabric's graph, and retired and renamed nodes */
    int64_t facts;
    int64_t hardware; /* facts of ports, counters and defects */
};

int store_judge_stamp(struct store *store, struct judge_stamp *stamp, struct pl_error *err);

/* 0 if the run has been pruned. */
int store_job_of_run(struct store *store, int64_t run, int64_t *job, struct pl_error *err);

/* The last that channels were to hear of the incident, or EVENT_NONE. */
int store_last_told(struct store *store, int64_t incident, enum incident_event *event,
                    struct pl_error *err);
