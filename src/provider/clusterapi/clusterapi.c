#include "provider/clusterapi/clusterapi.h"

#include "base/text.h"
#include "kube/kubeconfig.h"

static bool connect_provider(Provider *base, KubeClient *workload, Error *error) {
    ClusterApi *provider = (ClusterApi *)base;
    const ProviderOptions *options = provider->options;
    ClusterAccess *access = &provider->management_access;
    provider->discovery.client = workload;
    if (!text_is_empty(options->cloud_config)) {
        if (!kubeconfig_load(options->cloud_config, NULL, &provider->arena, access, error))
            return error_wrap(error, "--cloud-config");
    } else if (!options->cloud_config_is_authoritative) {
        return true;
    } else if (!kubeconfig_in_cluster(KUBE_SERVICE_ACCOUNT_FOLDER, &provider->arena, access,
                                      error)) {
        return error_wrap(error, "--clusterapi-cloud-config-authoritative without --cloud-config");
    }
    provider->discovery.client = provider->own_client = kube_open_beside(workload, access, error);
    return provider->own_client != NULL;
}

static void close_provider(Provider *base) {
    ClusterApi *provider = (ClusterApi *)base;
    discovery_free(&provider->discovery);
    kube_close(provider->own_client);
    json_decref(base->settings);
    json_decref(provider->noted_groups);
    arena_free(&provider->arena);
    free(provider);
}

static const char *default_arch(const ProviderOptions *options) {
    static const char *const KNOWN[] = {"amd64", "arm64", "ppc64le", "s390x"};
    const char *wanted = text_is_empty(options->default_arch)
                             ? getenv("CAPI_SCALE_ZERO_DEFAULT_ARCH")
                             : options->default_arch;
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (text_equal(wanted, KNOWN[i]))
            return KNOWN[i];
    return KNOWN[0];
}

Provider *clusterapi_open(const ProviderOptions *options, Error *error) {
    ClusterApi *provider = memory_zeroed(sizeof *provider);
    provider->options = options;
    provider->default_arch = default_arch(options);
    provider->noted_groups = json_object();
    provider->base = (Provider){
        .settings = json_pack("{ss}", "gpu_label", "cluster-api/accelerator"),
        .kinds = {provider, kinds_find, .collector = provider, .finish = on_demand_offer_groups},
        .wording = {"Machines", "the groups' min-size and max-size annotations"},
        .connect = connect_provider,
        .observe = machines_observe,
        .resize = resize_group,
        .remove = victim_remove,
        .spare = victim_spare,
        .create_group = on_demand_create,
        .delete_group = on_demand_delete,
        .close = close_provider,
    };
    if (scopes_configure(provider, error))
        return &provider->base;
    close_provider(&provider->base);
    return NULL;
}

bool kinds_find(const void *context, const char *api_group, const char *name, Kind *kind) {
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
