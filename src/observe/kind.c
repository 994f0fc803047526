#include "observe/kind.h"

#include <string.h>

#include "base/text.h"

const Field OWNER_FIELDS[] = {{"apiVersion", FIELD_TEXT, .tag = 5},
                              {"kind", FIELD_TEXT, .tag = 1},
                              {"name", FIELD_TEXT, .tag = 3},
                              {"controller", FIELD_BOOLEAN, .tag = 6},
                              {0}};

const Field CONDITION_FIELDS[] = {{"type", FIELD_TEXT, .tag = 1},
                                  {"status", FIELD_TEXT, .tag = 2},
                                  {"reason", FIELD_TEXT, .tag = 5},
                                  {0}};

const Field TAINT_FIELDS[] = {{"key", FIELD_TEXT, .tag = 1},
                              {"value", FIELD_TEXT, .tag = 2},
                              {"effect", FIELD_TEXT, .tag = 3},
                              {0}};

static const Field EXPRESSION_FIELDS[] = {{"key", FIELD_TEXT, .tag = 1},
                                          {"operator", FIELD_TEXT, .tag = 2},
                                          {"values", FIELD_TEXT_LIST, .tag = 3},
                                          {0}};

const Field SELECTOR_FIELDS[] = {{"matchLabels", FIELD_TEXT_MAP, .tag = 1},
                                 {"matchExpressions", FIELD_LIST, EXPRESSION_FIELDS, .tag = 2},
                                 {0}};

const Field NODE_SELECTOR_FIELDS[] = {
    {"nodeSelectorTerms", FIELD_LIST,
     MEMBERS({"matchExpressions", FIELD_LIST, EXPRESSION_FIELDS, .tag = 1},
             {"matchFields", FIELD_LIST, EXPRESSION_FIELDS, .tag = 2}),
     .tag = 1},
    {0},
};

void object_put_selector(json_t *out, const char *key, json_t *selector) {
    if (selector)
        json_object_set(out, key, selector);
}

json_t *object_controller(const json_t *object) {
    size_t i;
    json_t *reference;
    json_array_foreach (json_at(object, "metadata", "ownerReferences"), i, reference)
        if (json_true_at(reference, "controller"))
            return reference;
    return NULL;
}

/* The group in "apps/v1" is "apps", and that in "v1" is "". */
static size_t group_length(const char *api_version) {
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}

/* A reference without an apiVersion, as in a hand-written snapshot, may be of any group. */
static bool may_be_in_group(const json_t *reference, const char *api_group) {
    const char *version = json_text_at(reference, "apiVersion");
    return !version ||
           (group_length(version) == strlen(api_group) && text_starts_with(version, api_group));
}

json_t *object_find_owner(const json_t *object, const char *api_group, const char *kind) {
    size_t i;
    json_t *reference;
    json_array_foreach (json_at(object, "metadata", "ownerReferences"), i, reference)
        if (text_equal(json_text_at(reference, "kind"), kind) &&
            may_be_in_group(reference, api_group))
            return reference;
    return NULL;
}

/* Whether it is another project's kind that has the name of a built-in one. No project can add to
 * the core group, or to "extensions", which old pods still name for the kinds that were there. */
static bool shadows_built_in_kind(const json_t *reference) {
    static const struct {
        const char *kind, *api_group;
    } BUILT_IN[] = {{"ReplicaSet", "apps"},
                    {"DaemonSet", "apps"},
                    {"Deployment", "apps"},
                    {"StatefulSet", "apps"},
                    {"Job", "batch"},
                    {"CronJob", "batch"},
                    {"Node", ""},
                    {"Pod", ""},
                    {"ReplicationController", ""}};
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++)
        if (text_equal(json_text_at(reference, "kind"), BUILT_IN[i].kind))
            return !may_be_in_group(reference, BUILT_IN[i].api_group) &&
                   !may_be_in_group(reference, "extensions") && !may_be_in_group(reference, "");
    return false;
}

void object_put_owner(json_t *metadata, const json_t *reference) {
    json_t *owner = json_object();
    if (shadows_built_in_kind(reference)) {
        const char *version = json_text_at(reference, "apiVersion");
        json_put_new(owner, "api_group", json_stringn(version, group_length(version)));
    }
    json_put(owner, "kind", json_at(reference, "kind"));
    json_put(owner, "name", json_at(reference, "name"));
    json_put_new(metadata, "owner", owner);
}

const char *object_condition(const json_t *object, const char *type) {
    const char *status =
        json_text_at(json_find(json_at(object, "status", "conditions"), "type", type), "status");
    /* A YAML editor turns an unquoted True into true. */
    return text_equal(status, "true") ? "True" : text_equal(status, "false") ? "False" : status;
}

const char *provider_key(const char *provider_id) {
    if (!provider_id)
        return NULL;
    const char *slash = strrchr(provider_id, '/');
    return slash && slash[1] ? slash + 1 : provider_id;
}
