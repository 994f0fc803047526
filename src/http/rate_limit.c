#include "http/rate_limit.h"

#include <math.h>

RateLimit rate_limit_make(double per_second, int64_t burst, int64_t now_ms) {
    double tokens = fmax(1, (double)burst);
    return (RateLimit){per_second, tokens, tokens, now_ms};
}

int64_t rate_limit_take(RateLimit *limit, int64_t now_ms) {
    if (limit->per_second <= 0)
        return 0;
    double earned = (double)(now_ms - limit->counted_at_ms) * limit->per_second / 1000;
    limit->tokens = fmin(limit->burst, limit->tokens + earned) - 1;
    limit->counted_at_ms = now_ms;
    return (int64_t)ceil(fmin(fmax(0, -limit->tokens) * 1000 / limit->per_second, INT32_MAX));
}
