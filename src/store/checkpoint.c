#include "store/checkpoint.h"

#include <sqlite3.h>
#include <stddef.h>

enum {
    LONG_LOG_PAGES = 1000 /* SQLite's own threshold */
};

/* SQLite's modes that lock writers out also wait for readers, so a second connection holds the
 * lock. Whatever goes wrong, the commit stands, and the next one tries again. */
static int after_commit(void *context, sqlite3 *handle, const char *schema, int log_pages) {
    if (log_pages < LONG_LOG_PAGES)
        return SQLITE_OK;
    sqlite3 *guard;
    if (sqlite3_open_v2(sqlite3_db_filename(handle, schema), &guard, SQLITE_OPEN_READWRITE, NULL) ==
            SQLITE_OK &&
        sqlite3_exec(guard, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_wal_checkpoint(handle, schema);
    sqlite3_close(guard);
    return SQLITE_OK;
}

void checkpoint_take_over(sqlite3 *handle) {
    sqlite3_wal_hook(handle, after_commit, NULL);
}
