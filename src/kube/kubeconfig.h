/* Finds a cluster as kubectl does. No error quotes a credential. */
#pragma once

#include "kube/access.h"

#define KUBE_SERVICE_ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"

/* Reads `path` if it is set, else the files in $KUBECONFIG, else ~/.kube/config, and falls back
 * on the pod's service account. A NULL `context` means the current one. */
bool kubeconfig_load(const char *path, const char *context, Arena *arena, ClusterAccess *access,
                     Error *error);

bool kubeconfig_in_cluster(const char *service_account_folder, Arena *arena, ClusterAccess *access,
                           Error *error);
