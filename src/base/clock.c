#include "base/clock.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

static int64_t system_now(void *context) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

static int64_t system_steady_ms(void *context) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void system_sleep_ms(void *context, int64_t milliseconds) {
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

const Clock SYSTEM_CLOCK = {system_now, system_steady_ms, system_sleep_ms};

int64_t clock_now(const Clock *clock) {
    return clock->now(clock->context);
}

int64_t clock_steady_ms(const Clock *clock) {
    return clock->steady_ms(clock->context);
}

void clock_sleep_ms(const Clock *clock, int64_t milliseconds) {
    clock->sleep_ms(clock->context, milliseconds);
}

bool clock_parse_time(const char *text, int64_t *time) {
    struct tm written = {0}, zone = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &written);
    if (!rest || !*rest || !strchr("Tt ", *rest))
        return false;
    rest = strptime(rest + 1, "%H:%M:%S", &written);
    if (!rest)
        return false;
    if (*rest == '.' && isdigit((unsigned char)rest[1]))
        rest += 1 + strspn(rest + 1, "0123456789");
    rest = *rest == 'z' ? rest + 1 : strptime(rest, "%z", &zone);
    if (!rest || *rest)
        return false;
    int day = written.tm_mday;
    *time = timegm(&written) - zone.tm_gmtoff;
    /* timegm turns 30 February into a day of March. */
    return written.tm_mday == day && written.tm_year + 1900 >= 1000;
}

const char *clock_format_time(Arena *arena, int64_t time) {
    char text[40] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){time}, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return arena_copy(arena, text);
}

static const char *read_unit(const char *text, long double *nanoseconds) {
    static const struct {
        const char *name;
        double nanoseconds;
    } UNITS[] = {{"ns", 1},   {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3},
                 {"ms", 1e6}, {"s", 1e9},  {"m", 6e10}, {"h", 36e11}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (text_starts_with(text, UNITS[i].name)) {
            *nanoseconds = UNITS[i].nanoseconds;
            return text + strlen(UNITS[i].name);
        }
    }
    return NULL;
}

bool clock_parse_duration(const char *text, int64_t *seconds) {
    text += *text == '+';
    if (!*text)
        return false;
    long double nanoseconds = 0; /* a double is exact only up to 104 days */
    for (const char *rest = text_equal(text, "0") ? "" : text; *rest;) {
        char *end;
        long double unit, amount = strtold(rest, &end);
        if (end == rest || end != rest + strspn(rest, "0123456789."))
            return false;
        rest = read_unit(end, &unit);
        if (!rest)
            return false;
        nanoseconds += roundl(amount * unit);
    }
    const long double rounded = ceill(nanoseconds / 1e9L);
    if (rounded * 1e9L > INT64_MAX)
        return false;
    *seconds = (int64_t)rounded;
    return true;
}

const char *clock_format_duration(Arena *arena, int64_t seconds) {
    int64_t hours = seconds / 3600, minutes = seconds / 60 % 60, rest = seconds % 60;
    return arena_format(arena, "%s%s%s", hours ? arena_format(arena, "%" PRId64 "h", hours) : "",
                        minutes ? arena_format(arena, "%" PRId64 "m", minutes) : "",
                        rest || !seconds ? arena_format(arena, "%" PRId64 "s", rest) : "");
}
