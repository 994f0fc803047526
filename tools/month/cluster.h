/* A cluster in memory: groups that make Machines, controllers that make pods, and a scheduler.
 * Whatever changes is added to `changes`, as an API server would send it. */
#pragma once

#include "base/json.h"

#define MINUTE INT64_C(60)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

enum {
    USUAL_NODES = 200, /* the size of cluster for which the tables of groups and workloads are */
};

typedef struct {
    int64_t millicores, mebibytes, gpus;
} SimResources;

typedef struct {
    const char *name, *pool, *zone;
    SimResources capacity;
    const char *declared; /* annotations, as members of a JSON object */
    int64_t min_size, max_size, target_size;
    int64_t boot_seconds;

    int64_t generation;
    const char *last_decision;
} SimGroup;

typedef struct {
    SimGroup *group;
    char name[48];
    enum {
        MACHINE_BOOTING,
        MACHINE_FAILED,
        MACHINE_LOST, /* it never registers, and nothing says why */
        MACHINE_RUNNING,
        MACHINE_DELETING,
    } stage;
    int64_t created_at, deleting_at;
    bool is_marked, will_fail, will_be_lost;
    json_t *node; /* NULL until it registers; kept as JSON, since passes patch it */
    bool is_hard_tainted, is_soft_tainted;
    SimResources free;
} SimMachine;

typedef struct {
    const char *namespace, *name, *kind; /* of its controller: ReplicaSet, Job or DaemonSet */
    const char *pool;                    /* NULL for a DaemonSet */
    SimResources requests;
    int64_t night_pods, day_pods;
    int64_t period, offset; /* it has a new controller, and so new pods, this often; 0 for never */
    int64_t lifetime;       /* of each controller; 0 for as long as the period */
    bool refuses_eviction, keeps_local_data, has_strict_budget;

    int64_t revision, wanted, pods; /* `pods` leaves out those that are terminating */
} SimWorkload;

typedef struct {
    SimWorkload *workload;
    char name[80];
    int64_t revision, created_at, deleting_at;
    SimMachine *machine; /* NULL while it waits */
} SimPod;

typedef struct {
    Arena arena;
    int64_t started_at, now;
    int64_t nodes; /* about how many it has on average */
    int64_t machines_made, pods_made;
    bool is_unreachable;
    LIST(SimGroup) groups;
    LIST(SimWorkload) workloads;
    LIST(SimMachine *) machines; /* owned, like the pods */
    LIST(SimPod *) pods;
    json_t *changes; /* [object, has gone], since a pass last read them */
} SimCluster;

void cluster_start(SimCluster *cluster, int64_t now, int64_t nodes);
void cluster_advance(SimCluster *cluster, int64_t now);
void cluster_free(SimCluster *cluster);

/* Both take ownership of the object. */
void cluster_publish(SimCluster *cluster, json_t *object);
void cluster_publish_deletion(SimCluster *cluster, json_t *object);

/* A count from the tables, for a cluster of this size. Only 0 becomes 0. */
int64_t cluster_scale(const SimCluster *cluster, int64_t count);

/* From 0 to `sides` - 1, in the same order in every process. */
int64_t cluster_roll(int64_t sides);

/* fleet.c */
void fleet_start(SimCluster *cluster);
void fleet_advance(SimCluster *cluster);
void fleet_resize(SimCluster *cluster, SimGroup *group, int64_t delta, const char *decision_uid);
SimMachine *fleet_find(const SimCluster *cluster, const char *name);

/* workloads.c */
void workloads_start(SimCluster *cluster);
void workloads_advance(SimCluster *cluster);
void workloads_enter_node(SimCluster *cluster, SimMachine *machine);
void workloads_leave_node(SimCluster *cluster, const SimMachine *machine);
void workloads_evict(SimCluster *cluster, const char *pod_name);
