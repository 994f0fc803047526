/* All that a client takes from its machine: time, randomness and the network. The program uses
 * SYSTEM_PLATFORM. The fault simulation passes in its own, and the real retries, rate limit and
 * Kubernetes client run on top of it. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/random.h"

typedef struct {
    long status;
    int64_t retry_after_seconds;
    int64_t date;      /* by the server's clock; 0 if it did not say */
    Buffer body;       /* reused by the next request; the caller frees it */
    bool was_in_doubt; /* some attempt got no answer, or a 5xx, and so may have taken effect */
} HttpResponse;

typedef enum {
    HTTP_REPLY_WHOLE,
    HTTP_REPLY_TRUNCATED, /* the connection broke in the middle of the body */
    HTTP_REPLY_NONE,
} HttpDelivery;

/* Replaces libcurl. `round_trip` makes one attempt at a request and returns when it is over, with
 * as much of the response as came. */
typedef struct {
    HttpDelivery (*round_trip)(void *context, const char *method, const char *url, const char *body,
                               HttpResponse *response);
    void *context;
} HttpTransport;

typedef struct {
    const Clock *clock;
    const Random *random;
    const HttpTransport *transport; /* NULL for libcurl */
} Platform;

extern const Platform SYSTEM_PLATFORM;
