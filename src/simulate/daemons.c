#include "simulate/daemons.h"

#include <string.h>

#include "base/text.h"
#include "store/documents.h"

static SimDaemon *find_daemon(const SimCluster *cluster, const char *namespace, const char *name,
                              const SimGroup *group) {
    FOR_EACH (SimDaemon *, daemon, cluster->daemons)
        if (!(*daemon)->is_gone && (*daemon)->group == group && text_equal((*daemon)->name, name) &&
            text_equal((*daemon)->namespace, namespace))
            return *daemon;
    return NULL;
}

static SimDaemon *add_daemon(SimCluster *cluster, SimDaemon daemon) {
    SimDaemon *kept = ARENA_NEW(&cluster->arena, SimDaemon);
    *kept = daemon;
    kept->namespace = arena_copy(&cluster->arena, daemon.namespace);
    kept->name = arena_copy(&cluster->arena, daemon.name);
    LIST_PUSH(&cluster->arena, cluster->daemons, kept);
    return kept;
}

static void retire(SimCluster *cluster, SimDaemon *daemon) {
    SimPod *pod, *next;
    daemon->is_gone = true;
    HASH_ITER (hh, cluster->pods, pod, next)
        if (pod->daemon == daemon)
            pods_remove(cluster, pod);
}

void daemons_put(SimCluster *cluster, StoredObservation object, bool is_assumed, bool at_start) {
    SimDaemon *old = find_daemon(cluster, object.namespace, object.name, NULL);
    if (old && is_assumed && !old->is_assumed)
        return;
    if (old)
        retire(cluster, old);
    if (object.role && !object.deleting_at)
        add_daemon(cluster,
                   (SimDaemon){object.namespace, object.name, object.metadata_id, object.spec_id,
                               .is_assumed = is_assumed, .is_new = !at_start});
    cluster->needs_daemons = true;
}

/* Admission may make a pod larger than its template, with default requests or a sidecar. */
static void raise_requests(SimCluster *cluster, SimDaemon *daemon, int64_t spec_id) {
    json_t *spec = documents_read(cluster->db, daemon->spec_id),
           *seen = documents_read(cluster->db, spec_id);
    if (json_integer_at(seen, "requests", "cpu") > json_integer_at(spec, "requests", "cpu") ||
        json_integer_at(seen, "requests", "memory") > json_integer_at(spec, "requests", "memory")) {
        json_put(spec, "requests", json_at(seen, "requests"));
        daemon->spec_id = documents_intern_json(cluster->db, json_incref(spec));
    }
    json_decref(spec);
    json_decref(seen);
}

SimDaemon *daemons_learn(SimCluster *cluster, const NewPod *pod, const SimNode *node) {
    SimDaemon *daemon = text_equal(pod->owner_kind, "DaemonSet")
                            ? find_daemon(cluster, pod->namespace, pod->owner_name, NULL)
                            : NULL;
    if (daemon) {
        raise_requests(cluster, daemon, pod->spec_id);
        return daemon;
    }
    /* A static pod is named after its node. */
    Arena scratch = {0};
    const char *suffix = arena_format(&scratch, "-%s", node->name);
    const char *name =
        text_ends_with(pod->name, suffix)
            ? arena_copy_part(&scratch, pod->name, strlen(pod->name) - strlen(suffix))
            : text_or(pod->owner_name, pod->name);
    const SimGroup *group = node->instance ? node->instance->group : NULL;
    daemon = group ? find_daemon(cluster, pod->namespace, name, group) : NULL;
    if (!daemon)
        daemon = add_daemon(cluster, (SimDaemon){pod->namespace, name, pod->metadata_id,
                                                 pod->spec_id, group, .is_gone = !group});
    arena_free(&scratch);
    return daemon;
}

static bool belongs_on(const SimCluster *cluster, const SimDaemon *daemon, const SimNode *node) {
    const SimGroup *group = node->instance ? node->instance->group : NULL;
    for (const SimPod *pod = node->pods; pod; pod = pod->next)
        if (pod->daemon == daemon)
            return false;
    if (daemon->is_assumed)
        return group && !find_daemon(cluster, daemon->namespace, daemon->name, group);
    return !daemon->group || daemon->group == group;
}

void daemons_start(SimCluster *cluster) {
    for (SimNode *node = cluster->nodes; node; node = node->hh.next) {
        FOR_EACH (SimDaemon *, each, cluster->daemons) {
            SimDaemon *daemon = *each;
            if (daemon->is_gone || !(daemon->is_new || node->needs_daemons) ||
                !belongs_on(cluster, daemon, node))
                continue;
            const NewPod pod = {daemon->namespace,          .metadata_id = daemon->metadata_id,
                                .spec_id = daemon->spec_id, .owner_name = daemon->name,
                                .daemon = daemon,           .life.run_seconds = -1};
            pods_add(cluster, &pod, NULL)->node = node;
        }
        node->needs_daemons = false;
    }
    FOR_EACH (SimDaemon *, daemon, cluster->daemons)
        (*daemon)->is_new = false;
    cluster->needs_daemons = false;
}
