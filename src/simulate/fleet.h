/* Node groups and their instances, and the controller that keeps each group at its target. */
#pragma once

#include "simulate/cluster.h"

SimGroup *fleet_find_group(const SimCluster *cluster, const char *id);

/* It takes ownership of the documents, and the target from the status. Call fleet_reconcile once
 * the group has its instances. */
SimGroup *fleet_open_group(SimCluster *cluster, StoredObservation identity, json_t *metadata,
                           json_t *spec, json_t *status);

/* Its instances go with it. */
void fleet_close_group(SimCluster *cluster, SimGroup *group);

/* Adds an instance that is there from the start. With `boots`, it is still on its way. */
SimInstance *fleet_adopt(SimCluster *cluster, SimInstance wanted, bool boots);

/* Makes or deletes instances until the group is at its target, and publishes it. */
void fleet_reconcile(SimCluster *cluster, SimGroup *group);

/* The instance goes once the group's time for that has passed. */
void fleet_delete(SimCluster *cluster, SimInstance *instance);

/* The instance and its node vanish, and the controller makes another. */
void fleet_lose(SimCluster *cluster, SimInstance *instance);

/* The shortage that the group's next instance would meet, or NULL. */
Shortage *fleet_find_shortage(const SimCluster *cluster, const SimGroup *group);

/* Counts the instances that are left, and frees all. */
void fleet_close(SimCluster *cluster);
