/* What to do for pods that have room on a node, and that the scheduler leaves waiting. */
#pragma once

#include "plan/state.h"

/* The classes of waiting pods, each with the trial that it ends this pass with. A pod for which
 * a node is tried is a class of its own. */
PodClasses trial_review(Planner *planner);

/* Gives the pods a verdict if no node is to be sought for them, and returns whether it did. */
bool trial_set_aside(Planner *planner, Demand *demand);

/* Lets the next trial order a node, unless one has a node already. Returns whether there was one.
 */
bool trial_pass_turn(Planner *planner);
