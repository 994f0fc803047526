/* Times are whole seconds since the Unix epoch, and durations are whole seconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* A source of time. A pass is given one, so that a simulation can bring its own. */
typedef struct {
    int64_t (*now)(void *context);
    int64_t (*steady_ms)(void *context);
    void (*sleep_ms)(void *context, int64_t milliseconds);
    void *context;
} Clock;

extern const Clock SYSTEM_CLOCK;

int64_t clock_now(const Clock *clock);

/* Monotonic, for measuring and waiting only; it means nothing to another process. */
int64_t clock_steady_ms(const Clock *clock);
void clock_sleep_ms(const Clock *clock, int64_t milliseconds);

/* RFC 3339, such as "2026-03-01T09:30:00+01:00". A fraction of a second is dropped. */
bool clock_parse_time(const char *text, int64_t *time);
const char *clock_format_time(Arena *arena, int64_t time);

/* Go's syntax, such as "90s" and "1h30m". A fraction of a second rounds up. */
bool clock_parse_duration(const char *text, int64_t *seconds);
const char *clock_format_duration(Arena *arena, int64_t seconds);
