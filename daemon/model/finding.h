/* finding.h - what the judge holds against one culprit in one measure. An incident gathers the
 * findings of one fault. Sizes are logarithms of slowness: 0.26 is 30% slower. */
#pragma once
#include "model/fabric.h"
#include "model/incident.h"

/* Stored by name. Of culprits that explain the same samples, the earlier here is named. */
enum culprit_kind {
    CULPRIT_CHANGE, /* the nodes that got a change, each from its own moment */
    CULPRIT_NODE,
    CULPRIT_PAIR, /* nodes that are bad only together, or that never part */
    CULPRIT_LINK,
    CULPRIT_SWITCH,
    CULPRIT_NEIGHBOURS, /* a run of node names, which stands in for a switch that is not known */
    CULPRIT_GROUP,
    CULPRIT_STACK, /* of a contrast */
};
extern const char *const culprit_kind_names[8];

/* With no topology, neighbours stand in for one. */
static inline bool kind_is_switch(enum culprit_kind kind)
{
    return kind == CULPRIT_SWITCH || kind == CULPRIT_NEIGHBOURS;
}

struct member {
    int64_t node, since_us;
    int64_t until_us; /* when it was seen to be well again without the change, or 0 */
    int64_t leaf; /* tells a run's leaves apart, if the paths between them are bad too; else 0 */
};

/* Text that does not apply is "". */
struct culprit {
    enum culprit_kind kind;
    const char *name;  /* of a switch, link or stack, or of the fact that changed */
    const char *value; /* that the fact got; or the links or switches that may as well be meant */
    const char *group;
    /* Of a group: its members are at fault each by itself, and the rest are well. Of neighbours:
     * they may be only some of their switch's nodes. */
    bool is_some;
    int64_t mark; /* in place of a fact */
    /* Only paths of this class or beyond; of neighbours, only those that leave them. Or unknown. */
    enum path from_path;
    struct member *members; /* by node id: those affected, never their innocent partners */
    size_t member_count;
};

/* The culprit's samples in one job. */
struct job_value {
    int64_t time_us;
    double value, expected; /* the value is NAN where the launch failed */
    int64_t bad;
};
enum { FINDING_JOBS = 24 };

struct launch_counts {
    int64_t total, slow, failed;
    double worst; /* the size of the slowest that ended */
};

/* A fault may add a fixed delay to a time, or cap a rate, and so cost fast paths the most. Each is
 * in the measure's unit, or 0 where the fault keeps to one ratio. */
struct toll {
    double delay, cap;
    int64_t is_plain; /* its samples show that, and do not merely leave it open */
};

struct finding {
    int64_t id, incident; /* 0 until stored */
    int64_t measure;      /* 0 for hardware */
    enum incident_kind kind;
    enum severity severity; /* of hardware and contrasts, which know their own */
    struct culprit culprit;

    double size, share;    /* so much worse, in so many of its samples */
    double fit_size;       /* what the judge works with: steadier than a few samples; not stored */
    double scatter;        /* how much more of a sample it may explain; not stored */
    struct toll toll;      /* not stored */
    double twice_size;     /* where both ends of a pair meet it, or 0 if not known; not stored */
    double inner_evidence; /* that the paths between its run's leaves have it; not stored */
    double first_size;     /* as it was confirmed */
    double former_size; /* of the finding that this one followed when the fault got worse, or 0 */
    double value;       /* what it measures now, or NAN */
    double yardstick;   /* what a contrast holds that against */

    /* Until it is confirmed it is a suspect. It ends with its first good sample, and is closed
     * once later ones have borne that out. */
    int64_t last_good_us, began_us, confirmed_us, ended_us, closed_us;
    int64_t shown_us;  /* its second bad job, since the first may have been a wild run; or 0 */
    int64_t judged_us; /* its latest sample */
    bool live;         /* that sample was measured here, not imported */
    bool stands_apart; /* a wider fault that was found later does not explain it */
    int64_t bad_jobs;
    int64_t failed_run; /* the latest, or 0 */
    struct launch_counts launches;
    struct job_value jobs[FINDING_JOBS]; /* the latest, oldest first */
    size_t job_count;

    /* Of hardware: the fact or counter, its value and the right one. Of a contrast: its name;
     * the wrong path that was taken, or EFFECT_NONE and the set-up's fault; and the name of its
     * yardstick. Else "". */
    const char *subject, *found, *expected;
};

struct findings {
    struct finding **items;
    size_t count;
};

/* With every text "" and every figure unknown. */
struct finding *finding_create(struct arena *arena);
void findings_add(struct findings *findings, struct arena *arena, struct finding *finding);

bool finding_is_failing(const struct finding *finding);
/* Why a contrast that failed says nothing of the fabric, or NULL. */
const char *finding_set_up_fault(const struct finding *finding);
/* As users read it: new/old - 1 in the measure's own unit. */
double change_of_size(const struct measure *measure, double size);
/* The sizes of other faults are estimates too, so a fault is told by the median of the `count`
 * samples that met it alone. If those are too few, it is told by the estimate from all. */
double size_to_tell(double median, size_t count, double estimate);

/* Where one sample was taken. */
struct sample_place {
    const struct node *const *nodes; /* one, a pair, a set, or none */
    size_t node_count;
    bool is_pair;
    const struct fabric *fabric;
    struct crossing crossing; /* for one node by itself, its leaf */
    const struct node *ends[2];
};

/* `set` is the nodes of a sample that has a set of them. The place must not be moved. */
void sample_place_find(struct sample_place *place, const struct cluster *cluster,
                       const struct fabric *fabric, const struct measure *measure, int64_t subject,
                       int64_t peer, const struct node *const *set, size_t set_count);

/* How often a sample met the culprit: 0, 1, or 2 for a pair with both ends at fault. */
int culprit_meetings(const struct culprit *culprit, const struct sample_place *place,
                     int64_t time_us);

static inline bool culprit_is_part(const struct culprit *culprit) /* of the fabric */
{
    return culprit->kind == CULPRIT_LINK || culprit->kind == CULPRIT_SWITCH;
}

/* NULL unless the culprit is one node. */
static inline const struct node *culprit_node(const struct cluster *cluster,
                                              const struct culprit *culprit)
{
    return culprit->kind == CULPRIT_NODE ? cluster_node(cluster, culprit->members[0].node) : NULL;
}

struct member *culprit_member(const struct culprit *culprit, int64_t node); /* or NULL */
/* Does nothing if it is one already. The members must have come by this call alone. */
void culprit_add_member(struct culprit *culprit, struct arena *arena, struct member member);
bool culprits_match(const struct culprit *a, const struct culprit *b);
size_t culprits_shared_nodes(const struct culprit *a, const struct culprit *b);
bool culprits_share_node(const struct culprit *a, const struct culprit *b);
