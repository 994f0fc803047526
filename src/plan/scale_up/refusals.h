/* Says why groups cannot help waiting pods. Groups that say the same share one cause. */
#pragma once

#include "plan/state.h"

/* Notes, for each class that some group might help, the groups that are no option for it. */
void refusals_note_unfit_groups(Planner *planner);

/* Gives the pods that still wait the verdict "unhelpable", with the refusal of every group. */
void refusals_give_up(Planner *planner, Demand *demand);
