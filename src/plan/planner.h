/* The planner is a pure function of the cluster, which includes the time and a seed, and the
 * policy. It does no I/O and reads no clock, so live runs and dry runs share it. */
#pragma once

#include "model/plan.h"
#include "model/policy.h"

/* A plan lives in `arena`, and points into `cluster`. */
Plan *planner_run(Arena *arena, const Cluster *cluster, const Policy *policy);

/* Only the scale-up, for when a write has failed and other groups may still help. */
Plan *planner_run_growth(Arena *arena, const Cluster *cluster, const Policy *policy);
