/* Opens the database file. A file of another program, or of a newer Plimsoll, is refused before
 * a byte of it changes. */
#pragma once

#include "store/db.h"

typedef struct {
    Db *db;
    const char *path; /* borrowed */
    int lock;         /* the descriptor that holds the pass lock, or -1 */
} Store;

/* Creates or migrates the file, and holds its lock until store_close. The kernel frees the lock
 * if the process dies. Readers take no lock, and never wait for it. */
bool store_open_for_pass(Store *store, const char *path, Error *error);

/* Creates and changes nothing. All that is then read comes from one moment. */
bool store_open_for_reading(Store *store, const char *path, Error *error);

/* Also for a store that failed to open. */
void store_close(Store *store);
