/* The namespaces, controllers and disruption budgets of pods. */
#include <string.h>

#include "base/text.h"
#include "model/roles.h"
#include "observe/workload.h"

static const Field NAMESPACE_FIELDS[] = {OBJECT_FIELDS({"labels", FIELD_TEXT_MAP}), {0}};

static const Field CONTROLLER_FIELDS[] = {
    OBJECT_FIELDS({"ownerReferences", FIELD_LIST, OWNER_FIELDS, .tag = 13}),
    {"spec", FIELD_OBJECT, MEMBERS({"replicas", FIELD_INTEGER, .tag = 1}), .tag = 2},
    {0},
};

static const Field JOB_FIELDS[] = {
    OBJECT_FIELDS({"ownerReferences", FIELD_LIST, OWNER_FIELDS, .tag = 13}),
    {"spec", FIELD_OBJECT, MEMBERS({"parallelism", FIELD_INTEGER, .tag = 1}), .tag = 2},
    {0},
};

static const Field BUDGET_FIELDS[] = {
    OBJECT_FIELDS({"generation", FIELD_INTEGER}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"selector", FIELD_OBJECT, SELECTOR_FIELDS}, {"minAvailable", FIELD_TEXT},
             {"maxUnavailable", FIELD_TEXT}, {"unhealthyPodEvictionPolicy", FIELD_TEXT})},
    {"status", FIELD_OBJECT,
     MEMBERS({"observedGeneration", FIELD_INTEGER}, {"disruptionsAllowed", FIELD_INTEGER},
             {"currentHealthy", FIELD_INTEGER}, {"desiredHealthy", FIELD_INTEGER})},
    {0},
};

static void read_namespace(const Reading *reading) {
    reading->out->role = ROLE_NAMESPACE;
    json_put(reading->out->metadata, "labels", json_at(reading->object, "metadata", "labels"));
}

const char *reference_custom_group(Arena *arena, const json_t *reference) {
    const TextPair version =
        text_cut(arena, text_or(json_text_at(reference, "apiVersion"), ""), '/');
    return version.after && strchr(version.before, '.') ? version.before : NULL;
}

void controller_put_owners(const Reading *reading) {
    const json_t *controller = object_controller(reading->object), *reference;
    json_t *others = json_array();
    size_t i;
    json_array_foreach (json_at(reading->object, "metadata", "ownerReferences"), i, reference) {
        const char *group = reference_custom_group(reading->scratch, reference);
        if (group || reference != controller)
            json_array_append_new(others, json_pack("{ss* sO* sO*}", "api_group", group, "kind",
                                                    json_at(reference, "kind"), "name",
                                                    json_at(reference, "name")));
    }
    object_put_owner(reading->out->metadata, controller);
    json_put_new(reading->out->metadata, "other_owners", others);
}

static void read_controller(const Reading *reading) {
    reading->out->role = ROLE_CONTROLLER;
    /* Only its name leads to it, and a CI cluster has one Job for each pod. */
    reading->out->uid = NULL;
    reading->out->created_at = 0;
    controller_put_owners(reading);
    json_put(reading->out->spec, "replicas", json_at(reading->object, "spec", "replicas"));
    json_put(reading->out->spec, "parallelism", json_at(reading->object, "spec", "parallelism"));
}

static void read_budget(const Reading *reading) {
    const json_t *spec = json_at(reading->object, "spec"),
                 *status = json_at(reading->object, "status");
    Observation *out = reading->out;
    out->role = ROLE_BUDGET;
    object_put_selector(out->spec, "selector", json_at(spec, "selector"));
    /* Only a simulation reads these two, since it has to work out the status itself. */
    json_put(out->spec, "min_available", json_at(spec, "minAvailable"));
    json_put(out->spec, "max_unavailable", json_at(spec, "maxUnavailable"));

    /* The API refuses evictions under a budget whose controller has not caught up with its spec. */
    bool is_current = json_integer_at(status, "observedGeneration") >=
                      json_integer_at(reading->object, "metadata", "generation");
    int64_t desired = json_integer_at(status, "desiredHealthy");
    json_put_integer(out->status, "allowed",
                     is_current ? json_integer_at(status, "disruptionsAllowed") : 0);
    json_put_flag(out->status, "frees_unready_pods",
                  text_equal(json_text_at(spec, "unhealthyPodEvictionPolicy"), "AlwaysAllow") ||
                      (desired > 0 && json_integer_at(status, "currentHealthy") >= desired));
}

const Kind KIND_NAMESPACE = {"", "Namespace", false, NAMESPACE_FIELDS, read_namespace};
const Kind KIND_BUDGET = {"policy", "PodDisruptionBudget", true, BUDGET_FIELDS, read_budget};
const Kind KIND_REPLICA_SET = {"apps",          "ReplicaSet",    true, CONTROLLER_FIELDS,
                               read_controller, .has_tags = true};
const Kind KIND_STATEFUL_SET = {"apps",          "StatefulSet",   true, CONTROLLER_FIELDS,
                                read_controller, .has_tags = true};
const Kind KIND_JOB = {"batch", "Job", true, JOB_FIELDS, read_controller, .has_tags = true};
const Kind KIND_REPLICATION_CONTROLLER = {
    "", "ReplicationController", true, CONTROLLER_FIELDS, read_controller, .has_tags = true};
