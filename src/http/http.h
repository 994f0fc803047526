/* The one wrapper around libcurl: TLS, proxies, timeouts, a rate limit and retries.
 * Redirects are never followed, so credentials go only where they were meant to. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/list.h"

/* All text is borrowed for the life of the Http; NULL means unset. */
typedef struct {
    const char *base_url;
    const char *tls_server_name; /* the name that the certificate must bear, if not the URL's */
    const char *authority_pem;   /* replaces the system's authorities */
    bool skip_tls_verification;
    const char *proxy_url; /* else the usual variables, such as $HTTPS_PROXY */
} HttpServer;

typedef struct {
    int64_t timeout_seconds;    /* for each attempt */
    double requests_per_second; /* 0 or less means no limit */
    int64_t burst;
} HttpLimits;

typedef struct {
    const char *method;
    const char *path; /* with its query, already escaped */
    Texts headers;
    const char *body;
} HttpRequest;

typedef struct {
    long status;
    int64_t retry_after_seconds;
    Buffer body; /* reused by the next request; the caller frees it */
} HttpResponse;

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_CONFLICT = 409,
    HTTP_GONE = 410,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_GATEWAY_TIMEOUT = 504,
};

typedef struct Http Http;

Http *http_open(const HttpServer *server, HttpLimits limits, Error *error);
void http_close(Http *http);

/* False for plain HTTP beyond this machine, where a credential could be overheard. */
bool http_is_private(const Http *http);

void http_use_client_certificate(Http *http, const char *certificate_pem, const char *key_pem);

/* Returns true if the server answered, whatever its status. A GET is repeated while the trouble
 * looks brief. Nothing else is, since only the caller knows whether that is safe. */
bool http_send(Http *http, const HttpRequest *request, HttpResponse *response, Error *error);

/* Whether a status says "not now" rather than "no". */
bool http_status_is_transient(long status);

/* Waits before another attempt: as long as Retry-After asks, else 0.25 s, 0.5 s, 1 s and so on.
 * Returns false without waiting if it is time to give up. Attempts count from 1. */
bool http_wait_to_retry(int attempts_made, const HttpResponse *response);

/* Escapes text for a path segment or a query value. */
const char *http_escape(Arena *arena, const char *text);
