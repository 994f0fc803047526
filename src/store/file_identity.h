/* Notices that a database's files were deleted, replaced or cut short while they were open.
 * SQLite does not: it goes on committing to files that nobody will read again. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

typedef struct sqlite3 sqlite3;
typedef struct sqlite3_file sqlite3_file;

/* Set `path` and zero the rest. */
typedef struct {
    const char *path;    /* borrowed */
    struct stat seen[3]; /* the database, its -wal and its -shm, each from when it first appears */
    bool is_lost;
    bool is_foreign; /* the log no longer belongs with what is there, and must not be applied */
    Error loss;
} FileIdentity;

/* `handle` has the files open. Once false, always false. */
bool file_identity_check(FileIdentity *identity, sqlite3 *handle, Error *error);

/* The open file that SQLITE_FCNTL_FILE_POINTER or SQLITE_FCNTL_JOURNAL_POINTER names, or NULL.
 * Only SQLite's own descriptors may be used, since closing another would drop its locks. */
sqlite3_file *file_identity_file(sqlite3 *handle, int which);

/* Call with the file locked, before it is opened. If it is empty, removes the -wal and -shm of the
 * database that was there before, which a program that still runs may be using. */
void file_identity_clear_remains(const char *path);
