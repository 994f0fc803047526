/* Puts waiting pods on the nodes that are coming anyway. */
#pragma once

#include "plan/state.h"

void coming_nodes_fill(Planner *planner);
