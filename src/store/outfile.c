#include "store/outfile.h"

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

bool outfile_belongs_to_database(const char *path, const char *database) {
    static const char *const SUFFIXES[] = {"", "-wal", "-shm", "-journal"};
    Arena arena = {0};
    const char *real = resolve(&arena, database);
    bool belongs = false;
    for (size_t i = 0; i < COUNT_OF(SUFFIXES) && !belongs; i++)
        belongs = is_same_file(&arena, path, arena_format(&arena, "%s%s", real, SUFFIXES[i]));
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

bool outfile_check(const char *path, const char *database, Error *error) {
    struct stat status;
    if (database && outfile_belongs_to_database(path, database))
        return error_input(error, "%s is part of the database", path);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_sqlite_file(path))
        return error_input(error, "%s is a database, and will not be replaced", path);
    return true;
}

bool outfile_write_all(int file, const char *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(file, bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* The temporary file has no extension, so node_exporter ignores it. */
bool outfile_replace(const char *path, mode_t mode, const char *bytes, size_t length) {
    Arena arena = {0};
    const char *real = resolve(&arena, path);
    char *temporary =
        arena_format(&arena, "%s/.plimsoll-XXXXXX", dirname(arena_copy(&arena, real)));
    int file = mkostemp(temporary, O_CLOEXEC);
    bool ok = file >= 0 && outfile_write_all(file, bytes, length) && fchmod(file, mode) == 0 &&
              fsync(file) == 0;
    ok = file >= 0 && close(file) == 0 && ok && rename(temporary, real) == 0;
    int cause = errno;
    if (!ok && file >= 0)
        unlink(temporary);
    arena_free(&arena);
    errno = cause;
    return ok;
}
