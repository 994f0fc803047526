/* A cluster in memory: groups that make Machines, controllers that make pods, and a scheduler.
 * Whatever changes is added to `news`, as an API server would send it. */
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
} Room;

typedef struct {
    const char *name, *pool, *zone;
    Room capacity;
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
    Room free;
} SimMachine;

typedef struct {
    const char *namespace, *name, *kind; /* of its controller: ReplicaSet, Job or DaemonSet */
    const char *pool;                    /* NULL for a DaemonSet */
    Room requests;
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
    json_t *news; /* [object, has gone], since a pass last read them */
} World;

void world_start(World *world, int64_t now, int64_t nodes);
void world_advance(World *world, int64_t now);
void world_free(World *world);

/* Both take ownership of the object. */
void world_publish(World *world, json_t *object);
void world_withdraw(World *world, json_t *object);

/* A count from the tables, for a cluster of this world's size. Only 0 becomes 0. */
int64_t world_scale(const World *world, int64_t count);

/* From 0 to `sides` - 1, in the same order in every process. */
int64_t world_roll(int64_t sides);

/* fleet.c */
void fleet_start(World *world);
void fleet_advance(World *world);
void fleet_resize(World *world, SimGroup *group, int64_t delta, const char *decision_uid);
SimMachine *fleet_find(const World *world, const char *name);

/* workloads.c */
void workloads_start(World *world);
void workloads_advance(World *world);
void workloads_enter_node(World *world, SimMachine *machine);
void workloads_leave_node(World *world, const SimMachine *machine);
void workloads_evict(World *world, const char *pod_name);
