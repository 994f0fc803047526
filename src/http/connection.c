/* How to reach a server: its address, a proxy, and TLS. */
#include "http/connection.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/version.h"

enum {
    CONNECT_TIMEOUT_SECONDS = 10
};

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
    curl_easy_setopt(http->settings, option, pem ? &blob : NULL);
}

/* Takes them out of the URL, which may be shown. */
static void move_user_and_password(Http *http, CURLU *url) {
    const char *user = url_part(&http->arena, url, CURLUPART_USER, CURLU_URLDECODE);
    const char *password = url_part(&http->arena, url, CURLUPART_PASSWORD, CURLU_URLDECODE);
    if (*user || *password) {
        curl_easy_setopt(http->settings, CURLOPT_USERNAME, user);
        curl_easy_setopt(http->settings, CURLOPT_PASSWORD, password);
    }
    curl_url_set(url, CURLUPART_USER, NULL, 0);
    curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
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
        curl_easy_setopt(http->settings, CURLOPT_PROXY, server->proxy_url);
        curl_easy_setopt(http->settings, CURLOPT_NOPROXY, "");
    } else if (is_loopback(host)) {
        curl_easy_setopt(http->settings, CURLOPT_PROXY, "");
    }
    if (is_tls && server->tls_server_name) {
        /* libcurl verifies the URL's host, so the URL takes the name and the socket the address. */
        const char *port = url_part(arena, url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
        http->connect_to = curl_slist_append(NULL, arena_format(arena, "::%s:%s", host, port));
        curl_easy_setopt(http->settings, CURLOPT_CONNECT_TO, memory_require(http->connect_to));
        if (curl_url_set(url, CURLUPART_HOST, server->tls_server_name, 0) != CURLUE_OK)
            return error_input(error, "the TLS server name is not a host name");
    }
    move_user_and_password(http, url);
    const char *whole = url_part(arena, url, CURLUPART_URL, 0);
    http->base_url = arena_copy_part(arena, whole, strlen(whole) - text_ends_with(whole, "/"));
    return true;
}

static char *copy_for_curl(const char *text) {
    return memory_require(strdup(text));
}

static void *zeroed_for_curl(size_t count, size_t size) {
    return memory_require(calloc(MAX(count, 1), MAX(size, 1)));
}

/* Running out of memory must be fatal: an option that failed to be set would change the request. */
static void start_curl(void) {
    curl_global_init_mem(CURL_GLOBAL_DEFAULT, memory_alloc, free, memory_resize, copy_for_curl,
                         zeroed_for_curl);
}

const Platform SYSTEM_PLATFORM = {&SYSTEM_CLOCK, &SYSTEM_RANDOM};

Http *http_open(const Platform *platform, const HttpServer *server, HttpLimits limits,
                Http *sibling, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    Http *http = memory_zeroed(sizeof *http);
    CURL *curl = http->settings = memory_require(curl_easy_init());
    http->loop = sibling ? sibling->loop : &http->own_loop;
    if (!sibling)
        http->own_loop = (Loop){platform, memory_require(curl_multi_init())};
    http->timeout_seconds = limits.timeout_seconds;
    http->rate_limit =
        rate_limit_make(limits.requests_per_second, limits.burst, clock_steady_ms(platform->clock));

    /* The API server pretty-prints for agents whose name starts with "curl". */
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "plimsoll/" PLIMSOLL_VERSION);
    /* So that transfers share one HTTP/2 connection. */
    curl_easy_setopt(curl, CURLOPT_PIPEWAIT, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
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
    curl_easy_cleanup(http->settings);
    curl_multi_cleanup(http->own_loop.multi);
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

const Platform *http_platform(const Http *http) {
    return http->loop->platform;
}

const char *http_base_url(const Http *http) {
    return http->base_url;
}

const char *http_escape(Arena *arena, const char *text) {
    char *escaped = memory_require(curl_easy_escape(NULL, text, 0));
    const char *copy = arena_copy(arena, escaped);
    curl_free(escaped);
    return copy;
}

const char *http_segment(Arena *arena, const char *prefix, const char *name) {
    return name ? arena_format(arena, "%s/%s", prefix, http_escape(arena, name)) : "";
}
