/* For LD_PRELOAD: the time of day stands still at $PRETEND_TIME, in Unix seconds. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    const char *pretended = getenv("PRETEND_TIME");
    if (clock != CLOCK_REALTIME || !pretended)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){strtoll(pretended, NULL, 10)};
    return 0;
}
