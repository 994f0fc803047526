/* Packs waiting pods onto one group's nodes: the largest pod first, each on the first node with
 * room. Nodes on their way and new nodes are packed alike, so what one pass orders for some pods,
 * the next finds to be enough for them. */
#pragma once

#include "plan/state.h"

typedef struct {
    size_t pods;
    size_t pods_left; /* that an empty node would take, and that found no room */
    int64_t new_nodes;
    double cpu_millicores, memory_bytes; /* that the packed pods request */
    bool by_priority;                    /* room ran out, so high priorities went first */
} Packing;

/* With `new_nodes` of 0 the pods go on the pool's coming nodes, and otherwise on at most that many
 * new ones. A trial changes nothing. */
Packing binpack_try(Planner *planner, const Pool *pool, int64_t new_nodes);

/* Carries out a trial: adds its nodes to the pool, and serves its pods. */
void binpack_commit(Planner *planner, Pool *pool, Packing trial);
