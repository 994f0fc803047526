#include "rightsize/quotas.h"

#include "base/text.h"
#include "observe/pod_spec.h"

static int64_t left_of(const Observation *object, const char *list, Resource resource) {
    const json_t *hard = json_at(object->spec, "hard", list, resource_name(resource));
    const int64_t used = json_integer_at(object->status, "used", list, resource_name(resource));
    return hard ? MIN(MAX(json_integer_value(hard) - used, 0), LARGEST_AMOUNT) : UNSET;
}

Quota quota_read(Arena *arena, const Observation *object) {
    Quota quota = {arena_copy(arena, object->name)};
    FOR_EACH_RESOURCE (resource)
        quota.left[resource] =
            (Amounts){left_of(object, "requests", resource), left_of(object, "limits", resource)};
    size_t i;
    const json_t *scope;
    json_array_foreach (json_at(object->spec, "scopes"), i, scope)
        LIST_PUSH(arena, quota.scopes,
                  (QuotaScope){arena_copy(arena, json_text_at(scope, "scopeName")),
                               arena_copy(arena, json_text_at(scope, "operator")),
                               json_to_texts(arena, json_at(scope, "values"))});
    return quota;
}

static bool has_priority_class(const QuotaScope *scope, const char *class) {
    if (text_equal(scope->comparison, "In"))
        return class && texts_contain(scope->values, class);
    if (text_equal(scope->comparison, "NotIn"))
        return !class || !texts_contain(scope->values, class);
    return text_equal(scope->comparison, "DoesNotExist") ? !class : class != NULL;
}

static bool names_namespaces(const json_t *term) {
    return json_at(term, "namespaces") || json_at(term, "namespaceSelector");
}

static bool crosses_namespaces(const json_t *affinity) {
    size_t i;
    const json_t *term;
    json_array_foreach (json_at(affinity, REQUIRED_TERMS), i, term)
        if (names_namespaces(term))
            return true;
    json_array_foreach (json_at(affinity, PREFERRED_TERMS), i, term)
        if (names_namespaces(json_at(term, "podAffinityTerm")))
            return true;
    return false;
}

/* A stored pod lacks the fields that most scopes match on, so it counts as outside them. A pass may
 * then predict larger requests than the webhook will set, but never smaller ones. */
static bool is_in_scope(const QuotaScope *scope, const SizedPod *pod) {
    const json_t *spec = pod->spec;
    if (text_equal(scope->name, "NotBestEffort"))
        return true;
    if (pod->is_from_record)
        return false;
    if (text_equal(scope->name, "Terminating"))
        return json_at(spec, "activeDeadlineSeconds");
    if (text_equal(scope->name, "NotTerminating"))
        return !json_at(spec, "activeDeadlineSeconds");
    if (text_equal(scope->name, "PriorityClass"))
        return has_priority_class(scope, json_text_at(spec, "priorityClassName"));
    if (text_equal(scope->name, "CrossNamespacePodAffinity"))
        return crosses_namespaces(json_at(spec, "affinity", "podAffinity")) ||
               crosses_namespaces(json_at(spec, "affinity", "podAntiAffinity"));
    /* Assume that an unknown scope matches. */
    return !text_equal(scope->name, "BestEffort") &&
           !text_equal(scope->name, "VolumeAttributesClass");
}

bool quota_covers(const Quota *quota, const SizedPod *pod) {
    FOR_EACH (const QuotaScope, scope, quota->scopes)
        if (!is_in_scope(scope, pod))
            return false;
    return true;
}

bool quota_exempts_best_effort(const Quota *quota) {
    FOR_EACH (const QuotaScope, scope, quota->scopes)
        if (text_equal(scope->name, "NotBestEffort"))
            return true;
    return false;
}
