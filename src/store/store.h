/* Opens the database file. A file of another program, or of a newer Plimsoll, is refused before
 * a byte of it changes. */
#pragma once

#include "store/db.h"

typedef struct {
    Db *db;
    const char *path;  /* borrowed */
    int64_t version;   /* of the file's format, as it was found */
    int lock;          /* the descriptor that holds the pass lock, or -1 */
    bool is_temporary; /* it is empty and private, and nothing is at `path` */
} Store;

/* Creates or migrates the file, and holds its lock until store_close. The kernel frees the lock
 * if the process dies. Readers take no lock, and never wait for it. */
bool store_open_for_pass(Store *store, const char *path, Error *error);

typedef enum {
    STORE_MUST_EXIST,
    STORE_CREATE,
    STORE_TEMPORARY /* stands in for the file, and goes when it is closed */
} StoreAbsence;

/* For writers other than a pass. It holds the lock only while it creates or migrates the file. */
bool store_open_beside_passes(Store *store, const char *path, StoreAbsence if_absent, Error *error);

/* Passes of an older program must be able to obey a pause. So this leaves the format and the views
 * as they are, unless those are too old to take one. An absent file gives a temporary store. */
bool store_open_for_pause(Store *store, const char *path, Error *error);

bool store_open_temporary(Store *store, const char *path, Error *error);

/* Whether a pass or a loop holds the file at this moment. Not for a store opened for a pass. */
bool store_is_locked(Store *store);

/* Lets the next pass start, while this store stays open as those beside passes are. */
void store_unlock(Store *store);

/* What a process can show the others that have the file open, without writing to it. The kernel
 * lowers it if the process dies. */
typedef enum {
    STORE_COMMAND_WAITS,
    STORE_IS_BEING_PRUNED
} StoreSignal;

void store_set_signal(Store *store, StoreSignal signal, bool is_raised);
bool store_sees_signal(const Store *store, StoreSignal signal); /* of another store */

/* The next four create and change nothing. */

/* Starts a read transaction. An older format, or other views, are read through a migrated copy. */
bool store_open_for_reading(Store *store, const char *path, Error *error);

/* The same, but a file of this format keeps the views that it has. */
bool store_open_for_checking(Store *store, const char *path, Error *error);

/* Always makes a migrated copy, which is private, may be written and is deleted when it is closed.
 */
bool store_open_copy(Store *store, const char *path, Error *error);

/* Read-only, in whatever format it has. */
bool store_open_as_it_is(Store *store, const char *path, Error *error);

/* Also for a store that failed to open. */
void store_close(Store *store);
