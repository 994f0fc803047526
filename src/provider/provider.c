#include "provider/provider.h"

#include "base/text.h"
#include "model/reasons.h"
#include "provider/clusterapi/clusterapi.h"
#include "provider/gce/gce.h"

Provider *provider_open(const ProviderOptions *options, Error *error) {
    if (text_equal(options->name, "gce"))
        return gce_open(options, error);
    if (options->nodes.count || options->is_regional) {
        error_set(error, ERROR_INPUT, "--nodes and --regional go with --cloud-provider=gce");
        return NULL;
    }
    if (text_equal(options->name, "clusterapi") || text_equal(options->name, "openshift"))
        return clusterapi_open(options, error);
    error_set(error, ERROR_INPUT,
              "--cloud-provider: \"%s\" is not supported; choose clusterapi, openshift or gce",
              options->name);
    return NULL;
}

const char *reason_for_status(long status) {
    return http_status_is_transient(status) ? REASON_PROVIDER_UNAVAILABLE : REASON_WRITE_FAILED;
}
