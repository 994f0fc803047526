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
    Fact fact = outcome.fact;
    fact.message = arena_copy(arena, fact.message);
    if (outcome.state == OUTCOME_FAILED || outcome.state == OUTCOME_UNKNOWN)
        fact.error_class = text_or(fact.error_class, classify_status(fact.http_status));
    return cause_add(arena, (Cause){outcome.reason}, &fact);
}

const char *outcome_sentence(Arena *arena, Outcome outcome) {
    return cause_sentence(arena, outcome_cause(arena, outcome));
}
