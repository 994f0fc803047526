/* Classifies Google's errors, and keeps as much of their text as is safe to store. */
#pragma once

#include "base/json.h"
#include "http/http.h"

/* Returns false with the status and an excerpt of Google's message, unless the status is 200. */
bool errors_check_reply(const HttpResponse *response, Error *error);

/* Compute Engine reports its rate limits as 403. */
bool errors_is_throttled(const HttpResponse *response);

typedef struct {
    const char *code;  /* such as QUOTA_EXCEEDED; OTHER if no error is of a known kind */
    const char *class; /* "out-of-resources" or "other" */
    const char *text;  /* both of those, and the messages */
    bool is_known;
} Failure;

/* Summarizes the {code, message} objects of an operation, or of an attempt to create an instance.
 */
Failure errors_classify(const json_t *errors, Arena *arena);
