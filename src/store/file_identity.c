#include "store/file_identity.h"

#include <endian.h>
#include <errno.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdint.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/log.h"

enum {
    DATABASE,
    LOG,
    LOG_INDEX,
    FILE_COUNT
};

static const char *const SUFFIXES[FILE_COUNT] = {"", "-wal", "-shm"};

/* The -shm is mapped into memory, so one that is cut short between two checks ends in a signal. */
static void exit_on_lost_mapping(int signal_number) {
    static const char MESSAGE[] = "plimsoll: a file in use, most likely the database's -shm, was "
                                  "cut short or could not be read\n";
    ssize_t ignored = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    (void)ignored;
    _Exit(ERROR_FAILED);
}

static void note_loss(FileIdentity *identity, const char *path, const char *what, bool is_foreign) {
    if (!identity->is_lost)
        error_set(&identity->loss, ERROR_FAILED,
                  "%s was %s while it was in use, so nothing more can be recorded; start the "
                  "program again",
                  path, what);
    identity->is_lost = true;
    identity->is_foreign |= is_foreign;
}

sqlite3_file *file_identity_file(sqlite3 *handle, int which) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(handle, "main", which, (void *)&file);
    return file && file->pMethods ? file : NULL;
}

static bool is_shorter(sqlite3_file *file, int64_t bytes) {
    sqlite3_int64 length;
    return file->pMethods->xFileSize(file, &length) == SQLITE_OK && length < bytes;
}

/* The headers that follow are those of SQLite's documents on its file formats. */
static bool lacks_pages(sqlite3_file *database) {
    struct {
        char magic[16];
        uint16_t page_bytes;
        char others[10];
        uint32_t pages;
    } header;
    return database->pMethods->xRead(database, &header, sizeof header, 0) != SQLITE_OK ||
           is_shorter(database, (int64_t)be16toh(header.page_bytes) * be32toh(header.pages));
}

/* A writer that resets the WAL empties its index before the file. So if the frame count was the
 * same before and after the file was measured, the file should hold that many. */
static bool lacks_frames(sqlite3_file *database, sqlite3_file *log) {
    enum {
        INDEX_BLOCK_BYTES = 32768,
        LOG_HEADER_BYTES = 32,
        FRAME_HEADER_BYTES = 24
    };
    void volatile *block = NULL;
    if (!log || database->pMethods->xShmMap(database, 0, INDEX_BLOCK_BYTES, false, &block) ||
        !block)
        return false;
    const volatile struct {
        char others[14];
        uint16_t page_bytes;
        uint32_t frames, pages, checksum[2], salt;
    } *header = block;
    uint32_t salt = header->salt, frames = header->frames;
    int64_t frame_bytes = FRAME_HEADER_BYTES + header->page_bytes;
    return frames && is_shorter(log, LOG_HEADER_BYTES + frames * frame_bytes) &&
           frames == header->frames && salt == header->salt;
}

/* Whether a file that has shrunk was truncated. It may not have been: the WAL shrinks when it is
 * reset, and the database after a prune. */
static bool was_cut(sqlite3 *handle, size_t which) {
    sqlite3_file *database = file_identity_file(handle, SQLITE_FCNTL_FILE_POINTER);
    if (which == LOG)
        return lacks_frames(database, file_identity_file(handle, SQLITE_FCNTL_JOURNAL_POINTER));
    return which == LOG_INDEX || lacks_pages(database);
}

bool file_identity_check(FileIdentity *identity, sqlite3 *handle, Error *error) {
    if (!identity->seen[DATABASE].st_nlink)
        signal(SIGBUS, exit_on_lost_mapping);
    Arena scratch = {0};
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *path = arena_format(&scratch, "%s%s", identity->path, SUFFIXES[i]);
        struct stat *seen = &identity->seen[i], now;
        if (stat(path, &now) != 0) {
            if (errno == ENOENT && seen->st_nlink)
                note_loss(identity, path, "deleted", false);
        } else if (seen->st_nlink && (now.st_dev != seen->st_dev || now.st_ino != seen->st_ino)) {
            note_loss(identity, path, "replaced", true);
        } else if (now.st_size < seen->st_size && was_cut(handle, i)) {
            note_loss(identity, path, "cut short", true);
        } else {
            *seen = now;
        }
    }
    arena_free(&scratch);
    if (identity->is_lost)
        *error = identity->loss;
    return !identity->is_lost;
}

void file_identity_clear_remains(const char *path) {
    Arena scratch = {0};
    struct stat status;
    bool had_remains = false;
    if (stat(path, &status) == 0 && !status.st_size)
        for (size_t i = LOG; i < FILE_COUNT; i++)
            had_remains |= unlink(arena_format(&scratch, "%s%s", path, SUFFIXES[i])) == 0;
    if (had_remains)
        log_warning("%s was deleted or emptied, so a new record starts", path);
    arena_free(&scratch);
}
