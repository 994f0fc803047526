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

typedef struct {
    const char *kind;
    const Group *group;
    int64_t target_before, delta;
    const char *reason, *detail;
    ExpanderSteps steps;
} Decision;

typedef struct {
    const Group *group; /* NULL if it concerns none */
    const char *reason, *detail;
} Cause;

/* The same verdict on some pods of a class. */
typedef struct {
    const int64_t *object_ids;
    size_t pods;
    const char *verdict;
    LIST(Cause) causes;
} PodVerdict;

typedef struct {
    LIST(Decision) decisions;
    LIST(PodVerdict) pod_verdicts;
    Daemons *daemons; /* by group index: what runs on a new node from the start */
    Texts warnings;
} Plan;
