/* Pods, and what their controllers do when one is evicted or is no longer wanted. */
#pragma once

#include "simulate/cluster.h"

#define POD_NUMBERS_MADE (INT64_C(1) << 40)

typedef struct {
    const char *namespace, *name, *uid; /* without a name, it gets one from its owner's */
    int64_t created_at;
    int64_t metadata_id, spec_id;
    const char *owner_kind, *owner_name; /* the kind is NULL if nothing would replace it */
    SimDaemon *daemon;
    Life life;
    int64_t number; /* above POD_NUMBERS_MADE to know it by later, and otherwise 0 */
} NewPod;

/* It waits for the scheduler, unless it has a node already. */
SimPod *pods_add(SimCluster *cluster, const NewPod *wanted, SimNode *node);

/* Gives the pod of that number these documents, if it is still there. */
void pods_change(SimCluster *cluster, const NewPod *changed);

/* For the scheduler. */
void pods_bind(SimCluster *cluster, SimPod *pod, SimNode *node);
void pods_refuse(SimCluster *cluster, SimPod *pod);

/* Ends a running pod within so many seconds. Its controller makes another. */
void pods_displace(SimCluster *cluster, SimPod *pod, int64_t grace_seconds);

/* Ends a pod at once, for good. */
void pods_remove(SimCluster *cluster, SimPod *pod);

/* A controller stays until its last pod has gone, which may be later here than in the record. */
void pods_put_controller(SimCluster *cluster, StoredObservation controller);

/* Counts the pods that still wait, and frees all. */
void pods_close(SimCluster *cluster);
