/* Brings pods to the simulated cluster: the lives of the record, and the rows of a workload file.
 */
#pragma once

#include "rightsize/recommended_requests.h"
#include "simulate/cluster.h"
#include "simulate/simulate.h"

typedef struct {
    Query *lives, *changes; /* each is on its next row */
    WorkloadRows rows;
    Resizer resizer;
    bool is_too_large;
} Demand;

/* Adds the pods that are there at the start. It must not move. Close it even if this fails, or if
 * it is zeroed. */
bool demand_start(Demand *demand, SimCluster *cluster, const SimulationOptions *options,
                  Error *error);

/* Fails once the cluster has more pods than a simulation takes. */
bool demand_check(const Demand *demand, Error *error);
void demand_close(Demand *demand);
