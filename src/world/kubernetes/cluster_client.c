#include "world/kubernetes/cluster_client.h"

#include "base/clock.h"
#include "kube/kubeconfig.h"
#include "observe/workload.h"
#include "store/runs.h"

enum {
    REQUEST_SECONDS = 10
};

bool cluster_client_open(ClusterClient *cluster, const Platform *platform, const Store *store,
                         const char *kubeconfig, const char *context, Error *error) {
    *cluster = (ClusterClient){0};
    ClusterAccess *access = ARENA_NEW(&cluster->arena, ClusterAccess);
    RunHistory history;
    if (!runs_read_history(store->db, &cluster->arena, &history, error) ||
        !kubeconfig_load(kubeconfig, context, &cluster->arena, access, error))
        return false;
    KubeClient *client = kube_open(platform, access, (HttpLimits){REQUEST_SECONDS}, false, error);
    int64_t asked_at = clock_now(platform->clock);
    const char *uid = client ? workload_identify(client, &cluster->arena, error) : NULL;
    cluster->is_other_cluster = uid && !runs_check_source(store, &history, false, uid, error);
    if (!uid || cluster->is_other_cluster) {
        kube_close(client);
        return false;
    }
    cluster->client = client;
    cluster->skew = skew_of(platform->clock, kube_last_response(client), asked_at);
    return true;
}

void cluster_client_close(ClusterClient *cluster) {
    kube_close(cluster->client);
    arena_free(&cluster->arena);
    *cluster = (ClusterClient){0};
}
