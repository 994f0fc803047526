#include "provider/gce/errors.h"

#include <string.h>

#include "base/text.h"
#include "http/excerpt.h"

/* An error is of the first kind whose parts its code and its message contain. */
static const struct {
    const char *in_code, *in_message, *code;
    bool is_out_of_resources;
    const char *also_in_message;
} KINDS[] = {
    {"RESOURCE_POOL_EXHAUSTED", "", "RESOURCE_POOL_EXHAUSTED", true},
    {"INSUFFICIENT_CAPACITY", "", "INSUFFICIENT_CAPACITY", true},
    {"QUOTA", "", "QUOTA_EXCEEDED", true},
    {"IP_SPACE_EXHAUSTED", "", "IP_SPACE_EXHAUSTED"},
    {"PERMISSIONS_ERROR", "", "PERMISSIONS_ERROR"},
    {"CONDITION_NOT_MET", "compute.vmExternalIpAccess", "VM_EXTERNAL_IP_ACCESS_POLICY_CONSTRAINT"},
    {"CONDITION_NOT_MET", "Unsupported TPU configuration", "UNSUPPORTED_TPU_CONFIGURATION"},
    {"", "reservation to be in READY state", "RESERVATION_NOT_READY"},
    {"", "Specified reservation", "RESERVATION_NOT_FOUND", .also_in_message = "not exist"},
    {"", "does not have available resources for the request", "RESERVATION_CAPACITY_EXCEEDED"},
    {"", "No available resources in specified reservations", "RESERVATION_INCOMPATIBLE"},
    {"", "no automatic reservation matching", "AUTOMATIC_RESERVATIONS_NOT_AVAILABLE"},
    {"", "All automatic reservations", "AUTOMATIC_RESERVATIONS_NO_CAPACITY"},
    {"", "reservation", "INVALID_RESERVATION"},
};

static json_t *parse_body(const HttpResponse *response) {
    return json_loads(buffer_text(&response->body), 0, NULL);
}

/* A body that is not Google's JSON is not shown: it may be anything. */
bool errors_check_reply(const HttpResponse *response, Error *error) {
    if (response->status == HTTP_OK)
        return true;
    json_t *body = parse_body(response);
    const char *message =
        text_or(json_text_at(body, "error", "message"),
                text_or(json_text_at(body, "error_description"), json_text_at(body, "error")));
    Arena scratch = {0};
    error_set(error, ERROR_FAILED, "HTTP %ld%s%s", response->status, message ? ": " : "",
              excerpt_of(&scratch, text_or(message, ""), NULL));
    arena_free(&scratch);
    json_decref(body);
    return false;
}

bool errors_is_throttled(const HttpResponse *response) {
    if (response->status != HTTP_FORBIDDEN)
        return false;
    json_t *body = parse_body(response), *errors = json_at(body, "error", "errors");
    bool is_throttled = json_find(errors, "reason", "rateLimitExceeded") ||
                        json_find(errors, "reason", "userRateLimitExceeded");
    json_decref(body);
    return is_throttled;
}

static void recognize(const char *code, const char *message, Failure *failure) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (strstr(code, KINDS[i].in_code) && strcasestr(message, KINDS[i].in_message) &&
            strstr(message, text_or(KINDS[i].also_in_message, ""))) {
            *failure = (Failure){KINDS[i].code,
                                 KINDS[i].is_out_of_resources ? "out-of-resources" : "other",
                                 .is_known = true};
            return;
        }
    }
}

Failure errors_classify(const json_t *errors, Arena *arena) {
    Failure failure = {"OTHER", "other"};
    Buffer messages = {0};
    size_t i;
    const json_t *each;
    json_array_foreach (errors, i, each) {
        const char *code = text_or(json_text_at(each, "code"), "");
        const char *message = text_or(json_text_at(each, "message"), "");
        recognize(code, message, &failure);
        code = *code ? excerpt_of_code(code) : code;
        buffer_format(&messages, "%s%s", i ? "; " : "",
                      text_or(excerpt_of(arena, message, NULL), code));
        if (*message && *code && !text_equal(code, failure.code))
            buffer_format(&messages, " [%s]", code);
    }
    failure.text =
        arena_format(arena, "%s (%s): %.700s", failure.code, failure.class, buffer_text(&messages));
    buffer_free(&messages);
    return failure;
}
