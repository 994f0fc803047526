/* Times and lengths of time as people type them. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* A duration that may count days and weeks, or spell out its unit: "30d", "1d12h", "2 hours". */
bool moment_parse_span(const char *text, int64_t *seconds);

/* RFC 3339; a date, a time of day, or both in either order ("2026-03-02 03:10", "2 Mar 2026",
 * "3:10pm last Tuesday"); or a span before `now` ("2h", "3 days ago"). It is UTC unless it ends in
 * an offset, like every time that Plimsoll prints. */
bool moment_parse(const char *text, int64_t now, int64_t *time, Error *error);

/* Roughly, as in "40 s", "12 min", "5 h" and "3 days". */
const char *moment_format_span(Arena *arena, int64_t seconds);
