/* The workloads, their controllers, and a scheduler that knows pools, room and two taints. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "objects.h"

enum {
    SERVICES = 96,
    LOAD_STEP = 30 * MINUTE, /* the load moves, and rollouts and jobs start, at these steps */
    BUSIEST_HOUR = 14,
    POD_AGE_WHEN_SEEN = 40, /* seconds; a pass would wait for the rest of a newer burst */
};

/* clang-format off */
static const SimWorkload SPECIAL_WORKLOADS[] = {
    {"kube-system", "cni", "DaemonSet", NULL, {100, 128}},
    {"monitoring", "node-agent", "DaemonSet", NULL, {100, 256}},
    {"data", "search", "ReplicaSet", "memory", {1000, 12288}, 36, 64, DAY, 11 * HOUR},
    {"data", "etl", "Job", "batch", {3500, 8192}, 60, 24, 4 * HOUR, HOUR, 90 * MINUTE},
    {"ml", "train", "Job", "gpu", {6000, 24576, 2}, 10, 10, DAY, 2 * HOUR, 5 * HOUR},

    /* These keep nodes. */
    {"ci", "runner", "Job", "general", {500, 1024}, 8, 8, 12 * HOUR, 5 * HOUR, 11 * HOUR,
     .refuses_eviction = true},
    {"shop", "cache", "ReplicaSet", "general", {250, 2048}, 10, 10, 7 * DAY, 15 * HOUR,
     .keeps_local_data = true},
    {"payments", "ledger", "ReplicaSet", "general", {500, 1024}, 6, 6, .has_strict_budget = true},

    /* No group can help these. */
    {"research", "assemble", "Job", "batch", {64000, 262144}, 2, 2, 2 * DAY, 3 * HOUR, 4 * HOUR},
    {"ml", "notebook", "ReplicaSet", "gpus", {2000, 8192}, 1, 1, 5 * DAY, 9 * HOUR, 26 * HOUR},
};
/* clang-format on */

/* Most are rolled out each day in office hours, and every eighth once a week. */
static SimWorkload make_service(SimCluster *cluster, int64_t number) {
    static const char *const TEAMS[] = {"shop", "payments", "media", "accounts", "mail", "maps"};
    const int64_t millicores = 200 + 100 * (number % 7), day_pods = 16 + 6 * (number % 9);
    return (SimWorkload){TEAMS[number % (int64_t)COUNT_OF(TEAMS)],
                         arena_format(&cluster->arena, "service-%02" PRId64, number),
                         "ReplicaSet",
                         "general",
                         {millicores, millicores * (2 + number % 3)},
                         .night_pods = day_pods / 2,
                         .day_pods = day_pods,
                         .period = number % 8 ? DAY : 7 * DAY,
                         .offset = 8 * HOUR + LOAD_STEP * (number % 23)};
}

static bool is_daemon(const SimWorkload *workload) {
    return !workload->pool;
}

static void reserve(SimResources *free, SimResources requests, int64_t times) {
    free->millicores -= times * requests.millicores;
    free->mebibytes -= times * requests.mebibytes;
    free->gpus -= times * requests.gpus;
}

static bool fits(const SimWorkload *workload, const SimMachine *machine) {
    SimResources left = machine->free;
    reserve(&left, workload->requests, 1);
    return machine->stage == MACHINE_RUNNING && !machine->is_hard_tainted && left.millicores >= 0 &&
           left.mebibytes >= 0 && left.gpus >= 0 &&
           text_equal(workload->pool, machine->group->pool);
}

/* Any node that has room, and one with a soft taint only if there is no other. */
static SimMachine *find_node(const SimCluster *cluster, const SimWorkload *workload) {
    const size_t count = cluster->machines.count, first = (size_t)cluster_roll((int64_t)count);
    SimMachine *last_resort = NULL;
    for (size_t i = 0; i < count; i++) {
        SimMachine *machine = cluster->machines.items[(first + i) % count];
        if (!fits(workload, machine))
            continue;
        if (!machine->is_soft_tainted)
            return machine;
        last_resort = machine;
    }
    return last_resort;
}

static void place(SimCluster *cluster, SimPod *pod, SimMachine *machine) {
    pod->machine = machine;
    if (machine)
        reserve(&machine->free, pod->workload->requests, 1);
    cluster_publish(cluster, object_of_pod(pod));
}

static void add_pod(SimCluster *cluster, SimWorkload *workload, SimMachine *machine) {
    SimPod *pod = memory_zeroed(sizeof *pod);
    *pod = (SimPod){workload, .revision = workload->revision,
                    .created_at = cluster->now - POD_AGE_WHEN_SEEN};
    Arena scratch = {0};
    snprintf(pod->name, sizeof pod->name, "%s-%05" PRIx64,
             controller_name(&scratch, workload, pod->revision), ++cluster->pods_made);
    arena_free(&scratch);
    workload->pods++;
    LIST_PUSH(&cluster->arena, cluster->pods, pod);
    place(cluster, pod, machine);
}

/* The last pod takes its place in the list. */
static void delete_pod(SimCluster *cluster, size_t index) {
    SimPod *pod = cluster->pods.items[index];
    cluster->pods.items[index] = cluster->pods.items[--cluster->pods.count];
    pod->workload->pods -= !pod->deleting_at;
    if (pod->machine)
        reserve(&pod->machine->free, pod->workload->requests, -1);
    cluster_publish_deletion(cluster, object_of_pod(pod));
    free(pod);
}

/* 1 at the busiest hour of a weekday, and 0 twelve hours from it. Weekends reach 0.6. */
static double load_at(int64_t time) {
    const int64_t step = time - time % LOAD_STEP, weekday = (time / DAY + 3) % 7;
    const double wave = (1 + cos(2 * M_PI * (double)(step % DAY - BUSIEST_HOUR * HOUR) / DAY)) / 2;
    return weekday < 5 ? wave : 0.6 * wave;
}

static void update_controller(SimCluster *cluster, SimWorkload *workload, double load) {
    const int64_t age = cluster->now - cluster->started_at + workload->period - workload->offset;
    const int64_t revision = workload->period ? age / workload->period : 0;
    const bool is_over =
        workload->lifetime && age - revision * workload->period >= workload->lifetime;
    const bool is_running_job = text_equal(workload->kind, "Job") && workload->wanted;
    int64_t wanted = cluster_scale(
        cluster,
        workload->night_pods + lround(load * (double)(workload->day_pods - workload->night_pods)));
    wanted = is_over ? 0 : is_running_job ? workload->wanted : wanted;
    if (revision == workload->revision && wanted == workload->wanted)
        return;
    if (workload->wanted && (revision != workload->revision || !wanted))
        cluster_publish_deletion(cluster, object_of_controller(workload));
    workload->revision = revision;
    workload->wanted = wanted;
    if (wanted)
        cluster_publish(cluster, object_of_controller(workload));
}

void workloads_start(SimCluster *cluster) {
    for (size_t i = 0; i < COUNT_OF(SPECIAL_WORKLOADS); i++)
        LIST_PUSH(&cluster->arena, cluster->workloads, SPECIAL_WORKLOADS[i]);
    for (int64_t i = 0; i < SERVICES; i++)
        LIST_PUSH(&cluster->arena, cluster->workloads, make_service(cluster, i));
    FOR_EACH (const SimWorkload, workload, cluster->workloads) {
        cluster_publish(cluster, object_of_namespace(workload->namespace));
        if (is_daemon(workload))
            cluster_publish(cluster, object_of_controller(workload));
        if (workload->has_strict_budget)
            cluster_publish(cluster, object_of_budget(workload));
    }
}

void workloads_advance(SimCluster *cluster) {
    const double load = load_at(cluster->now);
    FOR_EACH (SimWorkload, workload, cluster->workloads)
        if (!is_daemon(workload))
            update_controller(cluster, workload, load);

    for (size_t i = cluster->pods.count; i-- > 0;) {
        const SimPod *pod = cluster->pods.items[i];
        const SimWorkload *workload = pod->workload;
        if (pod->deleting_at || pod->revision != workload->revision ||
            (!is_daemon(workload) && workload->pods > workload->wanted))
            delete_pod(cluster, i);
    }
    FOR_EACH (SimPod *, pod, cluster->pods) {
        SimMachine *machine = (*pod)->machine ? NULL : find_node(cluster, (*pod)->workload);
        if (machine)
            place(cluster, *pod, machine);
    }
    FOR_EACH (SimWorkload, workload, cluster->workloads)
        while (workload->pods < workload->wanted)
            add_pod(cluster, workload, find_node(cluster, workload));
}

void workloads_enter_node(SimCluster *cluster, SimMachine *machine) {
    FOR_EACH (SimWorkload, workload, cluster->workloads)
        if (is_daemon(workload))
            add_pod(cluster, workload, machine);
}

void workloads_leave_node(SimCluster *cluster, const SimMachine *machine) {
    for (size_t i = cluster->pods.count; i-- > 0;)
        if (cluster->pods.items[i]->machine == machine)
            delete_pod(cluster, i);
}

void workloads_evict(SimCluster *cluster, const char *pod_name) {
    FOR_EACH (SimPod *, each, cluster->pods) {
        SimPod *pod = *each;
        if (!pod->deleting_at && text_equal(pod->name, pod_name)) {
            pod->deleting_at = cluster->now;
            pod->workload->pods--;
            cluster_publish(cluster, object_of_pod(pod));
        }
    }
}
