/* What right-sizing must respect: HorizontalPodAutoscalers, LimitRanges and ResourceQuotas, and the
 * Deployments that say which of those reach a pod, and how many like it there will be. */
#include "base/quantity.h"
#include "base/text.h"
#include "observe/workload.h"

static const char *const SIZED_RESOURCES[] = {"cpu", "memory"};

static const Field METRIC_SOURCE_FIELDS[] = {
    {"name", FIELD_TEXT},
    {"container", FIELD_TEXT},
    {"target", FIELD_OBJECT, MEMBERS({"type", FIELD_TEXT}, {"averageUtilization", FIELD_INTEGER})},
    {0},
};

static const Field SCALER_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"scaleTargetRef", FIELD_OBJECT, MEMBERS({"kind", FIELD_TEXT}, {"name", FIELD_TEXT})},
             {"metrics", FIELD_LIST,
              MEMBERS({"resource", FIELD_OBJECT, METRIC_SOURCE_FIELDS},
                      {"containerResource", FIELD_OBJECT, METRIC_SOURCE_FIELDS})})},
    {0},
};

static const Field DEPLOYMENT_FIELDS[] = {
    OBJECT_FIELDS({"ownerReferences", FIELD_LIST, OWNER_FIELDS}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"replicas", FIELD_INTEGER},
             {"strategy", FIELD_OBJECT,
              MEMBERS({"rollingUpdate", FIELD_OBJECT, MEMBERS({"maxSurge", FIELD_TEXT})})})},
    {0},
};

static const Field LIMIT_RANGE_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"limits", FIELD_LIST,
              MEMBERS({"type", FIELD_TEXT}, {"min", FIELD_SIGNED_QUANTITIES},
                      {"max", FIELD_SIGNED_QUANTITIES}, {"default", FIELD_SIGNED_QUANTITIES},
                      {"maxLimitRequestRatio", FIELD_SIGNED_QUANTITIES})})},
    {0},
};

static const Field QUOTA_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT,
     MEMBERS({"hard", FIELD_QUANTITIES}, {"scopes", FIELD_TEXT_LIST},
             {"scopeSelector", FIELD_OBJECT,
              MEMBERS({"matchExpressions", FIELD_LIST, MEMBERS({"scopeName", FIELD_TEXT})})})},
    {0},
};

/* Only a target that is a share of the request moves when the request does. */
static void add_utilization(json_t *list, const json_t *source) {
    if (!text_equal(json_text_at(source, "target", "type"), "Utilization") &&
        !json_at(source, "target", "averageUtilization"))
        return;
    json_t *item = json_object();
    json_put(item, "resource", json_at(source, "name"));
    json_put(item, "container", json_at(source, "container"));
    json_array_append_new(list, item);
}

static void read_scaler(const Reading *reading) {
    const json_t *spec = json_at(reading->object, "spec"), *metric;
    json_t *watched = json_array();
    size_t i;
    json_array_foreach (json_at(spec, "metrics"), i, metric) {
        add_utilization(watched, json_at(metric, "resource"));
        add_utilization(watched, json_at(metric, "containerResource"));
    }
    /* That is the default, and all that autoscaling/v1 has in its spec. */
    if (!json_at(spec, "metrics"))
        json_array_append_new(watched, json_pack("{ss}", "resource", "cpu"));
    reading->out->role = "pod-autoscaler";
    json_put(reading->out->spec, "target", json_at(spec, "scaleTargetRef"));
    json_put_new(reading->out->spec, "utilization", watched);
}

static void read_deployment(const Reading *reading) {
    const json_t *spec = json_at(reading->object, "spec");
    Observation *out = reading->out;
    out->role = "controller";
    object_put_owner(out->metadata, object_controller(reading->object));
    json_put(out->spec, "replicas", json_at(spec, "replicas"));
    json_put(out->spec, "surge", json_at(spec, "strategy", "rollingUpdate", "maxSurge"));
}

static void put_quantity(json_t *out, const char *key, const char *text, QuantityScale scale) {
    int64_t amount;
    if (text && quantity_parse(text, scale, &amount) && amount >= 0)
        json_put_integer(out, key, amount);
}

static void add_bounds(json_t *list, const json_t *item, const char *resource) {
    json_t *bounds = json_object();
    QuantityScale scale = quantity_scale_of(resource);
    put_quantity(bounds, "min", json_text_at(item, "min", resource), scale);
    put_quantity(bounds, "max", json_text_at(item, "max", resource), scale);
    put_quantity(bounds, "default_limit", json_text_at(item, "default", resource), scale);
    put_quantity(bounds, "ratio_thousandths", json_text_at(item, "maxLimitRequestRatio", resource),
                 QUANTITY_THOUSANDTHS);
    if (json_object_size(bounds)) {
        json_put(bounds, "type", json_at(item, "type"));
        json_put_text(bounds, "resource", resource);
        json_array_append(list, bounds);
    }
    json_decref(bounds);
}

static void read_limit_range(const Reading *reading) {
    json_t *list = json_array(), *item;
    size_t i;
    json_array_foreach (json_at(reading->object, "spec", "limits"), i, item)
        for (size_t j = 0; j < COUNT_OF(SIZED_RESOURCES); j++)
            add_bounds(list, item, SIZED_RESOURCES[j]);
    reading->out->role = "limit-range";
    json_put_new(reading->out->spec, "bounds", list);
}

/* The API server refuses a container that does not state what a quota counts. So a CPU limit must
 * stay, and a first request must not bring a pod under a quota that it was outside. */
static void read_quota(const Reading *reading) {
    static const char SCOPE[] = "NotBestEffort";
    const json_t *spec = json_at(reading->object, "spec");
    const bool spares_best_effort =
        texts_contain(json_to_texts(reading->scratch, json_at(spec, "scopes")), SCOPE) ||
        json_find(json_at(spec, "scopeSelector", "matchExpressions"), "scopeName", SCOPE);
    if (json_at(spec, "hard", "limits.cpu"))
        reading->out->role = "cpu-limit-quota";
    else if (spares_best_effort)
        reading->out->role = "scoped-quota";
    json_put_flag(reading->out->spec, "spares_best_effort", spares_best_effort);
}

const Kind KIND_POD_AUTOSCALER = {"autoscaling", "HorizontalPodAutoscaler", true, SCALER_FIELDS,
                                  read_scaler};
const Kind KIND_DEPLOYMENT = {"apps", "Deployment", true, DEPLOYMENT_FIELDS, read_deployment};
const Kind KIND_LIMIT_RANGE = {"", "LimitRange", true, LIMIT_RANGE_FIELDS, read_limit_range};
const Kind KIND_QUOTA = {"", "ResourceQuota", true, QUOTA_FIELDS, read_quota};
