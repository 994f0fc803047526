/* What the two halves of the libcurl wrapper share. */
#pragma once

#include <curl/curl.h>

#include "http/http.h"
#include "http/rate_limit.h"

/* The transfers under way, and the connections that they reuse. */
typedef struct {
    const Platform *platform;
    CURLM *multi;
    HttpTransfer *transfers;
    bool has_progress; /* since the last http_wait */
    bool is_receiving; /* the last iteration read bytes */
} Loop;

struct Http {
    Arena arena;
    CURL *settings; /* each transfer starts as a copy of this handle */
    struct curl_slist *connect_to;
    const char *base_url;
    bool is_private;
    int64_t timeout_seconds;
    RateLimit rate_limit;
    Loop own_loop, *loop;
};
