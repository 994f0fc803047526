/* How far a group may still grow in this pass. */
#pragma once

#include "plan/state.h"

/* Returns a number of nodes. If it is 0 and `refusal` is not NULL, that says why. */
int64_t room_in_pool(const Planner *planner, const Pool *pool, Refusal *refusal);
