/* What the planner's steps share while they work. */
#pragma once

#include "fit/fit.h"
#include "model/reasons.h"
#include "plan/planner.h"

/* A class of waiting pods. Its pods are served in order, so a count says which still wait. */
typedef struct {
    const PodClass *pods;
    size_t served;
    Match *matches; /* by group index: whether an empty new node would take such a pod */
    Match wanted;   /* the match that a group needs for now: MAYBE only if no sure one can grow */
} Demand;

/* A group, with the nodes that it will have and does not have yet. */
typedef struct {
    const Group *group;
    Slots coming;    /* those already on their way, and then those that this pass orders */
    int64_t ordered; /* by this pass */

    /* What the order is for. */
    size_t pods;
    const Demand *first_demand;
    ExpanderSteps steps;
} Pool;

typedef struct {
    Arena *arena;
    const Cluster *cluster;
    const Policy *policy;
    Layout *layout;
    LIST(Demand) demands;
    LIST(Pool) pools;   /* by group index */
    LIST(Pool *) grown; /* in the order in which they won */
    Plan *plan;
} Planner;

/* Adds a new node of the group to the layout, with its daemons. */
Slot *planner_add_node(Planner *planner, const Group *group);

static inline size_t demand_waiting(const Demand *demand) {
    return demand->pods->object_ids.count - demand->served;
}

/* Gives the next `count` waiting pods a verdict. Add its causes before the next call. */
PodVerdict *demand_serve(Planner *planner, Demand *demand, size_t count, const char *verdict);

/* The same, with one cause. */
void demand_serve_because(Planner *planner, Demand *demand, size_t count, const char *verdict,
                          Cause cause);

/* The steps, in the order in which planner_run takes them. */
void daemons_assign(Planner *planner);
void pending_sort_out(Planner *planner);
void scale_up(Planner *planner);
