/* How much disk space the database takes, and when the disk will be full. */
#pragma once

#include "store/db.h"

enum {
    /* Twice the size at which a commit folds the write-ahead log into the file, as it can unless a
     * reader still needs the old pages. */
    LONG_WAL_BYTES = 8 << 20
};

typedef struct {
    int64_t file_bytes, wal_bytes, free_bytes;
} DiskUse;

/* False if the file cannot be found. It opens nothing, since closing a descriptor of the file would
 * drop SQLite's locks on it. */
bool space_on_disk(const char *path, DiskUse *use);

/* The file's size, less the pages that it has free. */
int64_t space_used_bytes(Db *db);

/* Within a write transaction: notes that size, at most once an hour. */
void space_note(Db *db, int64_t now);

/* At the last week's rate of growth. Negative if the file does not grow, or if --retain or
 * --max-size will stop it first. */
int64_t space_seconds_until_full(Db *db, int64_t free_bytes);
