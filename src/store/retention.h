/* How long the file keeps its history. It remembers the last value that it was given, so that a
 * command that lacks the flag drops nothing that the others kept. */
#pragma once

#include "store/db.h"

typedef enum {
    RETENTION_OF_STATE, /* --retain */
    RETENTION_OF_USAGE, /* --max-data-age */
} RetentionKind;

/* What the file remembers, or else the default, in seconds. 0 is for ever. */
int64_t retention_read(Db *db, RetentionKind kind);

/* Remembers a flag, within the caller's write transaction. `seconds` is negative if it was not
 * given. In a file that has had a live run, a dry run may only lengthen it, and warns otherwise. */
void retention_note(Db *db, RetentionKind kind, int64_t seconds, bool is_dry);

/* "for 30d", "for 1h30m" or "for ever". */
const char *retention_describe(Arena *arena, int64_t seconds);
