#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    Error result = {.kind = kind}; /* The arguments may include the old message. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.message, sizeof result.message, format, arguments);
    va_end(arguments);
    *error = result;
}

void error_prepend(Error *error, const char *format, ...) {
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, error->kind, "%s: %s", context, error->message);
}
