/* What a pod's namespace and controllers hold right-sizing to: LimitRanges, ResourceQuotas,
 * HorizontalPodAutoscalers and counts of replicas. */
#pragma once

#include "rightsize/objects.h"
#include "rightsize/quotas.h"

/* The tightest that a namespace's LimitRanges say of one resource; 0 where they say nothing. */
typedef struct {
    int64_t min, max, ratio_thousandths;
    bool has_default_limit;
} Bounds;

/* An owner, or what a HorizontalPodAutoscaler scales. */
typedef struct {
    const char *kind, *name;
    const char *api_group; /* NULL unless it is known to be a custom resource */
} Reference;

/* A HorizontalPodAutoscaler's target for the use of a resource, as a share of its request. */
typedef struct {
    const char *scaler;
    Resource resource;
    const char *container; /* NULL for all */
    Reference target;
} Utilization;
typedef LIST(Utilization) Utilizations;

typedef struct {
    Bounds container[RESOURCES], pod[RESOURCES];
    Quotas quotas;
    Utilizations of_custom_resources; /* which may be above any owner that has not been seen */
} NamespaceRules;

typedef struct {
    Arena arena;
    Table namespaces, controllers;
} Constraints;

Constraints *constraints_load(ObjectSource source);
void constraints_free(Constraints *constraints); /* takes NULL */

/* Never NULL. */
const NamespaceRules *constraints_of_namespace(const Constraints *constraints,
                                               const char *namespace);

/* What all the controllers above a pod say of it. */
typedef struct {
    Utilizations utilizations;
    int64_t replicas; /* the most that any of them, or an autoscaler, may ask for; 0 if none says */
    const char *surge; /* a Deployment's maxSurge, or NULL */
} Scaling;

Scaling constraints_scaling(const Constraints *constraints, Arena *arena, const char *namespace,
                            Lineage lineage);

/* The HorizontalPodAutoscaler that scales on this container's use of the resource, or NULL. */
const char *scaling_find_scaler(const Scaling *scaling, const char *container, Resource resource);

/* How many more there may be in a rollout. */
int64_t scaling_surge(const Scaling *scaling, Arena *arena, int64_t replicas);
