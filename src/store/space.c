#include "store/space.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/text.h"
#include "sql.h"
#include "store/coverage.h"
#include "store/retention.h"

bool space_on_disk(const char *path, DiskUse *use) {
    struct stat file, log;
    struct statvfs disk;
    if (stat(path, &file) != 0 || statvfs(path, &disk) != 0)
        return false;
    Arena scratch = {0};
    char *resolved = realpath(path, NULL); /* SQLite keeps its log beside a link's target. */
    bool has_log = stat(arena_format(&scratch, "%s-wal", text_or(resolved, path)), &log) == 0;
    *use = (DiskUse){file.st_size, has_log ? log.st_size : 0,
                     (int64_t)(disk.f_bavail * disk.f_frsize)};
    free(resolved);
    arena_free(&scratch);
    return true;
}

int64_t space_used_bytes(Db *db) {
    return (db_integer(db, "PRAGMA page_count") - db_integer(db, "PRAGMA freelist_count")) *
           db_integer(db, "PRAGMA page_size");
}

void space_note(Db *db, int64_t now) {
    const Binding *time = BIND_INTEGER(":now", now);
    if (db_integer(db, SQL_GROWTH_IS_NOTED, time))
        return;
    db_run(db, SQL_FORGET_OLD_GROWTH, time);
    db_run(db, SQL_NOTE_GROWTH, time, BIND_INTEGER(":used_bytes", space_used_bytes(db)));
}

int64_t space_seconds_until_full(Db *db, int64_t free_bytes) {
    double bytes_a_second = 0;
    for (Query *row = db_query(db, SQL_RATE_OF_GROWTH); query_next(row);)
        bytes_a_second = row_real(row, "bytes_a_second");
    const int64_t used = space_used_bytes(db),
                  room = free_bytes + db_integer(db, SQL_FILE_BYTES) - used,
                  max_bytes = retention_read(db, RETENTION_BY_SIZE);
    if (bytes_a_second <= 0 || (used < max_bytes && max_bytes - used < room))
        return -1;
    const int64_t seconds = (int64_t)MIN((double)room / bytes_a_second, 1e15),
                  retain = retention_read(db, RETENTION_OF_STATE);
    const Coverage coverage = coverage_read(db);
    /* Once prunes have begun, the rate is what is left in spite of them. */
    bool prunes_begin_first =
        retain && !coverage.pruned_through &&
        seconds > retain + retain / 10 - (coverage.last_time - coverage.first_time);
    return prunes_begin_first ? -1 : seconds;
}
