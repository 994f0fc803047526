/* What to do for pods that have room on a node, and that the scheduler leaves waiting. */
#pragma once

#include "plan/state.h"

#define TRIAL_NODE_DETAIL                                                                          \
    "the scheduler refuses nodes that seem to have room, and a new one is being tried for "        \
    "another pod"

/* The classes of waiting pods, each with the distrust that it ends this pass with. A pod for which
 * a node is tried is a class of its own. */
PodClasses distrust_review(Planner *planner);

/* Gives the pods a verdict if no node is to be sought for them, and returns whether it did. */
bool distrust_set_aside(Planner *planner, Demand *demand);

/* Lets the next trial order a node, unless one has a node already. Returns whether there was one.
 */
bool distrust_pass_turn(Planner *planner);

/* False for a node that the scheduler had already been refusing. */
static inline bool distrust_allows(const PodClass *pods, const Node *node) {
    return node->object_id > pods->distrust.last_node_id;
}
