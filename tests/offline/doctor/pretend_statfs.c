/* Preloaded, it gives every file system the type $PRETEND_TYPE, and $PRETEND_BLOCKS free blocks of
 * 4 KiB. No test can mount a network file system. */
#include <stdlib.h>
#include <sys/vfs.h>

static long variable(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 0) : 0;
}

int statfs(const char *file, struct statfs *buf) {
    *buf = (struct statfs){.f_type = variable("PRETEND_TYPE"),
                           .f_frsize = 4096,
                           .f_bavail = (fsblkcnt_t)variable("PRETEND_BLOCKS")};
    return 0;
}
