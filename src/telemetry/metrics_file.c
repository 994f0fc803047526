#include "telemetry/metrics_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "store/outfile.h"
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

static bool is_replaceable(const char *path, Error *error) {
    struct stat old;
    return stat(path, &old) != 0 || S_ISREG(old.st_mode) ||
           error_input(error, "it is not a regular file");
}

bool metrics_file_write(const TelemetryOptions *options, PassEnd end, Error *error) {
    Buffer text = {0};
    const char *path = options->metrics_file;
    bool ok = is_replaceable(path, error) && outfile_check(path, end.db_path, error) &&
              gather(options, end, &text, error) &&
              (outfile_replace(path, READABLE_BY_ALL, text.bytes, text.length) ||
               error_failed(error, "%s", strerror(errno)));
    buffer_free(&text);
    return ok || error_wrap(error, "could not write the metrics to %s", path);
}
