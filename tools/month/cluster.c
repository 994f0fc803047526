#include "cluster.h"

void cluster_start(SimCluster *cluster, int64_t now, int64_t nodes) {
    *cluster = (SimCluster){.started_at = now, .now = now, .nodes = nodes, .changes = json_array()};
    workloads_start(cluster);
    fleet_start(cluster);
}

void cluster_advance(SimCluster *cluster, int64_t now) {
    cluster->now = now;
    fleet_advance(cluster);
    workloads_advance(cluster);
}

void cluster_free(SimCluster *cluster) {
    FOR_EACH (SimMachine *, machine, cluster->machines) {
        json_decref((*machine)->node);
        free(*machine);
    }
    FOR_EACH (SimPod *, pod, cluster->pods)
        free(*pod);
    json_decref(cluster->changes);
    arena_free(&cluster->arena);
}

void cluster_publish(SimCluster *cluster, json_t *object) {
    json_array_append_new(cluster->changes, json_pack("[ob]", object, false));
}

void cluster_publish_deletion(SimCluster *cluster, json_t *object) {
    json_array_append_new(cluster->changes, json_pack("[ob]", object, true));
}

int64_t cluster_scale(const SimCluster *cluster, int64_t count) {
    return (count * cluster->nodes + USUAL_NODES - 1) / USUAL_NODES;
}

/* POSIX fixes this generator's sequence. */
int64_t cluster_roll(int64_t sides) {
    static unsigned short state[3] = {1, 8, 76};
    return (int64_t)(erand48(state) * (double)sides);
}
