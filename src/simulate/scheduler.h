/* The scheduler: one pod at a time in the order of its queue, by the rules and scores of src/fit.
 */
#pragma once

#include "simulate/cluster.h"

/* Places what it can. It does nothing unless a pod is new or there is more room. */
void scheduler_run(SimCluster *cluster);
