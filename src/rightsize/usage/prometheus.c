#include "rightsize/usage/prometheus.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "http/excerpt.h"
#include "http/skew.h"

enum {
    STATUS_BAD_REQUEST = 400,
    STATUS_METHOD_NOT_ALLOWED = 405,
    STATUS_TOO_LARGE = 413,
    STATUS_EXECUTION_FAILED = 422, /* as when it would load too many samples */
    STATUS_NOT_IMPLEMENTED = 501,
    STATUS_QUERY_TIMED_OUT = 503,
};

/* These make Thanos fail rather than leave a store out. Prometheus ignores them, and Google's
 * service refuses them. */
static const char THANOS_OPTIONS[] = "&dedup=true&partial_response=false";

static const char *read_text(Arena *arena, const char *path, Error *error) {
    Buffer file = {0};
    const char *text =
        buffer_read_file(&file, path, error) ? text_trim(arena, buffer_text(&file)) : NULL;
    buffer_free(&file);
    return text;
}

/* It is read for each query, since a service account's token may rotate during a long run. */
static bool read_token(const Prometheus *prometheus, Arena *arena, const char **token,
                       Error *error) {
    const char *path = prometheus->options->token_file;
    *token = path ? read_text(arena, path, error) : NULL;
    if (!path || !*token)
        return !path;
    return (**token && !text_has_control_characters(*token)) ||
           error_input(error, "%s should hold a token, on one line", path);
}

bool prometheus_open(Prometheus *prometheus, const Platform *platform,
                     const PrometheusOptions *options, Error *error) {
    *prometheus = (Prometheus){.options = options};
    Arena *arena = &prometheus->arena;
    HttpServer server = {options->url};
    if (strpbrk(options->url, "?#"))
        return error_input(error, "--prometheus-url should have no query or fragment");
    if (options->authority_file &&
        !(server.authority_pem = read_text(arena, options->authority_file, error)))
        return false;
    prometheus->http =
        http_open(platform, &server, (HttpLimits){options->timeout_seconds}, NULL, error);
    if (!prometheus->http)
        return error_wrap(error, "--prometheus-url");
    const char *token;
    return read_token(prometheus, arena, &token, error) &&
           (!token || http_is_private(prometheus->http) ||
            error_input(error, "a token is sent only over https, or to this machine"));
}

void prometheus_close(Prometheus *prometheus) {
    http_close(prometheus->http);
    buffer_free(&prometheus->response.body);
    arena_free(&prometheus->arena);
}

typedef struct {
    const char *path, *form, *token;
} Call;

static Call make_call(Arena *arena, const char *query, QueryTimes times) {
    const char *when = times.step
                           ? arena_format(arena, "start=%" PRId64 "&end=%" PRId64 "&step=%" PRId64,
                                          times.first, times.last, times.step)
                           : arena_format(arena, "time=%" PRId64, times.last);
    return (Call){times.step ? "/api/v1/query_range" : "/api/v1/query",
                  arena_format(arena, "query=%s&%s", http_escape(arena, query), when)};
}

/* Returns true if the refusal shows that the request should be sent again in another form. */
static bool adapt_to_refusal(Prometheus *prometheus) {
    const long status = prometheus->response.status;
    const char *message = buffer_text(&prometheus->response.body);
    if (!prometheus->takes_only_get &&
        (status == STATUS_METHOD_NOT_ALLOWED || status == STATUS_NOT_IMPLEMENTED))
        prometheus->takes_only_get = true;
    else if (!prometheus->takes_no_options && status == STATUS_BAD_REQUEST &&
             (strstr(message, "dedup") || strstr(message, "partial_response")))
        prometheus->takes_no_options = true;
    else
        return false;
    return true;
}

/* A POST, because the HTTP layer would repeat a GET that has just timed the server out. */
static bool send_call(Prometheus *prometheus, Arena *arena, const Call *call, Error *error) {
    const char *form =
        arena_format(arena, "%s%s", call->form, prometheus->takes_no_options ? "" : THANOS_OPTIONS);
    HttpRequest request = {"POST", call->path, .body = form};
    if (prometheus->takes_only_get)
        request = (HttpRequest){"GET", arena_format(arena, "%s?%s", call->path, form)};
    LIST_PUSH(arena, request.headers, "Expect:");
    if (call->token)
        LIST_PUSH(arena, request.headers,
                  arena_format(arena, "Authorization: Bearer %s", call->token));
    const int64_t asked_at = clock_now(http_platform(prometheus->http)->clock);
    HttpTransfer *transfer = http_start(prometheus->http, &request, &prometheus->response);
    while (!http_has_ended(transfer))
        http_wait(prometheus->http);
    bool was_answered = http_was_answered(transfer, error);
    http_release(transfer);
    prometheus->has_date = prometheus->response.date != 0;
    prometheus->skew =
        skew_of(http_platform(prometheus->http)->clock, &prometheus->response, asked_at);
    return adapt_to_refusal(prometheus) ? send_call(prometheus, arena, call, error) : was_answered;
}

static void describe_refusal(const HttpResponse *response, Arena *arena, const char *token,
                             Error *error) {
    json_t *reply = json_loadb(buffer_text(&response->body), response->body.length, 0, NULL);
    const char *message =
        text_or(json_text_at(reply, "error"), json_text_at(reply, "error", "message"));
    const char *cause = message ? excerpt_of(arena, message, token) : NULL;
    if (!cause && (response->status == HTTP_UNAUTHORIZED || response->status == HTTP_FORBIDDEN))
        cause = "check --prometheus-token-file";
    if (!cause && response->status == HTTP_NOT_FOUND)
        cause = "--prometheus-url should be what comes before /api/v1";
    error_set(error, ERROR_FAILED, "HTTP %ld%s%s", response->status, cause ? ": " : "",
              text_or(cause, ""));
    json_decref(reply);
}

static bool may_be_too_large(const HttpResponse *response, const Error *error) {
    switch (response->status) {
    case 0: /* no reply, or one that broke off or outgrew the HTTP layer */
        return response->body.length || strstr(error->message, "Operation timed out");
    case STATUS_BAD_REQUEST: /* too many points, or too long a range for a query frontend */
    case STATUS_TOO_LARGE:
    case STATUS_EXECUTION_FAILED:
    case STATUS_QUERY_TIMED_OUT:
    case HTTP_GATEWAY_TIMEOUT:
        return true;
    default:
        return false;
    }
}

static bool fetch(Prometheus *prometheus, Arena *arena, const Call *call, Error *error) {
    const HttpResponse *response = &prometheus->response;
    for (int attempts = 1;; attempts++) {
        bool was_answered = send_call(prometheus, arena, call, error);
        if (was_answered && response->status == HTTP_OK)
            return true;
        if (was_answered)
            describe_refusal(response, arena, call->token, error);
        prometheus->was_too_large = may_be_too_large(response, error);
        bool is_transient =
            was_answered ? http_status_is_transient(response->status) : error->kind != ERROR_INPUT;
        if (!is_transient || prometheus->takes_only_get ||
            (prometheus->was_too_large && !prometheus->cannot_split) ||
            !http_wait_to_retry(http_platform(prometheus->http), attempts, response))
            return false;
    }
}

bool prometheus_query(Prometheus *prometheus, const char *query, QueryTimes times, SeriesSink sink,
                      Error *error) {
    Arena scratch = {0};
    Call call = make_call(&scratch, query, times);
    prometheus->lacked_store = false;
    bool ok = read_token(prometheus, &scratch, &call.token, error) &&
              fetch(prometheus, &scratch, &call, error);
    if (ok) {
        prometheus->was_too_large = false;
        prometheus->largest_reply =
            MAX(prometheus->largest_reply, prometheus->response.body.length);
        ok = reply_read(&prometheus->response.body, call.token, sink, &prometheus->lacked_store,
                        error);
    }
    arena_free(&scratch);
    return ok;
}
