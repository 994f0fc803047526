/* Packs waiting pods onto nodes that do not exist yet: the largest pod first, each on the first
 * node with room. Nodes on their way and new nodes are packed alike, so what one pass orders for
 * some pods, the next finds to be enough for them. */
#pragma once

#include "plan/state.h"

typedef struct {
    GroupPlan *planned;
    GroupPlans sources; /* where new nodes come from, the smallest first; none means no new nodes */

    size_t pods;
    size_t pods_left; /* that an empty node would take, and that found no room */
    int64_t new_nodes;
    double cpu_millicores, memory_bytes; /* that the packed pods request */
    int64_t waiting_since;               /* when the first of them was seen */
    bool by_priority;                    /* room ran out, so high priorities went first */
} Packing;

/* Tries the pods that suit `planned`: on new nodes of the `sources`, which are the group and any
 * that it is balanced with, or else on the group's upcoming nodes. Trying changes nothing. */
Packing binpack_try(Planner *planner, GroupPlan *planned, GroupPlans sources);

/* The same, but by size even if room runs out. That differs only if priorities do. */
Packing binpack_try_by_size(Planner *planner, GroupPlan *planned, GroupPlans sources);
bool binpack_priorities_differ(const Planner *planner);

/* Carries out what was tried: orders its nodes, and serves its pods. */
void binpack_commit(Planner *planner, Packing tried);
