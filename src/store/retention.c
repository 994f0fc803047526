#include "store/retention.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/quantity.h"
#include "sql.h"

enum {
    DAY_SECONDS = 24 * 3600
};

static const struct {
    const char *flag;
    int64_t default_value;
} KINDS[] = {
    [RETENTION_OF_STATE] = {"retain", 30L * DAY_SECONDS},
    [RETENTION_OF_USAGE] = {"max-data-age", 90L * DAY_SECONDS},
    [RETENTION_BY_SIZE] = {"max-size", 0},
};

int64_t retention_read(Db *db, RetentionKind kind) {
    return db_integer(db, SQL_READ_RETENTION, BIND_TEXT(":flag", KINDS[kind].flag),
                      BIND_INTEGER(":default", KINDS[kind].default_value));
}

static bool keeps_less(int64_t value, int64_t other) {
    return value && (!other || value < other);
}

static const char *describe_size(Arena *arena, int64_t bytes) {
    return bytes ? arena_format(arena, "up to %s", quantity_format(arena, "memory", bytes))
                 : "whatever its size";
}

void retention_note(Db *db, RetentionKind kind, int64_t value, bool is_dry) {
    if (value < 0)
        return;
    int64_t kept = retention_read(db, kind);
    if (is_dry && keeps_less(value, kept) && db_integer(db, SQL_HAS_LIVE_RUN)) {
        Arena scratch = {0};
        log_warning(
            "ignoring --%s: live passes keep this file's history %s, and a dry run may not "
            "shorten that",
            KINDS[kind].flag,
            (kind == RETENTION_BY_SIZE ? describe_size : retention_describe)(&scratch, kept));
        arena_free(&scratch);
        return;
    }
    db_run(db, SQL_NOTE_RETENTION, BIND_TEXT(":flag", KINDS[kind].flag),
           BIND_INTEGER(":value", value));
}

const char *retention_describe(Arena *arena, int64_t seconds) {
    return !seconds ? "for ever"
           : seconds % DAY_SECONDS
               ? arena_format(arena, "for %s", clock_format_duration(arena, seconds))
               : arena_format(arena, "for %" PRId64 "d", seconds / DAY_SECONDS);
}
