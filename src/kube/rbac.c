#include "kube/rbac.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"

#define RULE_START ": {apiGroups: "

/* JSON is YAML too, and keeps any text from meaning more than itself. */
static const char *quoted(Arena *arena, const char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_text(texts[i]));
    const char *list = json_canonical(arena, array);
    json_decref(array);
    return list;
}

const char *rbac_advise(Arena *arena, RbacRule rule) {
    return arena_format(arena, "add to a %s%s" RULE_START "%s, resources: %s%s%s, verbs: %s}",
                        rule.namespace ? "Role in " : "ClusterRole", text_or(rule.namespace, ""),
                        quoted(arena, &rule.api_group, 1),
                        quoted(arena, rule.resources.items, rule.resources.count),
                        rule.name ? ", resourceNames: " : "",
                        rule.name ? quoted(arena, &rule.name, 1) : "",
                        quoted(arena, rule.verbs.items, rule.verbs.count));
}

/* The text between `opening`, which ends in a quote, and the next quote. */
static const char *text_after(Arena *arena, const char *message, const char *opening) {
    const char *start = strstr(message, opening);
    if (!start)
        return NULL;
    start += strlen(opening);
    return arena_copy_part(arena, start, strcspn(start, "\""));
}

/* The authorizer's words are: User "U" cannot VERB resource "R" in API group "G", and then either
 * in the namespace "N", or at the cluster scope. */
const char *rbac_advise_on_refusal(Arena *arena, const char *message, const char *name) {
    const char *claim = strstr(message, "\" cannot ");
    char verb[32];
    if (!claim || sscanf(claim, "\" cannot %31[a-z]", verb) != 1)
        return NULL;
    const char *resource = text_after(arena, claim, " resource \"");
    RbacRule rule = {text_after(arena, claim, " in API group \"")};
    if (!resource || !rule.api_group)
        return NULL;
    LIST_PUSH(arena, rule.resources, resource);
    LIST_PUSH(arena, rule.verbs, verb);

    /* A rule for just this pod, node or Machine would be missing again for the next one. */
    if (!text_starts_with(resource, "pods") && !text_equal(resource, "events") &&
        !text_equal(resource, "namespaces"))
        rule.namespace = text_after(arena, claim, " in the namespace \"");
    if (text_equal(resource, "configmaps") || text_equal(resource, "leases"))
        rule.name = text_or(name, NULL);
    return rbac_advise(arena, rule);
}

bool rbac_is_advised(const char *message) {
    return strstr(message, RULE_START) != NULL;
}
