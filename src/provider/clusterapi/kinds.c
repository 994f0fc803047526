/* Which of the provider's readers a kind of object gets. */
#include "provider/clusterapi/clusterapi.h"

/* Groups are few, and are always listed: a cached one that lacked the last pass's write would seem
 * to have been reset by another writer. */
const ScopeKind SCOPE_KINDS[SCOPE_KIND_COUNT] = {
    {"Machine", true, READ_CHANGES_UNLESS_REMOVING},
    {"MachineSet", true, READ_WHOLE},
    {"MachineDeployment", false, READ_WHOLE},
    {"MachinePool", false, READ_WHOLE},
};

bool clusterapi_find_kind(const void *context, const char *api_group, const char *name,
                          Kind *kind) {
    const ClusterApi *provider = context;
    bool is_ours = false;
    FOR_EACH (const Scope, scope, provider->scopes)
        is_ours |= text_equal(scope->api_group, api_group);

    *kind = (Kind){api_group, name, .is_namespaced = true, .context = provider};
    if (is_ours && text_equal(name, "Machine")) {
        kind->fields = MACHINE_FIELDS;
        kind->read = machine_read;
    } else if (is_ours && (text_equal(name, "MachineSet") || text_equal(name, "MachinePool") ||
                           text_equal(name, "MachineDeployment"))) {
        kind->fields = GROUP_FIELDS;
        kind->read = group_read;
    } else if (text_starts_with(api_group, "infrastructure.") ||
               text_ends_with(name, "MachineTemplate") || text_ends_with(name, "MachinePool")) {
        kind->fields = INFRASTRUCTURE_FIELDS;
        kind->read = infrastructure_read;
    }
    return kind->read != NULL;
}
