/* Preloaded, it opens the files of a pod's service account from $SERVICE_ACCOUNT_FOLDER. A mount
 * would do the same, but needs privileges that containers and some distributions withhold. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char MOUNT_PATH[] = "/var/run/secrets/kubernetes.io/serviceaccount/";

FILE *fopen(const char *filename, const char *modes) {
    __typeof__(fopen) *real = __extension__(__typeof__(fopen) *) dlsym(RTLD_NEXT, "fopen");
    const char *folder = getenv("SERVICE_ACCOUNT_FOLDER");
    if (!folder || strncmp(filename, MOUNT_PATH, strlen(MOUNT_PATH)) != 0)
        return real(filename, modes);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, filename + strlen(MOUNT_PATH));
    return real(path, modes);
}
