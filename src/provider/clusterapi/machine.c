/* Machines, and how a Node names its Machine. */
#include <string.h>

#include "base/text.h"
#include "http/excerpt.h"
#include "model/roles.h"
#include "provider/clusterapi/clusterapi.h"

const Field MACHINE_FIELDS[] = {
    OBJECT_FIELDS(LABEL_FIELDS, {"ownerReferences", FIELD_LIST, OWNER_FIELDS}),
    {"spec", FIELD_OBJECT, MEMBERS({"providerID", FIELD_TEXT}, {"clusterName", FIELD_TEXT})},
    {"status", FIELD_OBJECT,
     MEMBERS({"phase", FIELD_TEXT}, {"nodeRef", FIELD_OBJECT, MEMBERS({"name", FIELD_TEXT})},
             {"failureMessage", FIELD_TEXT}, {"errorMessage", FIELD_TEXT},
             {"deprecated", FIELD_OBJECT,
              MEMBERS({"v1beta1", FIELD_OBJECT, MEMBERS({"failureMessage", FIELD_TEXT})})})},
    {0},
};

Texts delete_annotations(Arena *arena, const char *api_group) {
    Texts keys = {0};
    LIST_PUSH(arena, keys, arena_format(arena, "%s/delete-machine", api_group));
    if (text_equal(api_group, MACHINE_API_GROUP))
        LIST_PUSH(arena, keys, MACHINE_API_GROUP "/cluster-api-delete-machine");
    return keys;
}

/* v1beta2 keeps the message among its deprecated fields, whatever the phase. */
static const char *failure_of(const json_t *status) {
    if (!text_equal(json_text_at(status, "phase"), "Failed"))
        return json_text_at(status, "deprecated", "v1beta1", "failureMessage");
    return text_or(json_text_at(status, "failureMessage"),
                   text_or(json_text_at(status, "errorMessage"), "its phase is Failed"));
}

const char *cluster_name_of(const Reading *reading) {
    const char *label = arena_format(reading->scratch, "%s/cluster-name", reading->out->api_group);
    return text_or(json_text_at(reading->object, "spec", "clusterName"),
                   json_text_at(reading->object, "metadata", "labels", label));
}

const char *machine_provider_key(const char *provider_id) {
    /* In an Azure scale set the last segment is a small number that other sets share. */
    if (provider_id && text_starts_with(provider_id, "azure://") &&
        strstr(provider_id, "virtualMachineScaleSets"))
        return provider_id;
    return provider_key(provider_id);
}

/* Another project's MachineSet is named with its API group, so that no group claims its Machine. */
static void put_owner(const Reading *reading) {
    const json_t *machine = reading->object;
    Observation *out = reading->out;
    const json_t *own = object_find_owner(machine, out->api_group, "MachineSet");
    own = own ? own : object_find_owner(machine, out->api_group, "MachinePool");
    const json_t *owner = own ? own : object_controller(machine);
    object_put_owner(out->metadata, owner);
    const char *kind = json_text_at(owner, "kind");
    if (!own && (text_equal(kind, "MachineSet") || text_equal(kind, "MachinePool")))
        json_put_text(
            json_at(out->metadata, "owner"), "kind",
            arena_format(
                reading->scratch, "%s.%s", kind,
                text_cut(reading->scratch, json_text_at(owner, "apiVersion"), '/').before));
}

void machine_read(const Reading *reading) {
    const json_t *machine = reading->object, *status = json_at(machine, "status");
    Observation *out = reading->out;
    out->role = ROLE_MACHINE;
    json_put(out->metadata, "labels", json_at(machine, "metadata", "labels"));
    put_owner(reading);
    json_put_text(out->spec, "cluster", cluster_name_of(reading));
    json_put_text(out->spec, "provider_key",
                  machine_provider_key(json_text_at(machine, "spec", "providerID")));
    const json_t *annotations = json_at(machine, "metadata", "annotations");
    Texts marks = delete_annotations(reading->scratch, out->api_group);
    FOR_EACH (const char *, key, marks) {
        const json_t *mark = json_at(annotations, *key);
        json_put_flag(out->status, "marked", mark);
        json_put_flag(out->status, "also_marked",
                      mark && json_at(annotations, DECISION_ANNOTATION) &&
                          !text_equal(json_string_value(mark), OUR_ANNOTATION_VALUE));
    }
    json_put(out->status, "marked_for", json_at(annotations, DECISION_ANNOTATION));
    json_put(out->status, "node", json_at(status, "nodeRef", "name"));
    json_put_text(out->status, "failure",
                  excerpt_of_failure(reading->scratch, text_or(failure_of(status), "")));
}

/* Cluster API annotates a Node with GROUP/machine and GROUP/cluster-namespace. OpenShift sets only
 * the first, as NAMESPACE/NAME. */
void machine_match_node(Arena *scratch, const json_t *node, json_t *references) {
    json_t *annotations = json_at(node, "metadata", "annotations"), *value;
    const char *key;
    json_object_foreach (annotations, key, value) {
        const size_t group_length = strcspn(key, "/");
        if (!text_equal(key + group_length, "/machine"))
            continue;
        const char *api_group = arena_copy_part(scratch, key, group_length),
                   *name = json_string_value(value);
        const char *namespace =
            json_text_at(annotations, arena_format(scratch, "%s/cluster-namespace", api_group));
        if (strchr(name, '/'))
            json_put_text(references, api_group, arena_format(scratch, "%s/%s", api_group, name));
        else if (namespace)
            json_put_text(references, api_group,
                          arena_format(scratch, "%s/%s/%s", api_group, namespace, name));
    }
}
