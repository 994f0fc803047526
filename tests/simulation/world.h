/* A small cluster, drawn from the seed, and its controllers. It uses nothing of the planner, and
 * spells the names of the API for itself, so that it can judge the program. */
#pragma once

#include "base/digest.h"
#include "base/text.h"
#include "objects.h"
#include "story.h"
#include "tally.h"

/* The world's times are milliseconds since the epoch. */
#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define NEVER INT64_MAX
#define LONGEST_SPELL (8 * MINUTE) /* of a fault that ends by itself */

#define MACHINES_API "cluster.x-k8s.io/v1beta2"
#define MIN_SIZE_KEY "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"
#define MAX_SIZE_KEY "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
#define DELETE_KEY "cluster.x-k8s.io/delete-machine"
#define DECISION_KEY "plimsoll.io/decision"
#define DRAIN_KEY "plimsoll.io/drain"
#define CORDON_KEY "plimsoll.io/cordoned"
#define DELETION_TAINT "ToBeDeletedByClusterAutoscaler"
#define CANDIDATE_TAINT "DeletionCandidateOfClusterAutoscaler"

enum {
    MOST_GROUPS = 3,
    MOST_SERVICES = 4,
    MOST_WORKLOADS = MOST_SERVICES + 1, /* with the DaemonSet */
    GRACE_SECONDS = 30,
    UNNEEDED_SECONDS = 120,
};

struct SimGroup {
    const char *name, *pool;
    int64_t millicores, min_size, max_size;
    Object *object;
    Object *set, *old_set; /* what owns its Machines; the second only during a rollout */
    Shelf *machines;       /* for a MachinePool, one that the API does not serve */

    int64_t revision, rollout_version;
    int64_t out_of_stock_until, stalled_until, forbidden_until;
    bool has_bad_bounds;
    const char
        *spare_node;   /* one that was judged unneeded, and removed, after the faults stopped */
    bool is_disturbed; /* another writer has changed it, and it has not come to rest since */
};

struct SimWorkload {
    size_t index;
    const char *name, *pool; /* any pool will do if that is NULL */
    int64_t millicores, replicas, most_replicas;
    int64_t ending_time;
    int64_t budgets, most_unavailable;
    int64_t most_skew; /* between nodes; 0 for no constraint */
    bool is_daemon, is_solitary, tolerates_drains;
    const char *safe_to_evict;
    Object *controller;
    bool had_eviction;
};

/* The flags that the rules hold the program to. */
typedef struct {
    int64_t nodes, cores, step; /* for the whole cluster, and for one increase; 0 for no limit */
    int64_t removals, drains;   /* at one time */
    int64_t threshold;          /* of utilization, in percent */
} Bounds;

typedef struct {
    int64_t nodes, millicores;
} Extent;

typedef struct {
    Arena arena;
    int64_t now, version, serial;
    int64_t wake_at, reaction_time;
    bool is_stormy;
    bool is_in_pass;
    int64_t lost_for_good; /* nodes */
    int64_t interval;      /* between the passes of the storm */
    int64_t calm_since;    /* in seconds; 0 until the faults stop */
    Bounds bounds;
    int64_t clock_error; /* of the program's machine, in seconds */
    int64_t packing;     /* the scheduler prefers full nodes (1), empty ones (-1) or neither */

    Shelf pods, nodes, budgets, replica_sets, daemon_sets, namespaces;
    Shelf machines, machine_sets, deployments, pools, pool_instances;
    Shelf leases, config_maps, events;
    const struct Program *leader; /* the one that last wrote the Lease */
    int64_t lease_changes;        /* of its holder */
    Object *other_cluster;        /* a group that belongs to one */

    int64_t changes; /* that the program has made to groups, Machines, nodes and pods */
    Texts applied_decisions;

    LIST(SimGroup) groups;
    LIST(SimWorkload) workloads;
} World;

extern World world;

/* Those that the API serves, up to a NULL. */
extern Shelf *const SHELVES[];

void world_create(void);
void world_forget(void);
int64_t world_seconds(void);

/* Lets time pass. The controllers run only when something has changed or is due. */
void world_wait(int64_t duration);
void world_wake_at(int64_t time);

/* Whether that time has come. If not, the controllers will run again when it has. */
bool world_has_reached(int64_t time);

const char *world_new_name(const char *prefix);

void extent_add(Extent *extent, const SimGroup *group, int64_t nodes);
bool extent_is_within_bounds(Extent extent);

/* fleet.c: the controllers of Cluster API, the cloud, and each node's health. */
void fleet_add_group(SimGroup *group);
Object *fleet_create_group_object(Shelf *shelf, const SimGroup *group, const char *cluster);
void fleet_step(void);
void fleet_publish_bounds(SimGroup *group);
void fleet_begin_rollout(SimGroup *group);
void fleet_delete_machine(Object *machine);
void fleet_set_ready(Object *node, bool ready);
bool fleet_has_machines(const SimGroup *group);

/* workloads.c: ReplicaSets, DaemonSets, budgets and kubelets. */
void workloads_add(SimWorkload *workload);
void workloads_scale(SimWorkload *workload, int64_t replicas);
void workloads_step(void);
Object *workloads_create_pod(SimWorkload *workload);
void workloads_bind(Object *pod, Object *node);
void workloads_end_pod(Object *pod);

/* mishaps.c: what else happens to a cluster. `near` is the object being acted on, or NULL. */
void mishaps_happen(Object *near);
void mishaps_end(void);
