#include "http/skew.h"

#include <inttypes.h>

#include "base/clock.h"

/* The reply may have been dated at any time while it was awaited. */
int64_t skew_of(const HttpResponse *response, int64_t asked_at) {
    if (!response->status || !response->date)
        return 0;
    return asked_at > response->date ? asked_at - response->date
                                     : MIN(0, clock_now() - response->date);
}

bool skew_check(int64_t skew, const char *server, Error *error) {
    if (imaxabs(skew) <= SKEW_TOLERATED_SECONDS)
        return true;
    Arena scratch = {0};
    int64_t now = clock_now();
    error_set(error, ERROR_FAILED,
              "this machine's clock says %s, and that of %s says %s; set both by NTP",
              clock_format_time(&scratch, now), server, clock_format_time(&scratch, now - skew));
    arena_free(&scratch);
    return false;
}
