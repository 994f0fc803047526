/* Claims, volumes and their attachments, storage classes, and the capacity and attach limits
 * that CSI drivers report. */
#include "base/quantity.h"
#include "base/text.h"
#include "model/roles.h"
#include "observe/in_tree.h"
#include "observe/workload.h"

#define STORAGE_GROUP "storage.k8s.io"
#define CLASS_ANNOTATION "volume.beta.kubernetes.io/storage-class"

#define TERMS_FIELDS                                                                               \
    {"accessModes", FIELD_TEXT_LIST}, {"volumeMode", FIELD_TEXT},                                  \
        {"storageClassName", FIELD_TEXT}, {                                                        \
        "volumeAttributesClassName", FIELD_TEXT                                                    \
    }

static const Field CLAIM_OWNER_FIELDS[] = {{"apiVersion", FIELD_TEXT},    {"kind", FIELD_TEXT},
                                           {"name", FIELD_TEXT},          {"uid", FIELD_TEXT},
                                           {"controller", FIELD_BOOLEAN}, {0}};

static const Field CLAIM_FIELDS[] = {
    OBJECT_FIELDS({"annotations", FIELD_TEXT_MAP},
                  {"ownerReferences", FIELD_LIST, CLAIM_OWNER_FIELDS}),
    {"spec", FIELD_OBJECT,
     MEMBERS(TERMS_FIELDS, {"volumeName", FIELD_TEXT}, {"selector", FIELD_OBJECT, SELECTOR_FIELDS},
             {"resources", FIELD_OBJECT, MEMBERS({"requests", FIELD_SIGNED_QUANTITIES})})},
    {"status", FIELD_OBJECT, MEMBERS({"phase", FIELD_TEXT})},
    {0},
};

static const Field IN_TREE_FIELDS[] = {
    {"volumeID", FIELD_TEXT}, {"pdName", FIELD_TEXT}, {"diskURI", FIELD_TEXT}, {0}};

static const Field VOLUME_FIELDS[] = {
    OBJECT_FIELDS(LABEL_FIELDS),
    {"spec", FIELD_OBJECT,
     MEMBERS(
         TERMS_FIELDS, {"capacity", FIELD_QUANTITIES},
         {"claimRef", FIELD_OBJECT,
          MEMBERS({"namespace", FIELD_TEXT}, {"name", FIELD_TEXT}, {"uid", FIELD_TEXT})},
         {"nodeAffinity", FIELD_OBJECT, MEMBERS({"required", FIELD_OBJECT, NODE_SELECTOR_FIELDS})},
         {"csi", FIELD_OBJECT, MEMBERS({"driver", FIELD_TEXT}, {"volumeHandle", FIELD_TEXT})},
         {"local", FIELD_OBJECT, MEMBERS({0})}, {"hostPath", FIELD_OBJECT, MEMBERS({0})},
         {"awsElasticBlockStore", FIELD_OBJECT, IN_TREE_FIELDS},
         {"gcePersistentDisk", FIELD_OBJECT, IN_TREE_FIELDS},
         {"azureDisk", FIELD_OBJECT, IN_TREE_FIELDS}, {"cinder", FIELD_OBJECT, IN_TREE_FIELDS},
         {"portworxVolume", FIELD_OBJECT, IN_TREE_FIELDS})},
    {"status", FIELD_OBJECT, MEMBERS({"phase", FIELD_TEXT})},
    {0},
};

static const Field CLASS_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"provisioner", FIELD_TEXT},
    {"volumeBindingMode", FIELD_TEXT},
    {"allowedTopologies", FIELD_LIST,
     MEMBERS({"matchLabelExpressions", FIELD_LIST,
              MEMBERS({"key", FIELD_TEXT}, {"values", FIELD_TEXT_LIST})})},
    {0},
};

static const Field CSI_NODE_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"drivers", FIELD_LIST,
              MEMBERS({"name", FIELD_TEXT},
                      {"allocatable", FIELD_OBJECT, MEMBERS({"count", FIELD_INTEGER})})})},
    {0},
};

static const Field CSI_DRIVER_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT, MEMBERS({"storageCapacity", FIELD_BOOLEAN})},
    {0},
};

static const Field CSI_CAPACITY_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"storageClassName", FIELD_TEXT},
    {"nodeTopology", FIELD_OBJECT, SELECTOR_FIELDS},
    {"capacity", FIELD_TEXT},
    {"maximumVolumeSize", FIELD_TEXT},
    {0},
};

static const Field ATTACHMENT_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"attacher", FIELD_TEXT, .tag = 1},
             {"source", FIELD_OBJECT, MEMBERS({"persistentVolumeName", FIELD_TEXT, .tag = 1}),
              .tag = 2},
             {"nodeName", FIELD_TEXT, .tag = 3}),
     .tag = 2},
    {0},
};

static void put_bytes(json_t *out, const char *quantity) {
    int64_t bytes;
    if (quantity && quantity_parse(quantity, QUANTITY_UNITS, &bytes))
        json_put_integer(out, "bytes", bytes);
}

static void read_terms(const json_t *object, const char *size, json_t *out) {
    const json_t *spec = json_at(object, "spec");
    json_t *old_class = json_at(object, "metadata", "annotations", CLASS_ANNOTATION);
    json_put(out, "class", old_class ? old_class : json_at(spec, "storageClassName"));
    json_put(out, "accessModes", json_at(spec, "accessModes"));
    json_put_text(out, "volumeMode", text_or(json_text_at(spec, "volumeMode"), "Filesystem"));
    json_put(out, "attributesClass", json_at(spec, "volumeAttributesClassName"));
    put_bytes(out, size);
}

static void read_claim(const Reading *reading) {
    const json_t *claim = reading->object, *annotations = json_at(claim, "metadata", "annotations");
    Observation *out = reading->out;
    out->role = ROLE_CLAIM;
    object_put_owner(out->metadata, object_controller(claim));
    json_put(out->spec, "owner_uid", json_at(object_controller(claim), "uid"));
    read_terms(claim, json_text_at(claim, "spec", "resources", "requests", "storage"), out->spec);
    object_put_selector(out->spec, "selector", json_at(claim, "spec", "selector"));
    json_put(out->status, "volume", json_at(claim, "spec", "volumeName"));
    json_put_flag(out->status, "bound", json_at(annotations, "pv.kubernetes.io/bind-completed"));
    json_put_flag(out->status, "lost", text_equal(json_text_at(claim, "status", "phase"), "Lost"));
    json_put(out->status, "selected_node",
             json_at(annotations, "volume.kubernetes.io/selected-node"));
}

static void read_volume(const Reading *reading) {
    const json_t *volume = reading->object, *spec = json_at(volume, "spec");
    Observation *out = reading->out;
    out->role = ROLE_VOLUME;
    json_put(out->metadata, "labels", json_at(volume, "metadata", "labels"));
    read_terms(volume, json_text_at(spec, "capacity", "storage"), out->spec);
    json_put(out->spec, "nodeAffinity",
             json_at(spec, "nodeAffinity", "required", "nodeSelectorTerms"));
    json_put(out->spec, "driver", json_at(spec, "csi", "driver"));
    json_put(out->status, "handle", json_at(spec, "csi", "volumeHandle"));
    json_put_flag(out->spec, "is_local", json_at(spec, "local") || json_at(spec, "hostPath"));
    const InTreeVolume in_tree = in_tree_volume(spec);
    json_put_flag(out->spec, "in_tree", in_tree.driver);
    json_put_text(out->spec, "driver", in_tree.driver);
    json_put_text(out->status, "handle", in_tree.handle);
    json_put(out->status, "claim", json_at(spec, "claimRef"));
    json_put(out->status, "phase", json_at(volume, "status", "phase"));
}

/* Rewritten as the terms of a node affinity, which they amount to. */
static json_t *topologies_of(const json_t *class) {
    json_t *terms = json_array(), *term, *expression;
    size_t i, j;
    json_array_foreach (json_at(class, "allowedTopologies"), i, term) {
        json_t *expressions = json_at(term, "matchLabelExpressions");
        json_array_foreach (expressions, j, expression)
            json_put_text(expression, "operator", "In");
        json_array_append_new(terms, json_pack("{sO*}", "matchExpressions", expressions));
    }
    return terms;
}

static void read_class(const Reading *reading) {
    const json_t *class = reading->object;
    const char *driver = in_tree_driver(json_text_at(class, "provisioner"));
    Observation *out = reading->out;
    out->role = ROLE_STORAGE_CLASS;
    if (!text_equal(driver, "kubernetes.io/no-provisioner"))
        json_put_text(out->spec, "driver", driver);
    json_put_flag(out->spec, "waits_for_pod",
                  text_equal(json_text_at(class, "volumeBindingMode"), "WaitForFirstConsumer"));
    json_put_new(out->spec, "topologies", topologies_of(class));
}

static void read_csi_node(const Reading *reading) {
    json_t *limits = json_object(), *driver;
    size_t i;
    json_array_foreach (json_at(reading->object, "spec", "drivers"), i, driver)
        json_put(limits, text_or(json_text_at(driver, "name"), ""),
                 json_at(driver, "allocatable", "count"));
    if (json_object_size(limits))
        reading->out->role = ROLE_CSI_NODE;
    json_put_new(reading->out->spec, "limits", limits);
}

static void read_csi_driver(const Reading *reading) {
    if (json_true_at(reading->object, "spec", "storageCapacity"))
        reading->out->role = ROLE_CSI_DRIVER;
}

static void read_csi_capacity(const Reading *reading) {
    const json_t *capacity = reading->object;
    Observation *out = reading->out;
    out->role = ROLE_STORAGE_CAPACITY;
    json_put(out->spec, "class", json_at(capacity, "storageClassName"));
    object_put_selector(out->spec, "nodes", json_at(capacity, "nodeTopology"));
    put_bytes(out->status, text_or(json_text_at(capacity, "maximumVolumeSize"),
                                   json_text_at(capacity, "capacity")));
}

/* It counts towards its node's attach limit for as long as it exists, whatever its status. */
static void read_attachment(const Reading *reading) {
    const json_t *spec = json_at(reading->object, "spec");
    Observation *out = reading->out;
    if (!json_at(spec, "attacher") || !json_at(spec, "source", "persistentVolumeName"))
        return;
    out->role = ROLE_ATTACHMENT;
    json_put(out->spec, "driver", json_at(spec, "attacher"));
    json_put(out->spec, "node", json_at(spec, "nodeName"));
    json_put(out->status, "volume", json_at(spec, "source", "persistentVolumeName"));
}

const Kind KIND_CLAIM = {"", "PersistentVolumeClaim", true, CLAIM_FIELDS, read_claim};
const Kind KIND_VOLUME = {"", "PersistentVolume", false, VOLUME_FIELDS, read_volume};
const Kind KIND_STORAGE_CLASS = {STORAGE_GROUP, "StorageClass", false, CLASS_FIELDS, read_class};
const Kind KIND_CSI_NODE = {STORAGE_GROUP, "CSINode", false, CSI_NODE_FIELDS, read_csi_node};
const Kind KIND_CSI_DRIVER = {STORAGE_GROUP, "CSIDriver", false, CSI_DRIVER_FIELDS,
                              read_csi_driver};
const Kind KIND_CSI_CAPACITY = {STORAGE_GROUP, "CSIStorageCapacity", true, CSI_CAPACITY_FIELDS,
                                read_csi_capacity};
const Kind KIND_ATTACHMENT = {STORAGE_GROUP,     "VolumeAttachment", false,
                              ATTACHMENT_FIELDS, read_attachment,    .has_tags = true};
