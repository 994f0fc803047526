/* A token bucket: `burst` requests at once, and then a steady rate. */
#pragma once

#include <stdint.h>

typedef struct {
    double per_second, burst;
    double tokens; /* negative while requests wait their turn */
    int64_t counted_at_ms;
} RateLimit;

/* A rate of 0 or less means no limit. */
RateLimit rate_limit_make(double per_second, int64_t burst, int64_t now_ms);

/* Takes a token, and returns how many milliseconds to wait before using it. */
int64_t rate_limit_take(RateLimit *limit, int64_t now_ms);
