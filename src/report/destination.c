#include "report/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static const char SQLITE_HEADER[] = "SQLite format 3";

/* The path without links or dots. The file need not exist, as long as its folder does. */
static const char *resolve(Arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real))
        return arena_copy(arena, real);
    if (text_ends_with(path, "/") || !realpath(dirname(arena_copy(arena, path)), real))
        return path;
    return arena_format(arena, "%s/%s", text_equal(real, "/") ? "" : real,
                        basename(arena_copy(arena, path)));
}

static bool is_same_file(Arena *arena, const char *a, const char *b) {
    struct stat x, y;
    return text_equal(resolve(arena, a), resolve(arena, b)) ||
           (stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino);
}

static bool belongs_to_database(const char *path, const char *database) {
    static const char *const ENDINGS[] = {"", "-wal", "-shm", "-journal"};
    Arena arena = {0};
    const char *real = resolve(&arena, database);
    bool belongs = false;
    for (size_t i = 0; i < COUNT_OF(ENDINGS) && !belongs; i++)
        belongs = is_same_file(&arena, path, arena_format(&arena, "%s%s", real, ENDINGS[i]));
    arena_free(&arena);
    return belongs;
}

static bool is_sqlite_file(const char *path) {
    char header[sizeof SQLITE_HEADER];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool matches = read(file, header, sizeof header) == sizeof header &&
                   memcmp(header, SQLITE_HEADER, sizeof header) == 0;
    close(file);
    return matches;
}

bool destination_check(const char *path, const char *database, Error *error) {
    struct stat status;
    if (text_equal(path, "-"))
        return true;
    if (belongs_to_database(path, database))
        return error_input(error, "--out: %s is part of the database", path);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_sqlite_file(path))
        return error_input(error, "--out: %s is a database, and will not be replaced", path);
    return true;
}

/* These three leave the cause of a failure in errno. */
static bool write_all(int file, const Html *page) {
    for (size_t done = 0; done < html_size(page);) {
        ssize_t written = write(file, page->markup.bytes + done, html_size(page) - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

static bool write_in_place(const char *path, const Html *page) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool ok = write_all(file, page);
    return close(file) == 0 && ok;
}

static bool replace(Arena *arena, const char *path, mode_t mode, const Html *page) {
    char *draft = arena_format(arena, "%s/.plimsoll-XXXXXX", dirname(arena_copy(arena, path)));
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;
    bool ok = write_all(file, page) && fchmod(file, mode) == 0 && fsync(file) == 0;
    if (close(file) == 0 && ok && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool destination_write(const char *path, const Html *page, Error *error) {
    if (text_equal(path, "-"))
        return write_all(STDOUT_FILENO, page) ||
               error_failed(error, "could not write the report: %s", strerror(errno));
    Arena arena = {0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* A pipe or a device takes the bytes, and is not to be replaced. */
    bool ok = exists && !S_ISREG(old.st_mode)
                  ? write_in_place(path, page)
                  : replace(&arena, resolve(&arena, path),
                            exists ? old.st_mode & ACCESSPERMS : S_IRUSR | S_IWUSR, page);
    if (!ok) {
        bool is_bad_path = errno == ENOENT || errno == ENOTDIR || errno == EISDIR;
        error_set(error, is_bad_path ? ERROR_INPUT : ERROR_FAILED, "could not write %s: %s", path,
                  strerror(errno));
    }
    arena_free(&arena);
    return ok;
}
