#include "store/footing.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/log.h"

enum {
    DATABASE,
    LOG,
    LOG_INDEX,
    FILE_COUNT
};

static const char *const ENDINGS[FILE_COUNT] = {"", "-wal", "-shm"};

/* The -shm is mapped into memory, so one that is cut short between two checks ends in a signal. */
static void exit_on_lost_mapping(int signal_number) {
    static const char MESSAGE[] = "plimsoll: a file in use, most likely the database's -shm, was "
                                  "cut short or could not be read\n";
    ssize_t ignored = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    (void)ignored;
    _Exit(ERROR_FAILED);
}

static void note_loss(Footing *footing, const char *path, const char *what, bool is_foreign) {
    if (!footing->is_lost)
        error_set(&footing->loss, ERROR_FAILED,
                  "%s was %s while it was in use, so nothing more can be recorded; start the "
                  "program again",
                  path, what);
    footing->is_lost = true;
    footing->is_foreign |= is_foreign;
}

bool footing_check(Footing *footing, int64_t (*stated_bytes)(void *context), void *context,
                   Error *error) {
    if (!footing->seen[DATABASE].st_nlink)
        signal(SIGBUS, exit_on_lost_mapping);
    Arena scratch = {0};
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *path = arena_format(&scratch, "%s%s", footing->path, ENDINGS[i]);
        struct stat *seen = &footing->seen[i], now;
        if (stat(path, &now) != 0) {
            if (errno == ENOENT && seen->st_nlink)
                note_loss(footing, path, "deleted", false);
        } else if (seen->st_nlink && (now.st_dev != seen->st_dev || now.st_ino != seen->st_ino)) {
            note_loss(footing, path, "replaced", true);
        } else if (i != LOG && now.st_size < seen->st_size &&
                   (i == LOG_INDEX || now.st_size < stated_bytes(context))) {
            /* The log shrinks whenever it starts over, and the database after a prune. */
            note_loss(footing, path, "cut short", true);
        } else {
            *seen = now;
        }
    }
    arena_free(&scratch);
    if (footing->is_lost)
        *error = footing->loss;
    return !footing->is_lost;
}

void footing_clear_remains(const char *path) {
    Arena scratch = {0};
    struct stat status;
    bool had_remains = false;
    if (stat(path, &status) == 0 && !status.st_size)
        for (size_t i = LOG; i < FILE_COUNT; i++)
            had_remains |= unlink(arena_format(&scratch, "%s%s", path, ENDINGS[i])) == 0;
    if (had_remains)
        log_warning("%s was deleted or emptied, so a new record starts", path);
    arena_free(&scratch);
}
