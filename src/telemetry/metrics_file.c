#include "telemetry/metrics_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "store/store.h"
#include "telemetry/metrics.h"

/* node_exporter runs as another user, and the metrics hold no secret. */
enum {
    READABLE_BY_ALL = 0644
};

/* An attempt that never got the database still reports what is in it, or counters would seem to
 * have been reset. If it cannot be read, the attempt's own error has said why. */
static bool gather(const TelemetryOptions *options, PassEnd end, Buffer *text, Error *error) {
    if (end.db)
        return metrics_write_after(end, options, text, error);
    Store store = {.lock = -1};
    bool ok = end.db_path && store_open_as_it_is(&store, end.db_path, error) &&
              metrics_write_after((PassEnd){store.db, end.db_path, .failure = end.failure}, options,
                                  text, error);
    store_close(&store);
    if (ok)
        return true;
    buffer_clear(text);
    return metrics_write_after(end, options, text, error);
}

/* Follows links, so that a rename replaces the file and not a link to it. */
static const char *resolve(Arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? arena_copy(arena, real) : path;
}

static bool check_destination(Arena *arena, const char *path, const char *db_path, Error *error) {
    static const char *const ENDINGS[] = {"", "-wal", "-shm"};
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return error_input(error, "it is not a regular file");
    for (size_t i = 0; db_path && i < COUNT_OF(ENDINGS); i++)
        if (text_equal(path, arena_format(arena, "%s%s", resolve(arena, db_path), ENDINGS[i])))
            return error_input(error, "it is part of the database");
    return true;
}

/* The draft's name does not end in .prom, so node_exporter passes over it. */
static bool replace(Arena *arena, const char *path, const Buffer *text, Error *error) {
    char *draft = arena_format(arena, "%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return error_failed(error, "%s", strerror(errno));
    FILE *file = memory_require(fdopen(descriptor, "w"));
    bool ok = fchmod(descriptor, READABLE_BY_ALL) == 0 && fputs(buffer_text(text), file) != EOF;
    if (fclose(file) == 0 && ok && rename(draft, path) == 0)
        return true;
    error_set(error, ERROR_FAILED, "%s", strerror(errno));
    unlink(draft);
    return false;
}

bool metrics_file_write(const TelemetryOptions *options, PassEnd end, Error *error) {
    Arena scratch = {0};
    Buffer text = {0};
    const char *path = resolve(&scratch, options->metrics_file);
    bool ok = check_destination(&scratch, path, end.db_path, error) &&
              gather(options, end, &text, error) && replace(&scratch, path, &text, error);
    buffer_free(&text);
    arena_free(&scratch);
    return ok || error_wrap(error, "could not write the metrics to %s", options->metrics_file);
}
