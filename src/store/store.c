#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/format.h"

static bool take_lock(Store *store, Error *error) {
    /* SQLite gives -wal and -shm the mode of this file. Its own locks are of the fcntl kind, which
     * flock does not touch. */
    store->lock = open(store->path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (store->lock < 0) {
        bool is_bad_path = errno == ENOENT || errno == ENOTDIR || errno == EISDIR;
        error_set(error, is_bad_path ? ERROR_INPUT : ERROR_FAILED,
                  "could not open the database %s: %s", store->path, strerror(errno));
        return false;
    }
    if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return errno == EWOULDBLOCK
               ? error_busy(error, "another pass holds %s", store->path)
               : error_failed(error, "could not lock %s: %s", store->path, strerror(errno));
}

bool store_open_for_pass(Store *store, const char *path, Error *error) {
    *store = (Store){.path = path, .lock = -1};
    if (!take_lock(store, error))
        return false;
    store->db = db_open(path, DB_READ_WRITE, error);
    int64_t version;
    return store->db && format_identify(store->db, path, &version, error) &&
           format_upgrade(store->db, version, error);
}

bool store_open_for_reading(Store *store, const char *path, Error *error) {
    *store = (Store){.path = path, .lock = -1};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return error_failed(error, "there is no database at %s; `plimsoll reconcile` makes one",
                            path);
    store->db = db_open(path, DB_READ_ONLY, error);
    if (!store->db)
        return false;
    db_begin_read(store->db);
    int64_t version;
    return format_identify(store->db, path, &version, error) &&
           (version > 0 || error_failed(error, "%s is empty: no pass has run", path));
}

void store_close(Store *store) {
    /* In this order: closing any descriptor of a file drops the process's fcntl locks on it. */
    db_close(store->db);
    if (store->lock >= 0)
        close(store->lock);
    *store = (Store){.lock = -1};
}
