/* evidence.h - why the judge believes an incident. docs/judging.md describes each member.
 * Values are in the unit of the incident's worst measure, and NAN where there is none. */
#pragma once
#include "base/text.h"
#include "model/defect.h"
#include "model/finding.h"
#include "model/judging.h"
#include "model/subnet.h"

struct evidence_measure {
    const struct measure *measure;
    double change;
    double size; /* by which they are ordered */
};

struct evidence_launches {
    const char *stack;
    int total, slow, failed;
};

struct evidence_contrast {
    const char *name; /* NULL for none */
    const char *against;
    double yardstick, ratio, at_least;
    const struct contrast *rule;           /* NULL once it has left the configuration */
    const char *wrong_path, *set_up_fault; /* what was seen of the launches, or NULL */
    bool is_floor; /* the yardstick is a group's `expect`, and there is no rule */
};

struct evidence_hardware {
    const char *node, *fact, *value, *expected;
};

/* Who did and did not get one of the incident's causes. */
struct evidence_change {
    struct strings affected_with, affected_without, others_with, others_without;
    const struct fabric_change *in_fabric; /* if that is what it is */
    const char *marked_switch;             /* of a mark on one */
    bool is_symptom;                       /* it says no more than one of the incident's defects */
};

/* The switch or link that is to blame, or the node's own cable. */
struct evidence_part {
    struct defect_end ends[2]; /* as a defect's; a GUID is 0 where no dump has shown it */
    int level;
    bool is_set;    /* of parallel switches */
    bool is_routed; /* the figures are of pairs that surely crossed a link */
};

struct evidence {
    double before, after, peers;
    int reruns;
    const struct job_value *series; /* oldest first */
    size_t series_count;
    struct evidence_measure *measures; /* worst first */
    size_t measure_count;
    struct evidence_launches *launches; /* the culprit's, then those of the other stacks */
    size_t launches_count;
    double worst_launch; /* as a multiple of the usual */
    const char *failure; /* the latest one's message, or NULL */
    struct evidence_contrast contrast;
    struct evidence_hardware *hardware;
    size_t hardware_count;
    struct evidence_change *changes; /* one for each cause */
    size_t recent_causes; /* how many of them are of the time when it got worse, or all */

    double share;        /* of the culprit's samples that are bad */
    const char *group;   /* whose figures these are, where it has nodes of several; or NULL */
    enum path from_path; /* only paths of this class or beyond are bad; or unknown */
    const char *twins;   /* the links or switches that the samples cannot tell from the culprit */
    const struct defect *defect; /* what the fabric's own tools show, or NULL */
    struct evidence_part part;
    bool lacks_topology; /* the nodes stand in for a switch that is not known */
    bool is_pair;        /* two nodes that are bad together */
    bool is_wide;        /* most of a group, or a stack */
    bool stack_is_alone; /* another stack is well */
    bool is_lone_host;
    bool is_from_first_sample; /* nothing of the kind was measured before it began */
};
