/* The state of sizing one pod, and the function through which each step changes a value. */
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
    const UsageSummary *summary; /* NULL without data */
    const char *hpa;             /* an HPA that scales on it, so that it must not change; or NULL */
} ContainerResource;

typedef struct {
    const SizingPolicy *policy;
    const ClusterCapacity *capacity;
    const NamespaceRules *rules;
    Arena *arena;
    SizedPod *pod;
    LIST(ContainerResource) resources[RESOURCES]; /* in the order of the pod's containers */
    Changes changes;
    int64_t replicas, most_pods; /* of its workload: normally, and during a rollout */
} PodSizing;

typedef struct {
    Step step;
    AmountField field;
    int64_t value;
    const char *reason, *detail;
    bool is_held; /* recorded, and not applied */
} Proposal;

/* Records the proposal, and applies it unless it is held. Does nothing if the value is the same. */
void sizing_propose(PodSizing *sizing, const ContainerResource *item, Proposal proposal);

const char *sizing_format_amount(const PodSizing *sizing, const ContainerResource *item,
                                 int64_t amount);

/* Steps 1 to 5, for a resource that has usage. */
void usage_steps_run(PodSizing *sizing, const ContainerResource *item);

/* Step 6, for the whole pod. */
void bounds_enforce(PodSizing *sizing);
