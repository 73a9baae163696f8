/* detector.h - steps 1 to 4 for one measure. For the files of judge/ alone. */
#pragma once
#include "judge/state.h"
#include "stats/caps.h"

/* A culprit must lead each rival for the same samples by this many nats: odds of 400 to 1. */
#define LEAD 6.0
/* From this many nats on it is a suspect, and worth a second job. */
#define SUSPICION 5.0
/* A fault's size varies, so what is within a fifth of it is all its own. */
#define SLACK 0.2
/* Users' traffic between two switches can cost this much, for as long as their jobs run. */
#define MOST_OF_TRAFFIC 0.55
#define TRAFFIC_LASTS_US (2 * DAY_US)

struct candidate_key {
    uint64_t id;
    uint32_t kind, from_path;
};

/* What a finding, or a candidate that is being tried, does to a sample that meets it. */
struct effect {
    struct candidate_key key; /* of the one that has the same samples */
    double size, upper_size;  /* the median, and the most that it explains */
    double told_size; /* no more than it was confirmed with: what its own candidate is held to */
    double weight;    /* of a candidate that is being tried; 0 for a finding */
    bool steady, failing;
    bool everywhere; /* it moves the level of a whole group */
};

enum { MOST_EFFECTS = 4 };

/* An observation that some candidate or finding still needs. */
struct kept {
    struct observation seen;
    uint8_t effect_count, meetings[MOST_EFFECTS];
    const struct effect *effects[MOST_EFFECTS];
};

struct entry {
    uint32_t index : 31; /* among the kept */
    uint32_t twice : 1;  /* both ends of its pair met the culprit */
};

/* Enough to prove anything, and a bound on memory. */
enum { MOST_ENTRIES = 1 << 16 };

/* Oldest first, on the heap. */
struct entries {
    struct entry *items;
    size_t count;
};

/* After the cells of stats/shifts.h come those of failure: of single samples, of whole launches. */
enum { FAILURE_SHARES = 4, CELLS = SHIFT_CELLS + 2 * FAILURE_SHARES };

/* The best account of a candidate's samples: from some job on, a share of them is worse. */
struct fit {
    int cell;
    size_t first;    /* entry */
    double weight;   /* the log-likelihood ratio, by which rivals are compared */
    double evidence; /* the same, with no job counted for more than one job can prove */
    size_t needed;   /* the first entry that may yet matter under any cell */
};

/* Every cell's CUSUM over the entries before `next`. */
struct cusum {
    float evidence[CELLS], weights[CELLS];
    uint32_t firsts[CELLS];
    size_t next;
};

struct candidate {
    struct candidate_key key;
    struct entries entries;
    int64_t since_us;   /* its onset, where its oldest entries were let go; else 0 */
    int64_t refuted_us; /* when a change was seen to do no harm, or 0 */
    struct fit fit;
    struct cusum *cusum; /* on the heap, where it has too many entries to go over after each job */
    uint32_t touched_job;
    bool is_listed;
    struct effect effect; /* while it is tried */
    bool of_many;         /* likewise: it stands for many of its nodes, whatever their share */
};

/* A finding, with the samples by which it is reviewed. */
struct watch {
    struct finding *finding;
    struct effect effect;
    struct entries entries;
    int cell;
    bool is_recovering;
    bool is_history; /* it was closed before this pass could have touched it */
};

/* How far the jobs of healthy candidates have strayed: of nodes, of parts of the fabric, or of
 * groups. It is kept apart for when all of the job was off, and when the rest of it was well. */
enum breadth { OF_NODE, OF_PART, OF_GROUP, BREADTHS };
struct luck {
    float jobs;
    struct flukes flukes[2][CELLS];
    float caps[2][CELLS];
};

struct detector {
    struct judge *judge;
    const struct measure *measure;
    struct yardstick *yardstick;
    struct shifts **shifts; /* for each series, made when first needed */
    size_t shifts_count;
    struct luck luck[BREADTHS];
    float load; /* follows the median of what no finding explains */
    size_t nodes_seen;
    bool has_learned; /* since it was last saved */

    int64_t cursor_us; /* samples up to this time have been judged */
    uint32_t job;
    struct kept *kept;
    size_t kept_count, kept_needed;
    struct map *candidates;
    struct candidate **listed; /* those that have entries */
    size_t listed_count;
    struct watch **watches; /* ended ones too, as long as their samples matter */
    size_t watch_count;
};

static inline const struct observation *seen_at(const struct detector *detector,
                                                const struct candidate *candidate, size_t entry)
{
    return &detector->kept[candidate->entries.items[entry].index].seen;
}

/* ---- detector.c */

struct detector *detector_create(struct judge *judge, const struct measure *measure);
void detector_destroy(struct detector *detector); /* accepts NULL */

void detector_judge_job(struct detector *detector, const struct sample *samples, size_t count);
void forget_shifts(struct detector *detector);    /* after the yardstick has learned */
void detector_refresh(struct detector *detector); /* sets the caps, and weighs all again */

/* ---- observe.c */

/* In order of time, and otherwise the same however they were stored. Free the items. */
struct sample_list detector_read(const struct detector *detector, int64_t node, int64_t since_us,
                                 int64_t until_us);
/* How many of the samples belong to the job of the first. */
size_t job_length(const struct sample *samples, size_t count);
void detector_place(const struct detector *detector, const struct observation *observation,
                    struct sample_place *place);
bool detector_observe(struct detector *detector, const struct sample *sample,
                      struct sample_place *place, struct kept *kept);
/* Fills in what a job's samples say of each other, and the levels that pages show. */
void note_job(struct detector *detector, struct kept *kept, size_t count);

/* ---- traffic.c */

/* Sets `met_traffic` in the samples of one job. */
void mark_traffic(const struct detector *detector, struct kept *kept, size_t count);

/* ---- entries.c */

size_t start_of_job(const struct detector *detector, const struct candidate *candidate,
                    size_t last);
/* While its level is a guess. */
bool may_yet_turn_bad(const struct detector *detector, const struct observation *seen);
void reweigh(struct detector *detector, struct candidate *candidate);
void detector_weigh_all(struct detector *detector);
void forget_old_entries(struct detector *detector);
void delist_empty(struct detector *detector);
/* Drops the samples that nothing needs, or with `lazily` only if they have become many. */
void detector_compact(struct detector *detector, bool lazily);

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

/* ---- lessons.c: which samples the yardstick learns from, and when */

/* A young series cannot wait so long, and learns from the first half of its life. */
#define LAG_US (2 * DAY_US)
bool is_grown(const struct series *series, int64_t now_us);

/* Learns from what has become old enough by a time. */
void learn_due(struct detector *detector, int64_t now_us);
/* Gives a level to the series that have none, in the latest job. That begins at `job`. */
void learn_new_series(struct detector *detector, struct kept *job);

/* ---- lessons_doubt.c */

/* Moves the samples that met no suspect to the front, and returns how many they are. */
size_t drop_doubted(struct detector *detector, struct observation *items, size_t count);

/* ---- distance.c */

/* Until its blocks are known, a long path makes suspects of its ends, and must yet be learned. */
bool may_be_far(const struct detector *detector, const struct observation *seen);

/* ---- candidates.c */

void load_changes(struct judge *judge, int64_t since_us);
bool change_concerns(const struct node_change *change, const struct measure *measure);

typedef void candidate_visitor(void *context, struct candidate_key key, bool twice);
void list_candidates(const struct detector *detector, const struct sample_place *place,
                     int64_t time_us, candidate_visitor *visit, void *context);
struct candidate *candidate_find(const struct detector *detector, struct candidate_key key);
struct candidate *candidate_list(struct detector *detector, struct candidate_key key);
struct candidate_key node_key(int64_t node);
uint32_t run_width(struct candidate_key key); /* of neighbours; else 0 */
bool runs_overlap(uint64_t a, uint64_t b);

/* Who the candidate is, by name. Its latest sample tells. */
struct culprit candidate_culprit(const struct detector *detector, const struct candidate *candidate,
                                 struct arena *arena);
const char *candidate_name(const struct detector *detector, const struct candidate *candidate);
struct candidate_key culprit_key(const struct culprit *culprit);
/* Adds the nodes that have got a culprit's change by a time. */
void add_recipients(const struct detector *detector, struct culprit *culprit, int64_t until_us,
                    struct arena *arena);

/* ---- explain.c */

/* Whose effects are set aside in looking at a sample. */
struct view {
    const struct effect *own; /* not this one */
    struct candidate_key key; /* who is looking, or zeros */
    bool adds_up;             /* its fault has been seen on top of others, so they cannot hide it */
};

struct view view_of(const struct candidate *candidate);
bool met_no_other(const struct kept *kept, const struct view *view);
/* The residual less what others explain. False if they leave nothing to go by. */
bool residual_left(const struct kept *kept, const struct view *view, double *residual);
/* The same, and in `room` the largest further fault that the others' could be hiding, or 0. */
bool leave_explained(const struct kept *kept, const struct view *view, bool is_rate,
                     double *residual, double *room);
void add_effect(struct kept *kept, const struct effect *effect, int meetings);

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
};
struct fitted fitted_size(struct detector *detector, const struct entries *entries, size_t first,
                          size_t end, const struct view *view, int cell);
/* Whether a good sample clears its nodes of such a fault, and cannot be a lull in the load. */
bool outweighs_lulls(const struct detector *detector, const struct entries *entries, double size);
/* The most that samples over so long a time can prove, since load does the same for a while. */
double evidence_limit(const struct detector *detector, enum culprit_kind kind,
                      const struct entries *entries, double mean_size, double load,
                      int64_t duration_us);

/* ---- choose.c */

typedef void suspect_visitor(void *context, struct candidate_key key, int64_t since_us);
/* The few candidates that best explain what no finding does, and the nodes that rival them. */
void visit_suspects(struct detector *detector, suspect_visitor *visit, void *context);
/* Confirms the culprits that have proof and a lead. */
void choose_culprits(struct detector *detector);
/* Adds those that have neither yet, and wishes for the jobs that would tell. */
void choose_suspects(struct detector *detector, struct findings *suspects);

/* ---- describe.c: a finding's figures */

/* Of a candidate's samples under a fit. The caller confirms it, or leaves it a suspect. */
struct finding *describe_finding(struct detector *detector, const struct candidate *candidate,
                                 const struct fit *fit, const struct view *view,
                                 struct culprit culprit, struct arena *arena);
/* Counts the job of one entry, and returns the entry after it. */
size_t describe_job(struct detector *detector, struct finding *finding,
                    const struct entries *entries, size_t first, const struct view *view, int cell);
/* Sets its kind, size, share and value from the entries between `first` and `end`. */
void describe_size(struct detector *detector, struct finding *finding,
                   const struct entries *entries, size_t first, size_t end, const struct view *view,
                   int cell);
/* Whether its samples were seen to be well in the days before it began. */
bool was_well(struct detector *detector, const struct finding *finding);
/* Adds the jobs before it began, and from them its last good time. */
void describe_past(struct detector *detector, struct finding *finding);

/* ---- watch.c: the life of a finding */

struct watch *watch_finding(struct detector *detector, struct finding *finding);
/* If a pair is at fault and shares nodes with one that was before, those nodes are. */
void narrow_by_pairs(const struct detector *detector, struct culprit *culprit, bool is_failing);
void confirm_finding(struct detector *detector, const struct candidate *candidate,
                     const struct fit *fit, struct finding *finding);
/* Marks the sample with the findings that it met. With `index`, they take it for their review. */
void explain(const struct detector *detector, struct kept *kept, const struct sample_place *place,
             const size_t *index);
void explain_all(struct detector *detector); /* and weighs them again */
struct effect effect_of(const struct finding *finding);
void end_finding(struct detector *detector, struct watch *watch, int64_t ended_us,
                 int64_t closed_us);
/* When its last member left, or 0 while it has one. */
int64_t emptied_us(const struct culprit *culprit);
/* Once a new finding is set aside: which of the findings within it are still borne out. */
void note_parts_apart(struct detector *detector, const struct finding *whole);
/* Ends those whose nodes `verify` has found well by a time. */
void end_cleared_findings(struct detector *detector, int64_t until_us);
/* Ends those that nothing will measure again. */
void end_moot_findings(struct detector *detector);

/* ---- review.c */

/* After a job: ends the findings whose culprits are well again, and brings the rest up to date. */
void review_findings(struct detector *detector);
void wish_for_recoveries(struct detector *detector);

/* ---- narrow.c */

/* Takes out of a switch or group the paths or nodes that the entries up to `end` show to be well.
 * Returns whether there were any. */
bool narrow_culprit(struct detector *detector, struct watch *watch, size_t end);

/* ---- memory.c */

void detector_load(struct detector *detector);
void detector_save(struct detector *detector);
