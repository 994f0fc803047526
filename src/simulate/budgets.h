/* PodDisruptionBudgets, whose status follows the simulated pods and not the recorded ones. */
#pragma once

#include "simulate/cluster.h"

/* A budget has come, changed or, with a NULL spec, gone. It takes ownership of the spec. */
void budgets_put(SimCluster *cluster, const char *namespace, const char *name, json_t *spec,
                 int64_t recorded_allowance);

/* Before a pass. */
void budgets_publish(SimCluster *cluster);

/* The budget that forbids this eviction now, or NULL. */
const SimBudget *budgets_find_blocker(SimCluster *cluster, const SimPod *pod);
