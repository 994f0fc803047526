/* Preloaded, it moves the time of day on by the seconds in the file $CLOCK_SHIFT_FILE, which a test
 * may change while the program runs. Or it holds the time still at $PRETEND_TIME, in Unix seconds.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    const char *pretended = clock_id == CLOCK_REALTIME ? getenv("PRETEND_TIME") : NULL;
    if (pretended)
        *tp = (struct timespec){strtoll(pretended, NULL, 10)};
    const char *path = clock_id == CLOCK_REALTIME ? getenv("CLOCK_SHIFT_FILE") : NULL;
    FILE *file = path ? fopen(path, "re") : NULL;
    char text[32];
    if (file && fgets(text, sizeof text, file))
        tp->tv_sec += strtol(text, NULL, 10);
    if (file)
        fclose(file);
    return result;
}
