/* A connection to the cluster for a command other than a pass: `pause`, `resume` and `rewind`. */
#pragma once

#include "kube/client.h"
#include "store/store.h"

typedef struct {
    Arena arena;
    KubeClient *client;    /* NULL unless it is open */
    bool is_other_cluster; /* than the file's, and so it did not open */
    int64_t skew;          /* see skew_of */
} ClusterClient;

/* Connects as a pass does, and checks that it is the file's cluster. Close it even on failure. */
bool cluster_client_open(ClusterClient *cluster, const Platform *platform, const Store *store,
                         const char *kubeconfig, const char *context, Error *error);
void cluster_client_close(ClusterClient *cluster);
