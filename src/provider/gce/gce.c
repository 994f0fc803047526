#include "provider/gce/gce.h"

#include "base/text.h"
#include "sql.h"

static bool connect_provider(Provider *base, KubeClient *workload, Error *error) {
    Gce *gce = (Gce *)base;
    const HttpLimits limits = {kube_limits(workload).timeout_seconds};
    Compute *compute = &gce->compute;
    compute->workload = workload;
    compute->http = credentials_open_server(gce->options->gce_endpoint, limits, error);
    if (!compute->http)
        return error_wrap(error, "--gce-endpoint");
    compute->credentials = credentials_open(&gce->config, limits, error);
    return compute->credentials != NULL;
}

static void close_provider(Provider *base) {
    Gce *gce = (Gce *)base;
    credentials_close(gce->compute.credentials);
    http_close(gce->compute.http);
    inventory_free(&gce->snapshot);
    json_decref(base->settings);
    arena_free(&gce->arena);
    free(gce);
}

static bool configure(Gce *gce, Error *error) {
    const char *path = gce->options->cloud_config;
    if (!text_is_empty(path) && !cloud_config_load(path, &gce->arena, &gce->config, error))
        return error_wrap(error, "--cloud-config");
    gce->selection.project = gce->config.project;
    gce->selection.zone = gce->config.zone;
    bool ok = selection_parse(gce->options, &gce->arena, &gce->selection, error);
    gce->named_by_flags = gce->selection.named;
    return ok;
}

Provider *gce_open(const ProviderOptions *options, Error *error) {
    Gce *gce = memory_zeroed(sizeof *gce);
    gce->options = options;
    gce->snapshot = inventory_make();
    gce->base = (Provider){
        .settings = json_pack("{ss s[{ss}]}", "gpu_label", "cloud.google.com/gke-accelerator",
                              "scopes", "api_group", COMPUTE_API_GROUP),
        .kinds = {.collector = gce, .collect = gce_collect, .finish = gce_finish_snapshot},
        .wording = {"managed instances", "--nodes", SQL_GCE_WARNINGS},
        .connect = connect_provider,
        .observe = gce_observe,
        .resize = gce_resize,
        .remove = gce_resize,
        .create_group = gce_create,
        .delete_group = gce_delete,
        .close = close_provider,
    };
    if (configure(gce, error))
        return &gce->base;
    close_provider(&gce->base);
    return NULL;
}
