/* Removes a chosen Machine. No Machine is ever deleted from here: it is annotated for deletion,
 * and its group's replicas are lowered, so that its own controller deletes it. */
#include "base/text.h"
#include "model/reasons.h"
#include "provider/clusterapi/clusterapi.h"

typedef enum {
    MARK_WRITTEN,
    MARK_MACHINE_CHANGED, /* it is not the Machine that was planned on; `change` says how */
    MARK_FAILED,
    MARK_IN_DOUBT, /* the patch may still be applied */
} MarkResult;

static FactCode find_change(const json_t *machine, const Instance *instance, bool is_marking) {
    if (!text_equal(json_text_at(machine, "metadata", "uid"), instance->uid) ||
        json_text_at(machine, "metadata", "deletionTimestamp"))
        return FACT_DELETED_BY_OTHER;
    if (is_marking && !instance->node && json_text_at(machine, "status", "nodeRef", "name"))
        return FACT_BECAME_A_NODE;
    return FACT_NONE;
}

/* A NULL `decision_uid` takes the annotations off. One that someone else set stays as it is. */
static json_t *make_patch(const json_t *machine, const char *api_group, const char *decision_uid) {
    if (!decision_uid && !json_at(machine, "metadata", "annotations", DECISION_ANNOTATION))
        return NULL;
    Arena scratch = {0};
    json_t *annotations = json_pack("{ss?}", DECISION_ANNOTATION, decision_uid);
    Texts keys = delete_annotations(&scratch, api_group);
    FOR_EACH (const char *, key, keys) {
        const json_t *mark = json_at(machine, "metadata", "annotations", *key);
        if (!mark || text_equal(json_string_value(mark), OUR_ANNOTATION_VALUE))
            json_put_new(annotations, *key,
                         decision_uid ? json_string(OUR_ANNOTATION_VALUE) : json_null());
    }
    arena_free(&scratch);
    return json_pack("{s{ss so}}", "metadata", "resourceVersion",
                     text_or(json_text_at(machine, "metadata", "resourceVersion"), ""),
                     "annotations", annotations);
}

static MarkResult annotate_once(KubeClient *client, KubeTarget target, const Instance *instance,
                                const char *decision_uid, FactCode *change, Error *error) {
    json_t *machine = kube_get(client, target, error);
    if (!machine && kube_last_status(client) != HTTP_NOT_FOUND)
        return MARK_FAILED;
    *change = find_change(machine, instance, decision_uid != NULL);
    json_t *patch =
        *change ? NULL : make_patch(machine, instance->group->object.api_group, decision_uid);
    json_decref(machine);
    if (*change)
        return MARK_MACHINE_CHANGED;
    json_t *patched = patch ? kube_patch(client, target, patch, error) : json_null();
    json_decref(patched);
    const long status = kube_last_status(client);
    if (!patched && decision_uid && (!status || http_status_is_transient(status)))
        return MARK_IN_DOUBT;
    return patched ? MARK_WRITTEN : MARK_FAILED;
}

/* A patch with an unknown result is sent again. Both have the same resourceVersion, so once the
 * second is applied, the first conflicts, and cannot arrive after the removal has been undone. */
static MarkResult annotate(ClusterApi *provider, const Instance *instance, const char *decision_uid,
                           FactCode *change, Error *error) {
    KubeClient *client = provider->discovery.client;
    KubeTarget target;
    if (!scopes_locate(provider, instance->group, "Machine", instance->name, &target, error))
        return MARK_FAILED;
    MarkResult result;
    int attempts = 0;
    do
        result = annotate_once(client, target, instance, decision_uid, change, error);
    while ((result == MARK_IN_DOUBT ||
            (result == MARK_FAILED && kube_last_status(client) == HTTP_CONFLICT)) &&
           kube_wait_to_retry(client, ++attempts));
    return result;
}

Outcome clusterapi_remove(Provider *provider, const Order *order, Arena *arena) {
    Error error;
    FactCode change = FACT_NONE;
    switch (
        annotate((ClusterApi *)provider, order->instance, order->decision_uid, &change, &error)) {
    case MARK_WRITTEN:
        return clusterapi_resize(provider, order, arena);
    case MARK_MACHINE_CHANGED:
        return (Outcome){OUTCOME_ABANDONED,
                         REASON_INSTANCE_CHANGED,
                         {change, .instance = order->instance->name}};
    case MARK_FAILED:
    case MARK_IN_DOUBT:
        break;
    }
    return (Outcome){OUTCOME_FAILED,
                     REASON_WRITE_FAILED,
                     {FACT_REPORTED, .message = arena_copy(arena, error.message)}};
}

bool clusterapi_unmark(Provider *provider, const Instance *instance, Error *error) {
    FactCode change;
    return annotate((ClusterApi *)provider, instance, NULL, &change, error) != MARK_FAILED;
}
