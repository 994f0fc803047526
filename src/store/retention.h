/* How much history the file keeps. It remembers the last value that it was given, so that a
 * command that lacks the flag drops nothing that the others kept. */
#pragma once

#include "store/db.h"

typedef enum {
    RETENTION_OF_STATE, /* --retain */
    RETENTION_OF_USAGE, /* --max-data-age */
    RETENTION_BY_SIZE,  /* --max-size */
} RetentionKind;

/* What the file remembers, or else the default, in seconds or bytes. 0 is no limit. */
int64_t retention_read(Db *db, RetentionKind kind);

/* Remembers a flag, within the caller's write transaction. `value` is negative if it was not
 * given. In a file that has had a live run, a dry run may only raise it, and warns otherwise. */
void retention_note(Db *db, RetentionKind kind, int64_t value, bool is_dry);

/* "for 30d", "for 1h30m" or "for ever". */
const char *retention_describe(Arena *arena, int64_t seconds);
