/* weigh.h - step 3: how much the samples say for a candidate. */
#pragma once
#include "judge/detector.h"

/* ---- explain.c */

/* Whose effects are set aside in looking at a sample. */
struct view {
    const struct effect *own; /* not this one */
    struct candidate_key key; /* who is looking, or zeros */
    bool stands;              /* it is a finding, and no mere candidate */
    bool evens_out;           /* it is proven and wide, so others count at their usual size */
    double proven_size;       /* of a fault that stands, or 0 */
    bool adds_up;             /* its fault has been seen on top of others, so they cannot hide it */
    bool takes_median;        /* of a steady fault, which what comes and goes does not move */
};

struct view view_of(const struct candidate *candidate);
struct view view_of_watch(const struct watch *watch);
bool met_no_other(const struct kept *kept, const struct view *view);
/* The residual less what others explain. False if they leave nothing to go by. */
bool residual_left(const struct kept *kept, const struct view *view, double *residual);
/* The same, and in `room` the largest further fault that the others' could be hiding, or 0. */
bool leave_explained(const struct kept *kept, const struct view *view, bool is_rate,
                     double *residual, double *room);
void add_effect(struct kept *kept, const struct effect *effect, int meetings);
/* The size of a fault with that toll, on a sample that should have had this slowness. */
double size_of_toll(struct toll toll, double expected);

/* ---- weigh.c */

double threshold_of(const struct detector *detector); /* in nats */
bool has_proof(const struct detector *detector, const struct candidate *candidate,
               const struct fit *fit);

/* Sums each cell's ratios over the job of one entry, and returns the entry after that job. */
size_t weigh_job(struct detector *detector, const struct entries *entries, size_t first,
                 const struct view *view, float sums[restrict CELLS]);
struct fit weigh(struct detector *detector, const struct candidate *candidate,
                 const struct view *view);
/* The same, going on from where the sums have got to. */
struct fit weigh_on(struct detector *detector, const struct candidate *candidate,
                    const struct view *view, struct cusum *cusum);
/* What one sample says for a cell, or 0 if nothing. */
double sample_ratio(struct detector *detector, struct entry entry, const struct view *view,
                    int cell);

bool cell_is_failing(int cell);
bool cell_is_steady(int cell); /* nearly all of the samples are bad */
double cell_share(int cell);
double cell_size(int cell);
int first_cell(const struct detector *detector); /* of a size that is worth telling */

/* ---- luck.c: how much one job can prove */

enum breadth breadth_of(enum culprit_kind kind);
/* The cells from this one on are of faults that the rest of the sample's job did not show. */
int first_cell_alone(const struct observation *seen);

void count_job(struct detector *detector, struct candidate_key key);
/* Learns from the job before a candidate's latest, as far as the latest shows that it was a fluke.
 */
void learn_luck(struct detector *detector, const struct candidate *candidate);
void fade_luck(struct detector *detector); /* once a day */
void set_caps(struct detector *detector);

/* ---- size.c */

/* Whether a fault of that size and share is worth telling, and has outlasted any load. */
bool is_large(const struct detector *detector, const struct candidate *candidate, int cell,
              double size);
bool has_lasted(const struct detector *detector, const struct candidate *candidate,
                const struct fit *fit, double size, double load);
/* Whether some steady fault fits the entries from `first` on far better than a harmless one. */
bool leads_harmless(struct detector *detector, const struct entries *entries, size_t first,
                    const struct view *view);
/* The size that the entries from `first` to `end` show, finer than the cell's. */
struct fitted {
    double size;
    double upper; /* the most that it explains of a sample */
    double low;   /* what three in four samples show, beyond the load of their time */
    double load;  /* how much of the size may be load */
    struct toll toll;
};
struct fitted fitted_size(struct detector *detector, const struct entries *entries, size_t first,
                          size_t end, const struct view *view, int cell);
/* A steady fault's as an admin would work it out from the matrix: the median of the samples that
 * met it alone, by today's yardstick. */
double plain_size(const struct detector *detector, const struct entries *entries, size_t first,
                  size_t end, const struct view *view, double fit);
/* That of a steady fault where both ends of a pair met it. NAN if too few did. */
double twice_size(const struct detector *detector, const struct entries *entries, size_t first,
                  size_t end, const struct view *view);
/* Whether a good sample clears its nodes of such a fault, and cannot be a lull in the load. */
bool outweighs_lulls(const struct detector *detector, const struct entries *entries, double size);
/* The most that samples over so long a time can prove, since load does the same for a while. */
double evidence_limit(const struct detector *detector, enum culprit_kind kind,
                      const struct entries *entries, double mean_size, double load,
                      int64_t duration_us);

/* ---- traffic.c */

/* Sets `met_traffic` in the samples of one job. */
void mark_traffic(const struct detector *detector, struct kept *kept, size_t count);
