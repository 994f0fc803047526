/* Machines. */
#include "base/text.h"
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

/* v1beta2 keeps the message among its deprecated fields, whatever the phase. */
static const char *failure_of(const json_t *status) {
    if (!text_equal(json_text_at(status, "phase"), "Failed"))
        return json_text_at(status, "deprecated", "v1beta1", "failureMessage");
    return text_or(json_text_at(status, "failureMessage"),
                   text_or(json_text_at(status, "errorMessage"), "its phase is Failed"));
}

static const json_t *owner_of(const json_t *machine) {
    const json_t *owners = json_at(machine, "metadata", "ownerReferences");
    const json_t *owner = json_find(owners, "kind", "MachineSet");
    owner = owner ? owner : json_find(owners, "kind", "MachinePool");
    return owner ? owner : object_controller(machine);
}

void machine_read(const Reading *reading) {
    const json_t *machine = reading->object, *status = json_at(machine, "status");
    Observation *out = reading->out;
    out->role = "machine";
    json_put(out->metadata, "labels", json_at(machine, "metadata", "labels"));
    object_put_owner(out->metadata, owner_of(machine));
    json_put_text(out->spec, "cluster", cluster_name_of(reading));
    json_put_text(out->spec, "provider_key",
                  provider_key(json_text_at(machine, "spec", "providerID")));
    const json_t *annotations = json_at(machine, "metadata", "annotations");
    Texts marks = victim_annotations(reading->scratch, out->api_group);
    FOR_EACH (const char *, key, marks) {
        const json_t *mark = json_at(annotations, *key);
        json_put_flag(out->status, "marked", mark);
        json_put_flag(out->status, "also_marked",
                      mark && json_at(annotations, DECISION_ANNOTATION) &&
                          !text_equal(json_string_value(mark), OUR_MARK));
    }
    json_put(out->status, "marked_for", json_at(annotations, DECISION_ANNOTATION));
    json_put(out->status, "node", json_at(status, "nodeRef", "name"));
    json_put_text(out->status, "failure",
                  arena_format(reading->scratch, "%.500s", text_or(failure_of(status), "")));
}
