#include "provider/provider.h"

#include "base/text.h"
#include "model/reasons.h"

const char *reason_for_status(long status) {
    return http_status_is_transient(status) ? REASON_PROVIDER_UNAVAILABLE : REASON_WRITE_FAILED;
}

static const char *classify_status(long status) {
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        return "denied";
    if (status == HTTP_CONFLICT)
        return "conflict";
    return http_status_is_transient(status) ? "unavailable"
           : status / 100 == 4              ? "invalid"
                                            : "other";
}

Cause outcome_cause(Arena *arena, Outcome outcome) {
    const bool is_error = outcome.state == OUTCOME_FAILED || outcome.state == OUTCOME_UNKNOWN;
    return CAUSE_AND(
        arena, (Cause){outcome.reason}, FACT_REPORTED, .message = arena_copy(arena, outcome.detail),
        .http_status = outcome.http_status, .error_code = outcome.error_code,
        .error_class =
            is_error ? text_or(outcome.error_class, classify_status(outcome.http_status)) : NULL);
}
