/* Whether a group suits a pod, and the decision to grow it. */
#pragma once

#include "plan/state.h"

/* Whether an empty new node of the group would take the pod, leaving other nodes' pods aside. */
Match growth_match(Planner *planner, const Shape *shape, const Slot *empty, Refusal *refusal);

void growth_decide(Planner *planner, const GroupPlan *planned);
