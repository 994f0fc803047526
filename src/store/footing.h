/* Notices that a database's files were deleted, replaced or cut short while they were open.
 * SQLite does not: it goes on committing to files that nobody will read again. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"

/* Set `path` and zero the rest. */
typedef struct {
    const char *path;    /* borrowed */
    struct stat seen[3]; /* the database, its -wal and its -shm, each from when it first appears */
    bool is_lost;
    bool is_foreign; /* the log no longer belongs with what is there, and must not be applied */
    Error loss;
} Footing;

/* `stated_bytes` gives the length that the database's header claims. Once false, always false. */
bool footing_check(Footing *footing, int64_t (*stated_bytes)(void *context), void *context,
                   Error *error);

/* Call with the file locked, before it is opened. If it is empty, removes the -wal and -shm of the
 * database that was there before, which a program that still runs may be using. */
void footing_clear_remains(const char *path);
