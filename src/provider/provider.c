#include "provider/provider.h"

#include "base/text.h"
#include "provider/clusterapi/clusterapi.h"

Provider *provider_open(const ProviderOptions *options, Error *error) {
    if (text_equal(options->name, "clusterapi") || text_equal(options->name, "openshift"))
        return clusterapi_open(options, error);
    error_set(error, ERROR_INPUT,
              "--cloud-provider: \"%s\" is not supported; choose clusterapi or openshift",
              options->name);
    return NULL;
}
