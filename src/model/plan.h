/* What the planner hands back: what to do, what that beat, and why the rest was left alone. */
#pragma once

#include "model/cluster.h"

typedef struct {
    int position;
    const char *expander;
    const Group *group;
    int64_t nodes, pods;
    bool has_score, kept;
    double score;
} ExpanderStep;
typedef LIST(ExpanderStep) ExpanderSteps;

/* What to do about a removal in this pass, whether it is new or under way. */
typedef struct {
    Removal removal; /* a new one gets its IDs when it is recorded */
    enum {
        REMOVAL_PROCEED,
        REMOVAL_ABANDON, /* the plan no longer holds */
        REMOVAL_FAIL,
        REMOVAL_MISS, /* the target was lowered, and this instance was not the one to go */
    } next;
    const char *reason, *detail; /* unless it proceeds */
    Pods awaited;                /* must be gone before the instance may go */
    Pods evictions;              /* those of them that their budgets let go now */
    Pods daemon_evictions;       /* a courtesy at the end; nothing waits for them */
} RemovalStep;

#define DECISION_CREATE_GROUP "create-group"
#define DECISION_DELETE_GROUP "delete-group"

typedef struct {
    const char *kind;
    const Group *group;
    int64_t target_before, delta;
    const char *reason, *detail;
    ExpanderSteps steps;
    RemovalStep *removal;      /* NULL unless it removes an instance */
    int64_t new_nodes;         /* that it brings; 0 unless it is a scale-up */
    int64_t counted_deletions; /* when it gives up their places: how many the provider counts */

    int64_t id; /* set when it is recorded, like the UID of a live decision */
    const char *uid;
} Decision;

/* What a removal takes away: the node, or else the instance. NULL for any other decision. */
static inline const char *decision_subject(const Decision *decision) {
    const Instance *instance = decision->removal ? decision->removal->removal.instance : NULL;
    return !instance ? NULL : instance->node ? instance->node->name->text : instance->name;
}

typedef struct {
    const Group *group; /* NULL if it concerns none */
    const char *reason, *detail;
    const Node *node; /* the present node that has room, or NULL */
} Cause;
typedef LIST(Cause) Causes;

/* The same verdict on some pods of a class. */
typedef struct {
    const int64_t *object_ids;
    size_t pods;
    const char *verdict;
    const char *first_pod; /* of the class */
    Causes causes;
    Causes unfit; /* with a scale-up: the groups that were no option */
} PodVerdict;

typedef struct {
    const char *verdict, *reason, *detail;
    int64_t idle_since; /* 0 unless it is unneeded */
    const Pod *blocker; /* the pod that keeps it, or NULL */
} NodeVerdict;

typedef struct {
    const Group *group, *other;
    const char *field, *detail; /* NULL if the two are similar */
} Similarity;

typedef LIST(const Node *) Nodes;

typedef struct {
    LIST(Decision) decisions;
    LIST(RemovalStep *) removals;
    Nodes nodes_to_release; /* they bear the marks of a drain that is no longer open */
    LIST(const Instance *) instances_to_spare;
    Nodes soft_taints_to_set, soft_taints_to_clear;

    LIST(PodVerdict) pod_verdicts;
    PodClasses distrusted;
    NodeVerdict *node_verdicts; /* by node; NULL in a plan that is only for growth */
    Daemons *daemons;           /* by group: what runs on a new node from the start */
    LIST(Similarity) similarities;
    Texts warnings;
} Plan;
