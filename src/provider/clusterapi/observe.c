/* Lists the Machines and groups of every scope, and then the templates that the groups name. */
#include "base/log.h"
#include "base/text.h"
#include "observe/ingest.h"
#include "provider/clusterapi/clusterapi.h"
#include "sql.h"

/* Machines come first. If replicas rise in between, the gap counts as nodes on their way. */
static const struct {
    const char *name;
    bool is_required;
} KINDS[] = {
    {"Machine", true}, {"MachineSet", true}, {"MachineDeployment", false}, {"MachinePool", false}};

/* Whether an earlier scope, or one for all namespaces, lists this scope's objects too. */
static bool is_covered(const ClusterApi *provider, const Scope *scope) {
    FOR_EACH (const Scope, other, provider->scopes)
        if (text_equal(other->api_group, scope->api_group) &&
            (text_equal(other->namespace, scope->namespace) ? other < scope : !other->namespace))
            return true;
    return false;
}

static bool observe_scope(ClusterApi *provider, const Scope *scope, Staging *staging,
                          Error *error) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (scope->kind && !KINDS[i].is_required)
            continue;
        Kind kind;
        KubeTarget target = {.namespace = scope->namespace};
        kinds_find(provider, scope->api_group, KINDS[i].name, &kind);
        if (!discovery_find(&provider->discovery, scope->api_group, scope->version, kind.name,
                            &target, error))
            return false;
        if (!target.plural && KINDS[i].is_required && !scope->is_optional)
            return error_failed(error,
                                "the server has no kind %s in %s%s%s (HTTP 404 from discovery); "
                                "check --cloud-provider, --cloud-config and $CAPI_GROUP",
                                kind.name, scope->api_group, scope->version ? "/" : "",
                                text_or(scope->version, ""));
        if (target.plural &&
            !ingest_list(staging, &kind, provider->discovery.client, target, NULL, error))
            return false;
    }
    return true;
}

/* A template that cannot be read now stays as it was last seen, and holds up no group. */
static void observe_templates(ClusterApi *provider, const json_t *reference, Staging *staging) {
    const Kind kind = {json_text_at(reference, "api_group"),
                       json_text_at(reference, "kind"),
                       true,
                       INFRASTRUCTURE_FIELDS,
                       infrastructure_read,
                       provider};
    KubeTarget target = {.namespace = json_text_at(reference, "namespace")};
    Error error;
    if (discovery_find(&provider->discovery, kind.api_group, NULL, kind.name, &target, &error) &&
        (!target.plural ||
         ingest_list(staging, &kind, provider->discovery.client, target, NULL, &error)))
        return;
    log_warning("%s; going on with what is known of those templates", error.message);
    staging_carry_over(staging, kind.api_group, kind.name, target.namespace);
}

bool machines_observe(Provider *base, Staging *staging, Error *error) {
    ClusterApi *provider = (ClusterApi *)base;
    FOR_EACH (const Scope, scope, provider->scopes)
        if (!is_covered(provider, scope) && !observe_scope(provider, scope, staging, error))
            return false;

    json_t *references = db_rows(staging->db, SQL_STAGED_INFRASTRUCTURE_KINDS), *reference;
    size_t i;
    json_array_foreach (references, i, reference)
        observe_templates(provider, reference, staging);
    json_decref(references);
    return db_check(staging->db, error);
}
