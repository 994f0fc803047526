#include "simulate/pods.h"

#include <string.h>

#include "base/text.h"
#include "model/roles.h"
#include "simulate/placement.h"

static SimPod *find_pod(const SimCluster *cluster, int64_t number) {
    SimPod *pod;
    HASH_FIND(hh, cluster->pods, &number, sizeof number, pod);
    return pod;
}

static void enter(SimCluster *cluster, SimPod *pod, int64_t number) {
    pod->number = number;
    HASH_ADD(hh, cluster->pods, number, sizeof pod->number, pod);
}

static SimWorkload *find_workload(SimCluster *cluster, const char *namespace, const char *kind,
                                  const char *name, bool creates) {
    Arena arena = {0};
    const char *key = arena_format(&arena, "%s/%s/%s", namespace, kind, name);
    SimWorkload *workload;
    HASH_FIND_STR(cluster->workloads, key, workload);
    if (workload || !creates) {
        arena_free(&arena);
        return workload;
    }
    workload = memory_zeroed(sizeof *workload);
    workload->namespace = arena_copy(&arena, namespace);
    workload->kind = arena_copy(&arena, kind);
    workload->name = arena_copy(&arena, name);
    workload->arena = arena;
    HASH_ADD_KEYPTR(hh, cluster->workloads, key, strlen(key), workload);
    return workload;
}

static void leave_workload(SimCluster *cluster, SimPod *pod) {
    SimWorkload *workload = pod->workload;
    DL_DELETE2(workload->pods, pod, prev_sibling, next_sibling);
    if (workload->pods)
        return;
    if (workload->deleted_from)
        changes_put(&cluster->changes,
                    (StoredObservation){NULL, workload->deleted_from, workload->kind,
                                        workload->namespace, workload->name});
    HASH_DEL(cluster->workloads, workload);
    arena_free(&workload->arena);
    free(workload);
}

void pods_put_controller(SimCluster *cluster, StoredObservation controller) {
    SimWorkload *workload =
        find_workload(cluster, controller.namespace, controller.kind, controller.name, false);
    if (workload)
        workload->deleted_from =
            controller.role ? NULL : arena_copy(&workload->arena, controller.api_group);
    if (controller.role || !workload)
        changes_put(&cluster->changes, controller);
}

static bool is_owned_by(const SimPod *pod, const char *kind) {
    return pod->workload && text_equal(pod->workload->kind, kind);
}

/* A `status_id` of 0 says that it has gone. */
static void publish(SimCluster *cluster, const SimPod *pod, int64_t status_id) {
    changes_put(&cluster->changes,
                (StoredObservation){status_id ? ROLE_POD : NULL, "", "Pod", pod->namespace,
                                    pod->name, pod->uid, pod->created_at, pod->deleting_at,
                                    pod->metadata_id, pod->spec_id, status_id});
}

static char *copy_text(const char *text) {
    return text ? memory_require(strdup(text)) : NULL;
}

static void start_waiting(SimCluster *cluster, SimPod *pod) {
    pod->state = POD_WAITING;
    pod->since = cluster->now;
    pod->was_refused = pod->was_placed_before = false;
    DL_APPEND(cluster->waiting, pod);
    cluster->has_new_pods = true;
}

static void stop_waiting(SimCluster *cluster, SimPod *pod) {
    DL_DELETE(cluster->waiting, pod);
    if (!pod->daemon)
        tally_wait(&cluster->tally, pod->since, cluster->now);
}

static int64_t finish_time(const SimPod *pod) {
    return pod->since + MAX(0, pod->life.run_seconds - pod->life.done_seconds);
}

static void finish(SimCluster *cluster, const Event *event) {
    SimPod *pod = find_pod(cluster, event->number);
    if (pod && pod->state == POD_RUNNING && finish_time(pod) == event->time)
        pods_remove(cluster, pod);
}

static void start_running(SimCluster *cluster, SimPod *pod, SimNode *node) {
    pod->state = POD_RUNNING;
    pod->since = cluster->now;
    pod->node = node;
    DL_APPEND(node->pods, pod);
    placement_add_pod(cluster, pod);
    publish(cluster, pod, node->pod_status_id);
    if (pod->life.run_seconds >= 0)
        event_queue_add(&cluster->events, (Event){finish_time(pod), finish, .number = pod->number});
}

void pods_bind(SimCluster *cluster, SimPod *pod, SimNode *node) {
    stop_waiting(cluster, pod);
    start_running(cluster, pod, node);
}

void pods_refuse(SimCluster *cluster, SimPod *pod) {
    if (!pod->was_refused)
        publish(cluster, pod, cluster->waiting_status_id);
    pod->was_refused = true;
}

/* A ReplicaSet first deletes pods that have no node, then those on the nodes where it has most, and
 * of those the newest. */
static int compare_surplus_first(const void *left, const void *right) {
    const SimPod *a = *(SimPod *const *)left, *b = *(SimPod *const *)right;
    if (!a->node != !b->node)
        return a->node ? 1 : -1;
    if (a->node && a->node->replicas != b->node->replicas)
        return COMPARE(b->node->replicas, a->node->replicas);
    return a->since != b->since ? COMPARE(b->since, a->since) : COMPARE(b->number, a->number);
}

static SimPods rank_replicas(const SimWorkload *workload, Arena *arena) {
    SimPods pods = {0};
    for (SimPod *pod = workload->pods; pod; pod = pod->next_sibling) {
        LIST_PUSH(arena, pods, pod);
        if (pod->node)
            pod->node->replicas = 0;
    }
    FOR_EACH (SimPod *, pod, pods)
        if ((*pod)->node)
            (*pod)->node->replicas++;
    LIST_SORT(pods, compare_surplus_first);
    return pods;
}

static bool is_due(const SimCluster *cluster, const SimPod *pod) {
    return pod->life.ends_at && pod->life.ends_at <= cluster->now;
}

/* As many go as are due. One that stays in another's place takes over the time at which that was to
 * go. */
static void shrink(SimCluster *cluster, const SimWorkload *workload) {
    Arena scratch = {0};
    const SimPods pods = rank_replicas(workload, &scratch);
    size_t surplus = 0;
    FOR_EACH (SimPod *, pod, pods)
        surplus += is_due(cluster, *pod);
    for (size_t i = 0, spared = surplus; i < surplus; i++) {
        const SimPod gone = *pods.items[i];
        pods_remove(cluster, pods.items[i]);
        if (is_due(cluster, &gone))
            continue;
        while (!is_due(cluster, pods.items[spared]))
            spared++;
        HASH_DEL(cluster->pods, pods.items[spared]);
        enter(cluster, pods.items[spared], gone.number);
        pods.items[spared]->life.ends_at = gone.life.ends_at;
    }
    arena_free(&scratch);
}

static void end_life(SimCluster *cluster, const Event *event) {
    SimPod *pod = find_pod(cluster, event->number);
    if (pod && (is_owned_by(pod, "ReplicaSet") || is_owned_by(pod, "ReplicationController")))
        shrink(cluster, pod->workload);
    else if (pod)
        pods_remove(cluster, pod);
}

/* Gives it a new identity, and a new name unless `name` is one. */
static void create(SimCluster *cluster, SimPod *pod, const char *name, const char *owner) {
    Arena scratch = {0};
    pod->name = copy_text(name ? name : cluster_make_name(cluster, &scratch, owner));
    pod->uid = copy_text(name ? cluster_make_name(cluster, &scratch, name) : pod->name);
    pod->created_at = cluster->now;
    arena_free(&scratch);
}

SimPod *pods_add(SimCluster *cluster, const NewPod *wanted, SimNode *node) {
    SimPod *pod = memory_alloc(sizeof *pod);
    *pod = (SimPod){.namespace = copy_text(wanted->namespace),
                    .created_at = wanted->created_at,
                    .metadata_id = wanted->metadata_id,
                    .spec_id = wanted->spec_id,
                    .life = wanted->life,
                    .daemon = wanted->daemon,
                    .was_placed_before = node};
    if (wanted->name) {
        pod->name = copy_text(wanted->name);
        pod->uid = copy_text(wanted->uid);
    } else {
        create(cluster, pod, NULL, wanted->owner_name);
    }
    enter(cluster, pod, wanted->number ? wanted->number : ++cluster->pods_made);
    if (wanted->owner_kind) {
        pod->workload =
            find_workload(cluster, pod->namespace, wanted->owner_kind, wanted->owner_name, true);
        DL_APPEND2(pod->workload->pods, pod, prev_sibling, next_sibling);
    }
    if (pod->life.ends_at)
        event_queue_add(&cluster->events, (Event){MAX(cluster->now, pod->life.ends_at), end_life,
                                                  .number = pod->number});
    if (node)
        start_running(cluster, pod, node);
    else
        start_waiting(cluster, pod);
    return pod;
}

void pods_change(SimCluster *cluster, const NewPod *changed) {
    SimPod *pod = find_pod(cluster, changed->number);
    if (!pod)
        return;
    pod->metadata_id = changed->metadata_id;
    pod->spec_id = changed->spec_id;
    pod->shape = NULL;
    pod->was_refused = false;
    placement_drop_layout(cluster);
    if (pod->state == POD_RUNNING)
        publish(cluster, pod, pod->node->pod_status_id);
}

void pods_remove(SimCluster *cluster, SimPod *pod) {
    if (pod->state == POD_WAITING) {
        stop_waiting(cluster, pod);
    } else if (pod->state != POD_ABSENT) {
        placement_remove_pod(cluster, pod);
        DL_DELETE(pod->node->pods, pod);
    }
    if (pod->state != POD_ABSENT)
        publish(cluster, pod, 0);
    if (pod->workload)
        leave_workload(cluster, pod);
    SimPod *successor = find_pod(cluster, pod->successor);
    if (successor) {
        successor->created_at = cluster->now;
        start_waiting(cluster, successor);
    }
    HASH_DEL(cluster->pods, pod);
    free(pod->namespace);
    free(pod->name);
    free(pod->uid);
    free(pod);
}

static void end_termination(SimCluster *cluster, const Event *event) {
    SimPod *pod = find_pod(cluster, event->number);
    if (pod)
        pods_remove(cluster, pod);
}

/* The old pod gets a number of its own, and keeps its room until it has gone. */
static SimPod *leave_terminating(SimCluster *cluster, const SimPod *pod, int64_t grace_seconds) {
    SimPod *old = memory_alloc(sizeof *old);
    *old = (SimPod){.state = POD_TERMINATING,
                    .namespace = copy_text(pod->namespace),
                    .name = copy_text(pod->name),
                    .uid = copy_text(pod->uid),
                    .created_at = pod->created_at,
                    .deleting_at = cluster->now + grace_seconds,
                    .metadata_id = pod->metadata_id,
                    .spec_id = pod->spec_id,
                    .node = pod->node};
    enter(cluster, old, ++cluster->pods_made);
    DL_APPEND(old->node->pods, old);
    placement_drop_layout(cluster);
    publish(cluster, old, old->node->pod_status_id);
    event_queue_add(&cluster->events,
                    (Event){old->deleting_at, end_termination, .number = old->number});
    return old;
}

void pods_displace(SimCluster *cluster, SimPod *pod, int64_t grace_seconds) {
    if (!pod->workload) {
        pods_remove(cluster, pod);
        return;
    }
    placement_remove_pod(cluster, pod);
    DL_DELETE(pod->node->pods, pod);
    publish(cluster, pod, 0);
    SimPod *old = grace_seconds ? leave_terminating(cluster, pod, grace_seconds) : NULL;

    const bool keeps_name = is_owned_by(pod, "StatefulSet");
    char *name = pod->name, *uid = pod->uid;
    create(cluster, pod, keeps_name ? name : NULL, pod->workload->name);
    free(name);
    free(uid);
    pod->node = NULL;
    pod->life.done_seconds =
        is_owned_by(pod, "Job") ? 0 : pod->life.done_seconds + cluster->now - pod->since;
    if (old && keeps_name) {
        pod->state = POD_ABSENT;
        old->successor = pod->number;
    } else {
        start_waiting(cluster, pod);
    }
}

void pods_close(SimCluster *cluster) {
    placement_drop_models(cluster);
    cluster->now = INT64_MAX;
    SimPod *pod, *next;
    HASH_ITER (hh, cluster->pods, pod, next)
        pod->successor = 0;
    HASH_ITER (hh, cluster->pods, pod, next)
        pods_remove(cluster, pod);
}
