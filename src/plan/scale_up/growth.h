/* What a scale-up comes to: its decisions, and why some pods get no node. */
#pragma once

#include "plan/state.h"

/* Whether an empty new node of the group would take the pod, leaving other nodes' pods aside. */
Match growth_match(Planner *planner, const Shape *shape, const Slot *empty, Refusal *refusal);

void growth_decide(Planner *planner, const GroupPlan *planned);
void growth_give_up(Planner *planner, Demand *demand);

/* Notes, for each class that still waits, the groups that are no option for it, and why. */
void growth_note_unfit_groups(Planner *planner);
