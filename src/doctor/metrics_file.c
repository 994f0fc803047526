/* --metrics-file, which a pass replaces by renaming a new file, so its folder must be writable. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "doctor/checks.h"

void check_metrics_file(Doctor *doctor) {
    const char *path = doctor->options->pass.telemetry.metrics_file;
    if (text_is_empty(path))
        return;
    const char *folder = dirname(arena_copy(&doctor->diagnosis.arena, path));
    if (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) != 0)
        doctor_report(
            doctor, "metrics", CHECK_WARNING, path,
            doctor_text(doctor, "cannot write in %s: %s", folder, strerror(errno)),
            "create that folder for the user of the passes; under systemd, also name it in "
            "ReadWritePaths=");
}
