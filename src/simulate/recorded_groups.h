/* The groups of a simulation: the record's, with the bounds and the catalogue that the user tries.
 */
#pragma once

#include "simulate/cluster.h"
#include "simulate/simulate.h"

/* Takes a row of recorded_changes. A group keeps its own target, whatever the record's becomes. */
void recorded_groups_follow(SimCluster *cluster, const SimulationOptions *options, Query *row,
                            StoredObservation object);

/* Once the first groups have their instances. Fails if the options name a group that is not there.
 */
bool recorded_groups_start(SimCluster *cluster, const SimulationOptions *options, Error *error);
