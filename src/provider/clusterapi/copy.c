#include "provider/clusterapi/copy.h"

#include <inttypes.h>
#include <string.h>

#include "provider/clusterapi/clusterapi.h"

#define CAPACITY "capacity.cluster-autoscaler.kubernetes.io/"

/* A GitOps tool or controller would delete an unknown group that carried its ownership label. */
static bool is_ownership_label(const char *key) {
    static const char *const OWNERS[] = {
        "topology.cluster.x-k8s.io/", "app.kubernetes.io/instance", "app.kubernetes.io/managed-by",
        "argocd.argoproj.io/",        "toolkit.fluxcd.io/",         "helm.sh/",
        "hive.openshift.io/"};
    for (size_t i = 0; i < COUNT_OF(OWNERS); i++)
        if (strstr(key, OWNERS[i]))
            return true;
    return false;
}

static bool names_the_cluster(const char *key) {
    return text_ends_with(key, "/cluster-name") || text_ends_with(key, "/cluster-api-cluster");
}

static bool names_the_group(const char *key) {
    return text_ends_with(key, "/deployment-name") || text_ends_with(key, "/set-name") ||
           text_ends_with(key, "/cluster-api-machineset");
}

/* The labels that `selected` has get the new name, so that the original adopts no new Machine. */
static json_t *copy_labels(json_t *labels, const json_t *selected, const char *name) {
    json_t *copy = json_object(), *value;
    const char *key;
    json_object_foreach (labels, key, value) {
        bool is_renamed =
            names_the_group(key) || (json_at(selected, key) && !names_the_cluster(key));
        if (!is_ownership_label(key))
            json_object_set_new(copy, key, is_renamed ? json_string(name) : json_incref(value));
    }
    json_put_text(copy, CREATED_LABEL, name);
    return copy;
}

/* The original's annotations about its nodes apply to any type, except for those about size. */
static json_t *copy_annotations(const json_t *original, const Offer *offer, Arena *scratch) {
    const char *api_group = text_cut(scratch, json_text_at(original, "apiVersion"), '/').before,
               *key;
    json_t *given = json_at(original, "metadata", "annotations"), *copy = json_object(), *value;
    json_object_foreach (given, key, value)
        if (strstr(key, "/autoscaling-options-") || text_ends_with(key, "/maxPods") ||
            text_equal(key, CAPACITY "taints") || text_equal(key, CAPACITY "csi-driver") ||
            text_equal(key, CAPACITY "ephemeral-disk"))
            json_put(copy, key, value);
    Texts labels = {0},
          items = text_split(scratch, text_or(json_text_at(given, CAPACITY "labels"), ""), ',');
    FOR_EACH (const char *, item, items)
        if (!strstr(*item, "kubernetes.io/instance-type"))
            LIST_PUSH(scratch, labels, *item);
    LIST_PUSH(scratch, labels,
              arena_format(scratch, "node.kubernetes.io/instance-type=%s", offer->type));
    json_put_text(copy, CAPACITY "labels", texts_join(scratch, labels, ","));
    json_put_text(copy, CAPACITY "cpu", offer->cpu);
    json_put_text(copy, CAPACITY "memory", offer->memory);
    json_put_text(copy, CAPACITY "gpu-count", offer->gpus);
    if (offer->gpus)
        json_put_text(copy, CAPACITY "gpu-type",
                      text_or(json_text_at(given, CAPACITY "gpu-type"), "nvidia.com/gpu"));
    json_put_text(copy,
                  arena_format(scratch, "%s/cluster-api-autoscaler-node-group-min-size", api_group),
                  "0");
    json_put_new(copy,
                 arena_format(scratch, "%s/cluster-api-autoscaler-node-group-max-size", api_group),
                 json_sprintf("%" PRId64, offer->max_size));
    json_put_text(copy, CREATED_ANNOTATION, offer->group_name);
    json_put(copy, ORIGINAL_ANNOTATION, json_at(original, "metadata", "name"));
    return copy;
}

static bool set_machine(json_t *machine, const Offer *offer, Error *error) {
    if (offer->template)
        return json_object_set_new(json_at(machine, "infrastructureRef"), "name",
                                   json_text(offer->template)) == 0 ||
               error_input(error, "that group has no infrastructureRef, so give a provider_spec");
    json_t *patch = json_loads(offer->provider_spec, 0, NULL);
    bool ok = json_object_update_recursive(json_at(machine, "providerSpec", "value"), patch) == 0;
    json_decref(patch);
    return ok || error_input(error, "that group has no providerSpec, so give a template");
}

static json_t *copy_spec(const json_t *original, const Offer *offer, Error *error) {
    json_t *spec = json_deep_copy(json_at(original, "spec")), *template = json_at(spec, "template");
    json_t *selected = json_at(original, "spec", "selector", "matchLabels");
    if (!set_machine(json_at(template, "spec"), offer, error)) {
        json_decref(spec);
        return NULL;
    }
    json_put_integer(spec, "replicas", 0);
    /* It pauses the original's rollout, and would stop the copy from getting its first MachineSet.
     */
    json_object_del(spec, "paused");
    json_put_new(
        spec, "selector",
        json_pack("{so}", "matchLabels", copy_labels(selected, selected, offer->group_name)));
    if (!json_at(template, "metadata"))
        json_object_set_new(template, "metadata", json_object());
    json_put_new(json_at(template, "metadata"), "labels",
                 copy_labels(json_at(template, "metadata", "labels"), selected, offer->group_name));
    return spec;
}

bool copy_is_allowed(const json_t *original) {
    return !json_at(original, "metadata", "deletionTimestamp") &&
           !group_reports_a_pause(original) &&
           !json_at(original, "metadata", "annotations", CLUSTER_API_GROUP "/paused");
}

json_t *copy_group(const json_t *original, const Offer *offer, Error *error) {
    if (text_equal(json_text_at(original, "kind"), "MachinePool")) {
        error_set(error, ERROR_INPUT, "a MachinePool cannot be copied");
        return NULL;
    }
    if (!copy_is_allowed(original)) {
        error_set(error, ERROR_INPUT, "that group is paused or being deleted");
        return NULL;
    }
    json_t *spec = copy_spec(original, offer, error);
    if (!spec)
        return NULL;
    Arena scratch = {0};
    json_t *copy =
        json_pack("{sO sO s{ss sO* so so} so}", "apiVersion", json_at(original, "apiVersion"),
                  "kind", json_at(original, "kind"), "metadata", "name", offer->group_name,
                  "namespace", json_at(original, "metadata", "namespace"), "labels",
                  copy_labels(json_at(original, "metadata", "labels"), NULL, offer->group_name),
                  "annotations", copy_annotations(original, offer, &scratch), "spec", spec);
    arena_free(&scratch);
    return copy;
}
