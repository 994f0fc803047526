#include "act/node_marks.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/marks.h"

typedef struct Edit Edit;

struct Edit {
    MarkResult (*apply)(const Edit *edit, Error *error);
    const char *decision_uid;
    bool wanted; /* the cordon, or the soft taint */

    const json_t *node;
    json_t *taints;             /* a copy, since a merge patch replaces a list whole */
    json_t *annotations, *spec; /* of the patch */
};

static const char *annotation(const Edit *edit, const char *key) {
    return json_text_at(edit->node, "metadata", "annotations", key);
}

static void add_taint(const Edit *edit, const char *key, const char *effect) {
    json_array_append_new(edit->taints,
                          json_pack("{ss so ss}", "key", key, "value",
                                    json_sprintf("%" PRId64, clock_now()), "effect", effect));
}

static void drop_taint(const Edit *edit, const char *key) {
    for (size_t i = json_array_size(edit->taints); i-- > 0;)
        if (text_equal(json_text_at(json_array_get(edit->taints, i), "key"), key))
            json_array_remove(edit->taints, i);
}

static MarkResult refuse(Error *error, const char *cause) {
    error_set(error, ERROR_FAILED, "%s", cause);
    return MARK_REFUSED;
}

static MarkResult apply_drain(const Edit *edit, Error *error) {
    const char *owner = annotation(edit, DRAIN_ANNOTATION);
    bool is_tainted = json_find(edit->taints, "key", HARD_TAINT);
    if (text_equal(annotation(edit, SCALE_DOWN_DISABLED_ANNOTATION), "true"))
        return refuse(error, "the node has been annotated scale-down-disabled");
    if (text_equal(owner, edit->decision_uid))
        return is_tainted ? MARK_UNCHANGED
                          : refuse(error, "someone has taken the taint off the node");
    if (is_tainted)
        return refuse(error, "someone else has tainted the node for deletion");
    add_taint(edit, HARD_TAINT, "NoSchedule");
    json_put_text(edit->annotations, DRAIN_ANNOTATION, edit->decision_uid);
    if (edit->wanted && !json_true_at(edit->node, "spec", "unschedulable")) {
        json_put_flag(edit->spec, "unschedulable", true);
        json_put_text(edit->annotations, CORDON_ANNOTATION, "true");
    }
    return MARK_CHANGED;
}

static MarkResult apply_release(const Edit *edit, Error *error) {
    if (!annotation(edit, DRAIN_ANNOTATION))
        return MARK_UNCHANGED;
    drop_taint(edit, HARD_TAINT);
    json_put(edit->annotations, DRAIN_ANNOTATION, json_null());
    if (annotation(edit, CORDON_ANNOTATION)) {
        json_put(edit->spec, "unschedulable", json_null());
        json_put(edit->annotations, CORDON_ANNOTATION, json_null());
    }
    return MARK_CHANGED;
}

static MarkResult apply_soft_taint(const Edit *edit, Error *error) {
    if (edit->wanted ? json_find(edit->taints, "key", SOFT_TAINT) != NULL
                     : !annotation(edit, CANDIDATE_ANNOTATION))
        return MARK_UNCHANGED;
    if (edit->wanted)
        add_taint(edit, SOFT_TAINT, "PreferNoSchedule");
    else
        drop_taint(edit, SOFT_TAINT);
    json_put_new(edit->annotations, CANDIDATE_ANNOTATION,
                 edit->wanted ? json_string("true") : json_null());
    return MARK_CHANGED;
}

static MarkResult try_once(KubeClient *client, const Node *node, Edit edit, Error *error) {
    const KubeTarget target = {"v1", "nodes", .name = node->name->text};
    json_t *object = kube_get(client, target, error);
    if (!object && kube_last_status(client) != HTTP_NOT_FOUND)
        return MARK_FAILED;
    const json_t *taints = json_at(object, "spec", "taints");
    edit.node = object;
    edit.taints = json_is_array(taints) ? json_deep_copy(taints) : json_array();
    edit.annotations = json_object();
    edit.spec = json_pack("{so}", "taints", edit.taints);
    json_t *patch = json_pack("{s{ss so} so}", "metadata", "resourceVersion",
                              text_or(json_text_at(object, "metadata", "resourceVersion"), ""),
                              "annotations", edit.annotations, "spec", edit.spec);

    MarkResult result = object && text_equal(json_text_at(object, "metadata", "uid"), node->uid)
                            ? edit.apply(&edit, error)
                            : refuse(error, "the node has gone");
    if (result == MARK_CHANGED) {
        json_t *patched = kube_patch(client, target, json_incref(patch), error);
        result = patched ? MARK_CHANGED : MARK_FAILED;
        json_decref(patched);
    }
    json_decref(patch);
    json_decref(object);
    return result;
}

/* A kubelet's heartbeat is enough for a conflict. */
static MarkResult edit_node(KubeClient *client, const Node *node, Edit edit, Error *error) {
    MarkResult result;
    int attempts = 0;
    do
        result = try_once(client, node, edit, error);
    while (result == MARK_FAILED && kube_last_status(client) == HTTP_CONFLICT &&
           http_wait_to_retry(++attempts, kube_last_response(client)));
    return result;
}

MarkResult node_mark_for_drain(KubeClient *client, const Node *node, const char *decision_uid,
                               bool cordons, Error *error) {
    return edit_node(client, node, (Edit){apply_drain, decision_uid, cordons}, error);
}

MarkResult node_release(KubeClient *client, const Node *node, Error *error) {
    return edit_node(client, node, (Edit){apply_release}, error);
}

MarkResult node_set_soft_taint(KubeClient *client, const Node *node, bool tainted, Error *error) {
    return edit_node(client, node, (Edit){apply_soft_taint, .wanted = tainted}, error);
}
