/* The World of a pass, answered from a cluster in memory. Nothing is sent anywhere. */
#pragma once

#include "cluster.h"
#include "world/world.h"

typedef struct {
    Provider provider;
    SimCluster *cluster;
} SimulatedProvider;

typedef struct {
    World world;
    Clock clock;
    SimulatedProvider provider;
    SimCluster *cluster;
} SimulatedWorld;

/* `reader` is the real provider whose objects the cluster has; it is borrowed, and only reads them.
 * The world must not move. */
void simulated_world_start(SimulatedWorld *simulated, SimCluster *cluster, const Provider *reader);
