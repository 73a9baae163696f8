/* parts.h - what the files of doctor/ share. */
#pragma once
#include "doctor/doctor.h"
#include "model/cluster.h"
#include "model/job.h"

struct doctor {
    struct store *store;
    const struct config *config;
    const struct doctor_request *request;
    struct arena *arena;
    struct diagnosis *diagnosis;
    struct strings listed; /* every node that the scheduler has */
    struct cluster cluster;
};

/* `advice` says how to mend it, or is NULL. */
void doctor_note(struct doctor *doctor, enum diagnosis_grade grade, const char *subject,
                 const char *advice, const char *format, ...) PL_PRINTF(5);

/* Runs a real job of two nodes in each group, with every stack, and waits for them. */
int doctor_run_trials(struct doctor *doctor, struct pl_error *err);

/* Notes what a final job shows. */
int doctor_read_trial(struct doctor *doctor, const struct job *job, struct pl_error *err);
