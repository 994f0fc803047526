/* What the latest pass saw that right-sizing must respect. Before any pass there is nothing. */
#pragma once

#include "rightsize/pod.h"

/* The tightest that a namespace's LimitRanges say of one resource; 0 where they say nothing. */
typedef struct {
    int64_t min, max, ratio_thousandths;
    bool has_default_limit;
} Bounds;

typedef struct {
    Bounds container[RESOURCES], pod[RESOURCES];
    bool has_cpu_limit_quota, quota_spares_best_effort;
} NamespaceRules;

typedef struct {
    const char *key, *value, *effect; /* a label has no effect */
} NodeMark;

/* A new node of a group. */
typedef struct {
    const char *group;
    int64_t room[RESOURCES]; /* what its daemons leave */
    LIST(NodeMark) marks;
} NodeSize;

typedef struct {
    Arena arena;
    Owners owners;
    Table namespaces, scalers;
    LIST(NodeSize) nodes;
} Restraints;

/* Errors stick to the database. */
Restraints *restraints_load(Db *db);
void restraints_free(Restraints *restraints); /* takes NULL */

/* Never NULL. */
const NamespaceRules *restraints_of_namespace(const Restraints *restraints, const char *namespace);

/* The HorizontalPodAutoscaler that scales on this container's use of the resource, or NULL. */
const char *restraints_find_scaler(const Restraints *restraints, const char *namespace,
                                   Lineage lineage, const char *container, Resource resource);

/* By the pod's nodeSelector and tolerations. */
bool node_size_suits(const NodeSize *node, const SizedPod *pod);
