/* All that the planner knows: the cluster as the views show it at one pass. It is loaded once and
 * never changed. Every list has a fixed order, so equal inputs give equal plans. */
#pragma once

#include "model/shape.h"

typedef struct Group Group;

typedef struct {
    int64_t object_id;
    const char *name;
    const Shape *shape;
    bool is_expendable;
} Pod;

/* A real node, or a group's template. */
typedef struct {
    int64_t object_id;  /* 0 for a template */
    const Symbol *name; /* for a template, one that no real node can have */
    const Group *group; /* NULL if it is in none */
    Labels labels;
    Taints taints;
    int64_t *capacity, *allocatable; /* by resource index */
    bool takes_pods;                 /* ready, and not on its way out */
    LIST(Pod) pods;
} Node;

struct Group {
    size_t index; /* in the cluster's groups */
    int64_t object_id;
    const char *id;
    int64_t min_size, max_size, target_size;
    int64_t upcoming;      /* nodes on their way */
    int64_t last_increase; /* the number of its latest recent decision to grow, or 0 */
    const char *fault_reason, *fault_detail; /* NULL unless it must be left alone */
    Node template;
    const Node *model_node; /* the live node that gave the template its numbers, if one did */
};

/* Waiting pods of one shape. */
typedef struct {
    const Shape *shape;
    const char *first_pod;     /* NAMESPACE/NAME */
    LIST(int64_t) object_ids;  /* the oldest pod first */
    const char *ignore_reason; /* NULL if they should get a node */
} PodClass;

typedef struct {
    const char *name; /* NAMESPACE/NAME */
    const Shape *shape;
} Daemon;
typedef LIST(Daemon) Daemons;

/* A line of the priority expander's ConfigMap. */
typedef struct {
    int64_t priority;
    const char *pattern;
} PriorityRule;

typedef struct {
    int64_t now;
    int64_t seed;
    Symbols symbols, resources;
    LIST(const Shape *) shapes;
    LIST(Group) groups;
    LIST(Node) nodes;
    LIST(PodClass) pending; /* the highest priority first, and then the largest */
    Daemons daemonsets;
    LIST(PriorityRule) priority_rules;
    const char *priority_problem; /* why there are no rules */
} Cluster;
