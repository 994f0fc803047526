/* Pods, and the pods that DaemonSets would make. */
#include "base/text.h"
#include "observe/requests.h"
#include "observe/workload.h"

static const Field RESOURCE_FIELDS[] = {
    {"requests", FIELD_QUANTITIES}, {"limits", FIELD_QUANTITIES}, {0}};

static const Field CONTAINER_FIELDS[] = {
    {"resources", FIELD_OBJECT, RESOURCE_FIELDS},
    {"restartPolicy", FIELD_TEXT},
    {0},
};

static const Field EXPRESSION_FIELDS[] = {
    {"key", FIELD_TEXT}, {"operator", FIELD_TEXT}, {"values", FIELD_TEXT_LIST}, {0}};

static const Field NODE_SELECTOR_FIELDS[] = {
    {"nodeSelectorTerms", FIELD_LIST,
     MEMBERS({"matchExpressions", FIELD_LIST, EXPRESSION_FIELDS},
             {"matchFields", FIELD_LIST, EXPRESSION_FIELDS})},
    {0},
};

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"

static const Field POD_SPEC_FIELDS[] = {
    {"containers", FIELD_LIST, CONTAINER_FIELDS},
    {"initContainers", FIELD_LIST, CONTAINER_FIELDS},
    {"resources", FIELD_OBJECT, RESOURCE_FIELDS},
    {"overhead", FIELD_QUANTITIES},
    {"nodeName", FIELD_TEXT},
    {"priority", FIELD_INTEGER},
    {"nodeSelector", FIELD_TEXT_MAP},
    {"affinity", FIELD_OBJECT,
     MEMBERS(
         {"nodeAffinity", FIELD_OBJECT, MEMBERS({REQUIRED, FIELD_OBJECT, NODE_SELECTOR_FIELDS})})},
    {"tolerations", FIELD_LIST,
     MEMBERS({"key", FIELD_TEXT}, {"operator", FIELD_TEXT}, {"value", FIELD_TEXT},
             {"effect", FIELD_TEXT})},
    {"schedulingGates", FIELD_LIST, MEMBERS({"name", FIELD_TEXT})},
    {0},
};

static const Field POD_FIELDS[] = {
    OBJECT_FIELDS(LABEL_FIELDS, {"ownerReferences", FIELD_LIST, OWNER_FIELDS}),
    {"spec", FIELD_OBJECT, POD_SPEC_FIELDS},
    {"status", FIELD_OBJECT,
     MEMBERS({"phase", FIELD_TEXT}, {"conditions", FIELD_LIST, CONDITION_FIELDS})},
    {0},
};

static const Field DAEMONSET_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"template", FIELD_OBJECT,
              MEMBERS({"metadata", FIELD_OBJECT, MEMBERS({"labels", FIELD_TEXT_MAP})},
                      {"spec", FIELD_OBJECT, POD_SPEC_FIELDS})})},
    {0},
};

static void read_spec(const json_t *spec, json_t *out) {
    json_put_new(out, "requests", requests_of_pod(spec));
    json_put(out, "priority", json_at(spec, "priority"));
    json_put(out, "nodeSelector", json_at(spec, "nodeSelector"));
    json_put(out, "nodeAffinity",
             json_at(spec, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms"));
    json_put(out, "tolerations", json_at(spec, "tolerations"));
}

static void read_metadata(const json_t *pod, json_t *out) {
    const json_t *annotations = json_at(pod, "metadata", "annotations");
    const json_t *controller = object_controller(pod);
    json_put(out, "labels", json_at(pod, "metadata", "labels"));
    object_put_owner(out, controller);
    json_put_flag(out, "mirror", json_at(annotations, "kubernetes.io/config.mirror"));
    json_put_flag(
        out, "daemon",
        text_equal(json_text_at(controller, "kind"), "DaemonSet") ||
            text_equal(json_text_at(annotations, "cluster-autoscaler.kubernetes.io/daemonset-pod"),
                       "true"));
}

static void read_status(const json_t *pod, json_t *out) {
    json_put(out, "node", json_at(pod, "spec", "nodeName"));
    if (json_at(out, "node"))
        return;
    const json_t *scheduled =
        json_find(json_at(pod, "status", "conditions"), "type", "PodScheduled");
    json_put_flag(out, "gated", json_at(pod, "spec", "schedulingGates"));
    json_put_flag(out, "unschedulable",
                  text_equal(object_condition(pod, "PodScheduled"), "False") &&
                      text_equal(json_text_at(scheduled, "reason"), "Unschedulable"));
}

static void read_pod(const Reading *reading) {
    const json_t *pod = reading->object;
    Observation *out = reading->out;
    const char *phase = json_text_at(pod, "status", "phase");
    if (text_equal(phase, "Succeeded") || text_equal(phase, "Failed"))
        return;
    out->role = "pod";
    read_metadata(pod, out->metadata);
    read_spec(json_at(pod, "spec"), out->spec);
    read_status(pod, out->status);
    /* It names the pod's own node, and would give each pod of a DaemonSet a shape of its own. */
    if (json_at(out->metadata, "daemon"))
        json_object_del(out->spec, "nodeAffinity");
}

static void read_daemonset(const Reading *reading) {
    const json_t *template = json_at(reading->object, "spec", "template");
    Observation *out = reading->out;
    out->role = "daemonset";
    json_put(out->metadata, "labels", json_at(template, "metadata", "labels"));
    json_put_new(out->metadata, "owner",
                 json_pack("{ss ss}", "kind", "DaemonSet", "name", out->name));
    json_put_flag(out->metadata, "daemon", true);
    read_spec(json_at(template, "spec"), out->spec);
}

const Kind KIND_POD = {"", "Pod", true, POD_FIELDS, read_pod};
const Kind KIND_DAEMONSET = {"apps", "DaemonSet", true, DAEMONSET_FIELDS, read_daemonset};
