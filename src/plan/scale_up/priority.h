/* The priority expander's ranking: patterns, searched for in each group's ID. */
#pragma once

#include "plan/state.h"

/* Returns by group index the highest priority whose pattern matches, or NAN if none does.
 * A missing or faulty map ranks no group, and adds a warning to the plan. */
const double *priority_of_groups(Planner *planner);
