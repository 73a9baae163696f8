/* request_samples.h - what the jobs of one request have measured. */
#pragma once
#include "cycle/requests.h"

struct job_sample {
    struct sample sample;
    const struct job *job;
    const struct run *run;
};

/* One measure's samples. */
struct measure_samples {
    const struct measure *measure;
    struct job_sample *items;
    size_t count;
};

struct request_samples {
    struct runs *runs; /* for each of the round's jobs */
    struct measure_samples *measures;
    size_t measure_count;
};

/* In the turn's arena. */
int request_samples_read(const struct round *round, struct request_samples *samples,
                         struct pl_error *err);
