/* What the steps of sizing share while they work on one pod. */
#pragma once

#include "rightsize/reasons.h"
#include "rightsize/sizing.h"

/* One resource of one container. */
typedef struct {
    Container *container;
    Resource resource;
    Amounts *amounts; /* the container's `sized` */
    Amounts declared;
    const char *workload;
    const Advice *advice; /* NULL without data */
    const char *scaler;   /* the HorizontalPodAutoscaler that it is left to, or NULL */
} Subject;

typedef struct {
    const SizingPolicy *policy;
    const Rooms *rooms;
    const NamespaceRules *rules;
    Arena *arena;
    SizedPod *pod;
    LIST(Subject) subjects[RESOURCES]; /* in the order of the pod's containers */
    Changes changes;
    int64_t replicas, most_pods; /* like this one: as a rule, and in a rollout */
} Draft;

typedef struct {
    Step step;
    AmountField field;
    int64_t value;
    const char *reason, *detail;
    bool is_held; /* recorded, and not applied */
} Proposal;

/* The one way in which a value changes. A proposal of the value that it has is no change. */
void draft_propose(Draft *draft, const Subject *subject, Proposal proposal);

const char *draft_amount(const Draft *draft, const Subject *subject, int64_t amount);

/* Steps 1 to 5, for a subject that has data. */
void steps_follow_usage(Draft *draft, const Subject *subject);

/* Step 6, for the whole pod. */
void bounds_enforce(Draft *draft);
