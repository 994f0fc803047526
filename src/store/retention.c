#include "store/retention.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "sql.h"

enum {
    DAY_SECONDS = 24 * 3600
};

static const struct {
    const char *flag;
    int64_t default_days;
} KINDS[] = {
    [RETENTION_OF_STATE] = {"retain", 30},
    [RETENTION_OF_USAGE] = {"max-data-age", 90},
};

int64_t retention_read(Db *db, RetentionKind kind) {
    return db_integer(db, SQL_READ_RETENTION, BIND_TEXT(":flag", KINDS[kind].flag),
                      BIND_INTEGER(":default", KINDS[kind].default_days * DAY_SECONDS));
}

static bool is_shorter(int64_t seconds, int64_t other) {
    return seconds && (!other || seconds < other);
}

void retention_note(Db *db, RetentionKind kind, int64_t seconds, bool is_dry) {
    if (seconds < 0)
        return;
    int64_t kept = retention_read(db, kind);
    if (is_dry && is_shorter(seconds, kept) && db_integer(db, SQL_HAS_LIVE_RUN)) {
        Arena scratch = {0};
        log_warning("ignoring --%s: live passes keep this file's history %s, and a dry run may not "
                    "shorten that",
                    KINDS[kind].flag, retention_describe(&scratch, kept));
        arena_free(&scratch);
        return;
    }
    db_run(db, SQL_NOTE_RETENTION, BIND_TEXT(":flag", KINDS[kind].flag),
           BIND_INTEGER(":seconds", seconds));
}

const char *retention_describe(Arena *arena, int64_t seconds) {
    return !seconds ? "for ever"
           : seconds % DAY_SECONDS
               ? arena_format(arena, "for %s", clock_format_duration(arena, seconds))
               : arena_format(arena, "for %" PRId64 "d", seconds / DAY_SECONDS);
}
