#include "http/skew.h"

#include <inttypes.h>

/* The reply may have been dated at any time while it was awaited. */
int64_t skew_of(const Clock *clock, const HttpResponse *response, int64_t asked_at) {
    if (!response->status || !response->date)
        return 0;
    return asked_at > response->date ? asked_at - response->date
                                     : MIN(0, clock_now(clock) - response->date);
}

bool skew_check(const Clock *clock, int64_t skew, const char *server, Error *error) {
    if (imaxabs(skew) <= SKEW_TOLERATED_SECONDS)
        return true;
    Arena scratch = {0};
    int64_t now = clock_now(clock);
    error_set(error, ERROR_FAILED,
              "this machine's clock says %s, and that of %s says %s; set both by NTP",
              clock_format_time(&scratch, now), server, clock_format_time(&scratch, now - skew));
    arena_free(&scratch);
    return false;
}
