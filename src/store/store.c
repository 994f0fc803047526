#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sql.h"
#include "store/file_identity.h"
#include "store/format.h"

/* Longer than any pass holds SQLite's write lock. */
enum {
    COMMAND_BUSY_TIMEOUT_MS = 60000
};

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

static bool open_file(Store *store, DbAccess access, Error *error) {
    store->db = db_open(store->path, access, error);
    return store->db && format_identify(store->db, store->path, &store->version, error);
}

bool store_open_for_pass(Store *store, const char *path, Error *error) {
    *store = (Store){.path = path, .lock = -1};
    if (!take_lock(store, error))
        return false;
    file_identity_clear_remains(path);
    if (!open_file(store, DB_READ_WRITE, error))
        return false;
    if (store->version == 0) /* so that deleted rows can give their space back; only possible now */
        db_script(store->db, "PRAGMA auto_vacuum = INCREMENTAL");
    db_adopt(store->db);
    return format_is_current(store->db, store->version) ||
           format_upgrade(store->db, store->version, error);
}

static bool open_existing(Store *store, const char *path, DbAccess mode, Error *error) {
    *store = (Store){.path = path, .lock = -1};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return error_failed(error, "there is no database at %s; `plimsoll reconcile` makes one",
                            path);
    return open_file(store, mode, error) &&
           (store->version > 0 || error_failed(error, "%s is empty: no pass has run", path));
}

bool store_open_temporary(Store *store, const char *path, Error *error) {
    *store = (Store){db_open_copy(NULL, error), path, .lock = -1, .is_temporary = true};
    return store->db && format_upgrade(store->db, 0, error);
}

static bool is_absent_or_empty(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? S_ISREG(status.st_mode) && !status.st_size : errno == ENOENT;
}

static bool open_beside(Store *store, const char *path, StoreAbsence if_absent,
                        bool (*is_usable)(Db *db, int64_t version), Error *error) {
    if (if_absent == STORE_TEMPORARY && is_absent_or_empty(path))
        return store_open_temporary(store, path, error);
    bool is_open = open_existing(store, path, DB_READ_WRITE, error);
    if (!is_open && if_absent != STORE_CREATE)
        return false;
    if (is_open && is_usable(store->db, store->version)) {
        db_adopt(store->db);
    } else {
        /* A pass of an older program must not write to the new format. */
        store_close(store);
        if (!store_open_for_pass(store, path, error))
            return is_open && error->kind == ERROR_BUSY &&
                   error_wrap(error, "the file must be upgraded first, so stop the program of the "
                                     "other version, or use that one");
        flock(store->lock, LOCK_UN);
    }
    db_set_busy_timeout(store->db, COMMAND_BUSY_TIMEOUT_MS);
    return db_check(store->db, error);
}

bool store_open_beside_passes(Store *store, const char *path, StoreAbsence if_absent,
                              Error *error) {
    return open_beside(store, path, if_absent, format_is_current, error);
}

static bool takes_pauses(Db *db, int64_t version) {
    return version >= FORMAT_OLDEST_FOR_PAUSES && db_integer(db, SQL_VIEWS_ARE_ALL_THERE);
}

bool store_open_for_pause(Store *store, const char *path, Error *error) {
    return open_beside(store, path, STORE_TEMPORARY, takes_pauses, error);
}

/* The descriptor stays open: see store_close. */
static void open_lock(Store *store) {
    if (store->lock < 0 && !store->is_temporary)
        store->lock = open(store->path, O_RDONLY | O_CLOEXEC);
}

void store_unlock(Store *store) {
    flock(store->lock, LOCK_UN);
    db_set_busy_timeout(store->db, COMMAND_BUSY_TIMEOUT_MS);
}

/* A signal is a shared lock on one byte, past those that SQLite locks. */
static struct flock signal_lock(StoreSignal signal, short type) {
    return (struct flock){.l_type = type, .l_start = 0x40000400 + signal, .l_len = 1};
}

void store_set_signal(Store *store, StoreSignal signal, bool is_raised) {
    const struct flock lock = signal_lock(signal, is_raised ? F_RDLCK : F_UNLCK);
    open_lock(store);
    fcntl(store->lock, F_OFD_SETLK, &lock);
}

bool store_sees_signal(const Store *store, StoreSignal signal) {
    struct flock lock = signal_lock(signal, F_WRLCK);
    return fcntl(store->lock, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool store_is_locked(Store *store) {
    open_lock(store);
    bool is_locked = flock(store->lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    flock(store->lock, LOCK_UN);
    return is_locked;
}

bool store_open_as_it_is(Store *store, const char *path, Error *error) {
    return open_existing(store, path, DB_READ_ONLY, error);
}

static bool switch_to_copy(Store *store, Error *error) {
    Db *copy = db_open_copy(store->db, error);
    db_close(store->db);
    store->db = copy;
    /* A pass may have upgraded the file since it was opened. */
    return copy && format_identify(copy, store->path, &store->version, error) &&
           (format_is_current(copy, store->version) || format_upgrade(copy, store->version, error));
}

bool store_open_copy(Store *store, const char *path, Error *error) {
    return store_open_as_it_is(store, path, error) && switch_to_copy(store, error);
}

static bool begin_reading(Store *store, bool is_readable, Error *error) {
    if (!is_readable && !switch_to_copy(store, error))
        return false;
    db_begin_read(store->db);
    return db_check(store->db, error);
}

bool store_open_for_reading(Store *store, const char *path, Error *error) {
    return store_open_as_it_is(store, path, error) &&
           begin_reading(store, format_is_current(store->db, store->version), error);
}

bool store_open_for_checking(Store *store, const char *path, Error *error) {
    return store_open_as_it_is(store, path, error) &&
           begin_reading(store, store->version == format_newest_version(), error);
}

void store_close(Store *store) {
    /* In this order: closing any descriptor of a file drops the process's fcntl locks on it. */
    db_close(store->db);
    if (store->lock >= 0)
        close(store->lock);
    *store = (Store){.lock = -1};
}
