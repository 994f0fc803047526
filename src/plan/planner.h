/* The planner is a pure function of the cluster, which includes the time and a seed, and the
 * policy. It does no I/O and reads no clock, so live runs and dry runs share it. */
#pragma once

#include "model/plan.h"
#include "model/policy.h"

/* The plan lives in `arena`, and points into `cluster`. */
const Plan *planner_run(Arena *arena, const Cluster *cluster, const Policy *policy);
