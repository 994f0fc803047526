/* The pods that belong to a node: those of DaemonSets, static pods, and other controllers' daemons.
 */
#pragma once

#include "simulate/pods.h"

/* A DaemonSet or a provider's static pod has come, changed or, without a role, gone. One that comes
 * `at_start` has its pods on the nodes already. */
void daemons_put(SimCluster *cluster, StoredObservation object, bool is_assumed, bool at_start);

/* Finds what a recorded pod on this node is a daemon of, and learns from it what a new node runs.
 */
SimDaemon *daemons_learn(SimCluster *cluster, const NewPod *pod, const SimNode *node);

/* Makes the pods that nodes lack. The scheduler drops those that do not belong there. */
void daemons_start(SimCluster *cluster);
