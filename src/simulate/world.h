/* The simulated cluster, as the world of a pass. */
#pragma once

#include "simulate/cluster.h"
#include "world/world.h"

typedef struct {
    World world;
    Provider provider;
    Clock clock;
    Random random;
    SimCluster cluster;
} SimulatedWorld;

/* The cluster is empty. The world must not move, and is closed before its databases. */
void simulated_world_open(SimulatedWorld *simulated, Db *db, Db *source, int64_t now);

/* Lets all happen that is due by then. */
void simulated_world_advance(SimulatedWorld *simulated, int64_t time);

/* Returns the owned figures of the cluster's tally. */
json_t *simulated_world_close(SimulatedWorld *simulated);
