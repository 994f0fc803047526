#include "provider/provider.h"

#include "model/reasons.h"

const char *reason_for_status(long status) {
    return http_status_is_transient(status) ? REASON_PROVIDER_UNAVAILABLE : REASON_WRITE_FAILED;
}
