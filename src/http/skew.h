/* This machine's clock against a server's Date header. A wrong clock would misjudge every age, and
 * date the record so that no later pass could follow. */
#pragma once

#include "http/http.h"

enum {
    SKEW_TOLERATED_SECONDS = 300
};

/* By how much this machine is certainly ahead of the server, or if negative behind it; 0 if the
 * reply has no Date. Call it as soon as the reply arrives. `asked_at` is the time from before the
 * request. */
int64_t skew_of(const Clock *clock, const HttpResponse *response, int64_t asked_at);

/* Fails beyond the tolerance. `server` is such as "the API server". */
bool skew_check(const Clock *clock, int64_t skew, const char *server, Error *error);
