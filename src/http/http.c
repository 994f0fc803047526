#include "http/http.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "base/version.h"
#include "http/rate_limit.h"

enum {
    MAX_ATTEMPTS = 5,
    MAX_TIMEOUTS = 2,
    FIRST_BACKOFF_MS = 250,
    MAX_RETRY_AFTER_SECONDS = 30,
    CONNECT_TIMEOUT_SECONDS = 10,
    MAX_RESPONSE_MIB = 256,
};

struct Http {
    Arena arena;
    CURL *curl;
    struct curl_slist *connect_to;
    const char *base_url;
    bool is_private;
    RateLimit rate_limit;
    char problem[CURL_ERROR_SIZE];
};

static size_t collect_body(char *bytes, size_t size, size_t count, void *context) {
    Buffer *body = context;
    if (body->length + size * count > (size_t)MAX_RESPONSE_MIB << 20)
        return 0;
    buffer_append(body, bytes, size * count);
    return size * count;
}

static const char *url_part(Arena *arena, CURLU *url, CURLUPart part, unsigned flags) {
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    const char *copy = arena_copy(arena, text_or(text, ""));
    curl_free(text);
    return copy;
}

static bool is_loopback(const char *host) {
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    return text_equal(host, "localhost") || text_equal(host, "[::1]");
}

static void set_pem(Http *http, CURLoption option, const char *pem) {
    struct curl_blob blob = {(char *)pem, pem ? strlen(pem) : 0, CURL_BLOB_COPY};
    curl_easy_setopt(http->curl, option, pem ? &blob : NULL);
}

static bool set_address(Http *http, const HttpServer *server, CURLU *url, Error *error) {
    Arena *arena = &http->arena;
    CURLUcode code = curl_url_set(url, CURLUPART_URL, server->base_url, CURLU_DEFAULT_SCHEME);
    if (code != CURLUE_OK)
        return error_input(error, "the server's address is not a URL: %s", curl_url_strerror(code));
    const char *scheme = url_part(arena, url, CURLUPART_SCHEME, 0);
    const char *host = url_part(arena, url, CURLUPART_HOST, 0);
    bool is_tls = text_equal(scheme, "https");
    if (!is_tls && !text_equal(scheme, "http"))
        return error_input(error, "the server's address should start with https://");
    http->is_private = is_tls || (is_loopback(host) && !server->proxy_url);

    if (server->proxy_url) {
        curl_easy_setopt(http->curl, CURLOPT_PROXY, server->proxy_url);
        curl_easy_setopt(http->curl, CURLOPT_NOPROXY, "");
    } else if (is_loopback(host)) {
        curl_easy_setopt(http->curl, CURLOPT_PROXY, "");
    }
    if (is_tls && server->tls_server_name) {
        /* libcurl verifies the URL's host, so the URL takes the name and the socket the address. */
        const char *port = url_part(arena, url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
        http->connect_to = curl_slist_append(NULL, arena_format(arena, "::%s:%s", host, port));
        curl_easy_setopt(http->curl, CURLOPT_CONNECT_TO, memory_require(http->connect_to));
        if (curl_url_set(url, CURLUPART_HOST, server->tls_server_name, 0) != CURLUE_OK)
            return error_input(error, "the TLS server name is not a host name");
    }
    const char *whole = url_part(arena, url, CURLUPART_URL, 0);
    http->base_url = arena_copy_part(arena, whole, strlen(whole) - text_ends_with(whole, "/"));
    return true;
}

Http *http_open(const HttpServer *server, HttpLimits limits, Error *error) {
    Http *http = memory_zeroed(sizeof *http);
    CURL *curl = http->curl = memory_require(curl_easy_init());
    http->rate_limit = rate_limit_make(limits.requests_per_second, limits.burst, clock_steady_ms());

    /* The API server pretty-prints for agents whose name starts with "curl". */
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "plimsoll/" PLIMSOLL_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect_body);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)limits.timeout_seconds);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, server->skip_tls_verification ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, server->skip_tls_verification ? 0L : 2L);
    if (server->authority_pem) {
        set_pem(http, CURLOPT_CAINFO_BLOB, server->authority_pem);
        curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }

    CURLU *url = memory_require(curl_url());
    bool ok = set_address(http, server, url, error);
    curl_url_cleanup(url);
    if (ok)
        return http;
    http_close(http);
    return NULL;
}

void http_close(Http *http) {
    if (!http)
        return;
    curl_easy_cleanup(http->curl);
    curl_slist_free_all(http->connect_to);
    arena_free(&http->arena);
    free(http);
}

bool http_is_private(const Http *http) {
    return http->is_private;
}

void http_use_client_certificate(Http *http, const char *certificate_pem, const char *key_pem) {
    set_pem(http, CURLOPT_SSLCERT_BLOB, certificate_pem);
    set_pem(http, CURLOPT_SSLKEY_BLOB, key_pem);
}

static CURLcode attempt(Http *http, const HttpRequest *request, HttpResponse *response) {
    CURL *curl = http->curl;
    Arena scratch = {0};
    struct curl_slist *headers = NULL;
    FOR_EACH (const char *, header, request->headers)
        headers = memory_require(curl_slist_append(headers, *header));

    if (request->body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    else
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_URL,
                     arena_format(&scratch, "%s%s", http->base_url, request->path));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response->body);
    buffer_clear(&response->body);

    clock_sleep_ms(rate_limit_take(&http->rate_limit, clock_steady_ms()));
    CURLcode code = curl_easy_perform(curl);

    curl_off_t retry_after = 0;
    response->status = 0;
    if (code == CURLE_OK) {
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
        curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    }
    response->retry_after_seconds = retry_after;
    curl_slist_free_all(headers);
    arena_free(&scratch);
    return code;
}

static bool is_transient_failure(CURLcode code) {
    switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return true;
    default:
        return false;
    }
}

static bool report_failure(const Http *http, CURLcode code, Error *error) {
    if (code == CURLE_WRITE_ERROR)
        return error_failed(error, "the reply is larger than %d MiB", MAX_RESPONSE_MIB);
    if (code == CURLE_SSL_CACERT_BADFILE)
        return error_input(error, "the certificate authority holds no PEM certificate");
    if (code == CURLE_SSL_CERTPROBLEM)
        return error_input(error, "the client certificate or its key is not usable: %s",
                           http->problem);
    return error_failed(error, "%s", text_or(http->problem, curl_easy_strerror(code)));
}

bool http_send(Http *http, const HttpRequest *request, HttpResponse *response, Error *error) {
    bool repeatable = text_equal(request->method, "GET");
    CURLcode code;
    int attempts = 0, timeouts = 0;
    bool transient;
    do {
        code = attempt(http, request, response);
        timeouts += code == CURLE_OPERATION_TIMEDOUT;
        transient = code == CURLE_OK ? http_status_is_transient(response->status)
                                     : is_transient_failure(code) && timeouts < MAX_TIMEOUTS;
    } while (repeatable && transient && http_wait_to_retry(++attempts, response));
    return code == CURLE_OK || report_failure(http, code, error);
}

bool http_status_is_transient(long status) {
    return status == 429 || status == 500 || (status >= 502 && status <= 504);
}

bool http_wait_to_retry(int attempts_made, const HttpResponse *response) {
    if (attempts_made >= MAX_ATTEMPTS || response->retry_after_seconds > MAX_RETRY_AFTER_SECONDS)
        return false;
    int64_t backoff_ms = (int64_t)FIRST_BACKOFF_MS << (attempts_made - 1);
    int64_t jitter_ms = random_integer() % (backoff_ms / 5);
    clock_sleep_ms(MAX(backoff_ms, 1000 * response->retry_after_seconds) + jitter_ms);
    return true;
}

const char *http_escape(Arena *arena, const char *text) {
    char *escaped = memory_require(curl_easy_escape(NULL, text, 0));
    const char *copy = arena_copy(arena, escaped);
    curl_free(escaped);
    return copy;
}
