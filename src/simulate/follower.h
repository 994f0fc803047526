/* Sets the simulated cluster up as the record has it at the start. It then follows the record in
 * all that is neither a pod nor an autoscaler's doing: groups' settings, controllers, volumes,
 * prices, nodes in no group, and nodes that were lost. */
#pragma once

#include "simulate/cluster.h"
#include "simulate/simulate.h"

typedef struct {
    const SimulationOptions *options;
    Query *changes;          /* on the next to be followed */
    bool has_changed_models; /* what the model reader takes from the record, once a pass has stored
                                it */
} Follower;

/* It must not move. Close it even if this fails, or if it is zeroed. */
bool follower_start(Follower *follower, SimCluster *cluster, const SimulationOptions *options,
                    Error *error);
void follower_close(Follower *follower);
