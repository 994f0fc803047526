/* A function that can fail returns false (or NULL) and fills in an Error. Callers add context;
 * `main` prints the message once and turns the kind into the exit status. */
#pragma once

#include <stdbool.h>

typedef enum {
    ERROR_FAILED = 1, /* a server, the disk or the clock failed */
    ERROR_INPUT = 2,  /* a flag or a file is wrong, and trying again will not help */
    ERROR_BUSY = 75,  /* another pass holds the database, or another autoscaler the Lease */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024];
} Error;

void error_set(Error *error, ErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void error_prepend(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each of these is false, so that a caller can write `return error_input(...)`. */
#define error_failed(error, ...) (error_set(error, ERROR_FAILED, __VA_ARGS__), false)
#define error_input(error, ...) (error_set(error, ERROR_INPUT, __VA_ARGS__), false)
#define error_busy(error, ...) (error_set(error, ERROR_BUSY, __VA_ARGS__), false)
/* Turns "cause" into "context: cause". */
#define error_wrap(error, ...) (error_prepend(error, __VA_ARGS__), false)
