#include "observe/pod_spec.h"

#include "base/text.h"
#include "observe/requests.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"

static const Field RESOURCE_FIELDS[] = {
    {"requests", FIELD_QUANTITIES}, {"limits", FIELD_QUANTITIES}, {0}};

static const Field CONTAINER_FIELDS[] = {
    {"resources", FIELD_OBJECT, RESOURCE_FIELDS},
    {"restartPolicy", FIELD_TEXT},
    {"ports", FIELD_LIST,
     MEMBERS({"containerPort", FIELD_INTEGER}, {"hostPort", FIELD_INTEGER}, {"hostIP", FIELD_TEXT},
             {"protocol", FIELD_TEXT})},
    {0},
};

static const Field POD_AFFINITY_FIELDS[] = {
    {REQUIRED, FIELD_LIST,
     MEMBERS({"topologyKey", FIELD_TEXT}, {"labelSelector", FIELD_OBJECT, SELECTOR_FIELDS},
             {"namespaces", FIELD_TEXT_LIST}, {"namespaceSelector", FIELD_OBJECT, SELECTOR_FIELDS},
             {"matchLabelKeys", FIELD_TEXT_LIST}, {"mismatchLabelKeys", FIELD_TEXT_LIST})},
    {0},
};

static const Field AFFINITY_FIELDS[] = {
    {"nodeAffinity", FIELD_OBJECT, MEMBERS({REQUIRED, FIELD_OBJECT, NODE_SELECTOR_FIELDS})},
    {"podAffinity", FIELD_OBJECT, POD_AFFINITY_FIELDS},
    {"podAntiAffinity", FIELD_OBJECT, POD_AFFINITY_FIELDS},
    {0},
};

static const Field SPREAD_FIELDS[] = {
    {"topologyKey", FIELD_TEXT},
    {"whenUnsatisfiable", FIELD_TEXT},
    {"maxSkew", FIELD_INTEGER},
    {"minDomains", FIELD_INTEGER},
    {"labelSelector", FIELD_OBJECT, SELECTOR_FIELDS},
    {"matchLabelKeys", FIELD_TEXT_LIST},
    {"nodeAffinityPolicy", FIELD_TEXT},
    {"nodeTaintsPolicy", FIELD_TEXT},
    {0},
};

static const Field DISK_FIELDS[] = {
    {"pdName", FIELD_TEXT},      {"volumeID", FIELD_TEXT},
    {"iqn", FIELD_TEXT},         {"pool", FIELD_TEXT},
    {"image", FIELD_TEXT},       {"monitors", FIELD_TEXT_LIST},
    {"readOnly", FIELD_BOOLEAN}, {0},
};

static const Field VOLUME_FIELDS[] = {
    {"name", FIELD_TEXT},
    {"persistentVolumeClaim", FIELD_OBJECT, MEMBERS({"claimName", FIELD_TEXT})},
    {"ephemeral", FIELD_OBJECT, MEMBERS({0})},
    {"hostPath", FIELD_OBJECT, MEMBERS({0})},
    {"emptyDir", FIELD_OBJECT, MEMBERS({"medium", FIELD_TEXT})},
    {"gcePersistentDisk", FIELD_OBJECT, DISK_FIELDS},
    {"awsElasticBlockStore", FIELD_OBJECT, DISK_FIELDS},
    {"iscsi", FIELD_OBJECT, DISK_FIELDS},
    {"rbd", FIELD_OBJECT, DISK_FIELDS},
    {0},
};

const Field POD_SPEC_FIELDS[] = {
    {"containers", FIELD_LIST, CONTAINER_FIELDS},
    {"initContainers", FIELD_LIST, CONTAINER_FIELDS},
    {"resources", FIELD_OBJECT, RESOURCE_FIELDS},
    {"overhead", FIELD_QUANTITIES},
    {"nodeName", FIELD_TEXT},
    {"priority", FIELD_INTEGER},
    {"hostNetwork", FIELD_BOOLEAN},
    {"terminationGracePeriodSeconds", FIELD_INTEGER},
    {"nodeSelector", FIELD_TEXT_MAP},
    {"affinity", FIELD_OBJECT, AFFINITY_FIELDS},
    {"topologySpreadConstraints", FIELD_LIST, SPREAD_FIELDS},
    {"tolerations", FIELD_LIST,
     MEMBERS({"key", FIELD_TEXT}, {"operator", FIELD_TEXT}, {"value", FIELD_TEXT},
             {"effect", FIELD_TEXT})},
    {"volumes", FIELD_LIST, VOLUME_FIELDS},
    {"schedulingGates", FIELD_LIST, MEMBERS({0})},
    {"resourceClaims", FIELD_LIST, MEMBERS({0})},
    {0},
};

/* On the host's network every port is a host port. A pod says so, but a pod template may not. */
static void add_host_ports(json_t *ports, const json_t *container, bool on_host_network) {
    size_t i;
    json_t *port;
    json_array_foreach (json_at(container, "ports"), i, port) {
        if (on_host_network && !json_integer_at(port, "hostPort"))
            json_put(port, "hostPort", json_at(port, "containerPort"));
        json_object_del(port, "containerPort");
        if (json_integer_at(port, "hostPort") > 0)
            json_array_append(ports, port);
    }
}

static json_t *host_ports_of(const json_t *spec) {
    json_t *ports = json_array(), *container;
    size_t i;
    json_array_foreach (json_at(spec, "initContainers"), i, container)
        if (text_equal(json_text_at(container, "restartPolicy"), "Always"))
            add_host_ports(ports, container, json_true_at(spec, "hostNetwork"));
    json_array_foreach (json_at(spec, "containers"), i, container)
        add_host_ports(ports, container, json_true_at(spec, "hostNetwork"));
    return ports;
}

/* Narrows a term's selector to the pod's own value of each key, unless the API server has. */
static void apply_label_keys(json_t *term, const char *field, const char *comparison,
                             const json_t *labels) {
    json_t *selector = json_at(term, "labelSelector"), *key;
    size_t i;
    json_array_foreach (json_at(term, field), i, key) {
        json_t *value = json_at(labels, json_string_value(key));
        if (!selector || !value ||
            json_find(json_at(selector, "matchExpressions"), "key", json_string_value(key)))
            continue;
        if (!json_at(selector, "matchExpressions"))
            json_object_set_new(selector, "matchExpressions", json_array());
        json_array_append_new(
            json_at(selector, "matchExpressions"),
            json_pack("{sO ss s[O]}", "key", key, "operator", comparison, "values", value));
    }
    json_object_del(term, field);
}

static json_t *binding_terms(const json_t *terms, const json_t *labels) {
    json_t *binding = json_array(), *term;
    size_t i;
    json_array_foreach (terms, i, term) {
        if (text_equal(json_text_at(term, "whenUnsatisfiable"), "ScheduleAnyway"))
            continue;
        json_object_del(term, "whenUnsatisfiable");
        apply_label_keys(term, "matchLabelKeys", "In", labels);
        apply_label_keys(term, "mismatchLabelKeys", "NotIn", labels);
        json_array_append(binding, term);
    }
    return binding;
}

static void add_disk(json_t *disks, const char *id, bool is_shared) {
    json_array_append_new(disks, json_pack("{ss sb}", "id", id, "shared", is_shared));
}

static void add_disks(Arena *scratch, json_t *disks, const json_t *volume) {
    static const struct {
        const char *source, *id_field;
        bool can_share;
    } KINDS[] = {{"gcePersistentDisk", "pdName", true},
                 {"awsElasticBlockStore", "volumeID", false},
                 {"iscsi", "iqn", true}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const char *id = json_text_at(volume, KINDS[i].source, KINDS[i].id_field);
        if (id)
            add_disk(disks, arena_format(scratch, "%s %s", KINDS[i].source, id),
                     KINDS[i].can_share && json_true_at(volume, KINDS[i].source, "readOnly"));
    }
    const json_t *rbd = json_at(volume, "rbd"), *monitor;
    size_t i;
    json_array_foreach (json_at(rbd, "monitors"), i, monitor)
        add_disk(disks,
                 arena_format(scratch, "rbd %s/%s at %s", text_or(json_text_at(rbd, "pool"), "rbd"),
                              text_or(json_text_at(rbd, "image"), ""), json_string_value(monitor)),
                 json_true_at(rbd, "readOnly"));
}

static void read_volumes(const Reading *reading, const json_t *spec) {
    json_t *claims = json_array(), *disks = json_array(), *volume;
    const char *pod = reading->out->name;
    size_t i;
    json_array_foreach (json_at(spec, "volumes"), i, volume) {
        const char *claim = json_text_at(volume, "persistentVolumeClaim", "claimName");
        if (claim)
            json_array_append_new(claims, json_pack("{ss}", "name", claim));
        if (json_at(volume, "ephemeral"))
            json_array_append_new(claims, json_pack("{ss++ ss}", "name", pod, "-",
                                                    text_or(json_text_at(volume, "name"), ""),
                                                    "owner", text_or(reading->out->uid, "")));
        add_disks(reading->scratch, disks, volume);
    }
    json_put_new(reading->out->spec, "claims", claims);
    json_put_new(reading->out->spec, "disks", disks);
}

void pod_spec_read(const Reading *reading, const json_t *spec, const json_t *labels) {
    json_t *out = reading->out->spec;
    const json_t *affinity = json_at(spec, "affinity");
    json_put_new(out, "requests", requests_of_pod(spec));
    json_put(out, "priority", json_at(spec, "priority"));
    json_put(out, "grace_seconds", json_at(spec, "terminationGracePeriodSeconds"));
    json_put(out, "nodeSelector", json_at(spec, "nodeSelector"));
    json_put(out, "nodeAffinity", json_at(affinity, "nodeAffinity", REQUIRED, "nodeSelectorTerms"));
    json_put(out, "tolerations", json_at(spec, "tolerations"));
    json_put_new(out, "hostPorts", host_ports_of(spec));
    json_put_new(out, "podAffinity",
                 binding_terms(json_at(affinity, "podAffinity", REQUIRED), labels));
    json_put_new(out, "podAntiAffinity",
                 binding_terms(json_at(affinity, "podAntiAffinity", REQUIRED), labels));
    json_put_new(out, "spread", binding_terms(json_at(spec, "topologySpreadConstraints"), labels));
    json_put_flag(out, "dra", json_at(spec, "resourceClaims"));
    read_volumes(reading, spec);
}
