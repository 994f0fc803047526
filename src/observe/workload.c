#include "observe/workload.h"

#include "base/text.h"
#include "observe/ingest.h"

/* Pods come before nodes, so that no pod is taken to wait for a node that has just arrived. */
static const struct {
    const Kind *kind;
    KubeTarget target;
    const char *field_selector;
} LISTS[] = {
    {&KIND_POD, {"v1", "pods"}, "status.phase!=Succeeded,status.phase!=Failed"},
    {&KIND_DAEMONSET, {"apps/v1", "daemonsets"}},
    {&KIND_NODE, {"v1", "nodes"}},
};

static bool is_kind(const Kind *kind, const char *api_group, const char *name) {
    return text_equal(kind->name, name) && text_equal(kind->api_group, api_group);
}

const Kind *workload_find_kind(const char *api_group, const char *name) {
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        if (is_kind(LISTS[i].kind, api_group, name))
            return LISTS[i].kind;
    return is_kind(&KIND_PRIORITY_MAP, api_group, name) ? &KIND_PRIORITY_MAP : NULL;
}

const char *workload_identify(KubeClient *client, Arena *arena, Error *error) {
    json_t *namespace =
        kube_get(client, (KubeTarget){"v1", "namespaces", .name = "kube-system"}, error);
    const char *uid = arena_copy(arena, json_text_at(namespace, "metadata", "uid"));
    if (namespace && !uid)
        error_set(error, ERROR_FAILED, "the server gave the namespace kube-system no UID");
    json_decref(namespace);
    return uid;
}

static bool observe_priorities(KubeClient *client, Staging *staging, WorkloadOptions options,
                               Error *error) {
    json_t *map = kube_get(
        client, (KubeTarget){"v1", "configmaps", options.namespace, PRIORITY_MAP_NAME}, error);
    long status = kube_last_response(client)->status;
    bool ok = map ? ingest_object(staging, &KIND_PRIORITY_MAP, map, error)
                  : status == 404 || (status == 403 && !options.needs_priorities);
    json_decref(map);
    return ok;
}

bool workload_observe(KubeClient *client, Staging *staging, WorkloadOptions options, Error *error) {
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        if (!ingest_list(staging, LISTS[i].kind, client, LISTS[i].target, LISTS[i].field_selector,
                         error))
            return false;
    return observe_priorities(client, staging, options, error);
}
