/* cabling_review.h - what the reviews of cables and of errors share. */
#pragma once
#include "judge/cabling.h"

enum { FLAPS_A_DAY = 3 };

/* A link's defects of late. */
struct link_past {
    const struct defect *open;
    int64_t ended_us;      /* the latest */
    int outages;           /* in the last day */
    bool had_intermittent; /* then it must be quiet for a day, so as not to alert again and again */
};

struct cabling_review {
    const struct cabling *cabling;
    const struct snapshot *snapshot;
    struct arena *arena;
    struct link_past *pasts; /* by cable */
    struct defects changed;
};

bool defect_is_intermittent(const struct defect *defect);
struct cabling_review review_start(const struct cabling *cabling, struct arena *arena);
void review_end(struct cabling_review *review, const struct defect *defect);
/* Begins a defect, or brings the open one up to date. */
void review_report(struct cabling_review *review, const struct defect *open, struct defect found);
/* One that began with the link's present state. */
struct defect link_defect(const struct cabling_review *review, const struct component *link,
                          enum defect_kind kind, const char *value, const char *former);
bool has_stopped_flapping(const struct cabling_review *review, const struct link_past *past,
                          int64_t last_us);
