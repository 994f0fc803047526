/* --metrics-file, which a pass replaces with one that it writes beside it. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "doctor/checkup.h"

void check_metrics_file(Checkup *checkup) {
    const char *path = checkup->options->pass.telemetry.metrics_file;
    if (text_is_empty(path))
        return;
    const char *folder = dirname(arena_copy(&checkup->arena, path));
    if (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) != 0)
        checkup_say(checkup, "metrics", STATUS_WARNING, path,
                    checkup_text(checkup, "cannot write in %s: %s", folder, strerror(errno)),
                    "create that folder for the user of the passes; under systemd, also name it in "
                    "ReadWritePaths=");
}
