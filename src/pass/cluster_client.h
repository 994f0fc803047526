/* A connection to the cluster for a command that is no pass: `pause`, `resume` and `rewind`. */
#pragma once

#include "kube/client.h"
#include "store/store.h"

typedef struct {
    Arena arena;
    KubeClient *client;    /* NULL unless it is open */
    bool is_other_cluster; /* than the file's, and so it did not open */
    int64_t skew;          /* see skew_of */
} ClusterClient;

/* Finds the cluster as a pass does, and checks that it is the file's. Close it even if this fails.
 */
bool cluster_client_open(ClusterClient *cluster, const Store *store, const char *kubeconfig,
                         const char *context, Error *error);
void cluster_client_close(ClusterClient *cluster);
