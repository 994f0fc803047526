/* This machine's clock against a server's Date header. A wrong clock would misjudge every age, and
 * date the record so that no later pass could follow. */
#pragma once

#include "http/http.h"

enum {
    SKEW_TOLERATED_SECONDS = 300
};

/* By how much this machine is surely ahead of the server, or if negative behind it; 0 if the reply
 * bears no Date. Call it as the reply comes. `asked_at` is clock_now() from before the request. */
int64_t skew_of(const HttpResponse *response, int64_t asked_at);

/* Fails beyond the tolerance. `server` is such as "the API server". */
bool skew_check(int64_t skew, const char *server, Error *error);
