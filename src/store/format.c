#include "store/format.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/digest.h"
#include "sql.h"

enum {
    APPLICATION_ID = 0x506c696d /* "Plim" */
};

static int64_t newest_version(void) {
    int64_t count = 0;
    while (SQL_MIGRATIONS[count])
        count++;
    return count;
}

bool format_identify(Db *db, const char *path, int64_t *version, Error *error) {
    int64_t application = db_integer(db, "PRAGMA application_id");
    int64_t entries = db_integer(db, "SELECT count(*) FROM sqlite_schema");
    *version = db_integer(db, "PRAGMA user_version");
    if (!db_check(db, error))
        return false;
    bool is_empty = !application && !entries && !*version;
    if (!is_empty && (application != APPLICATION_ID || *version < 1))
        return error_input(error, "%s is not a Plimsoll database: another program made it", path);
    if (*version > newest_version())
        return error_input(error,
                           "%s was written by a newer Plimsoll: its format is %" PRId64
                           ", and this program reads up to %" PRId64,
                           path, *version, newest_version());
    return true;
}

static void drop_views(Db *db) {
    json_t *rows = db_rows(db, SQL_DROP_VIEW_STATEMENTS), *row;
    size_t i;
    json_array_foreach (rows, i, row)
        db_script(db, json_text_at(row, "statement"));
    json_decref(rows);
    db_script(db, "DELETE FROM installed_views");
}

bool format_upgrade(Db *db, int64_t version, Error *error) {
    Arena scratch = {0};
    Buffer views = {0};
    for (const char *const *file = SQL_SCHEMA; *file; file++)
        buffer_format(&views, "%s", *file);
    const char *digest = digest_hex(&scratch, digest_of(buffer_text(&views)));

    if (version == 0) /* so that deleted rows can give their space back; only possible now */
        db_script(db, "PRAGMA auto_vacuum = INCREMENTAL");
    db_adopt(db);
    db_begin_read(db);
    if (version < newest_version() ||
        !db_integer(db, SQL_VIEWS_ARE_CURRENT, BIND_TEXT(":digest", digest))) {
        db_script(db, "COMMIT; BEGIN IMMEDIATE");
        if (version > 0)
            drop_views(db);
        for (; version < newest_version(); version++)
            db_script(db, SQL_MIGRATIONS[version]);
        db_script(db, SQL_NOTE_FOREIGN_VIEWS);
        db_script(db, buffer_text(&views));
        db_run(db, SQL_NOTE_INSTALLED_VIEWS, BIND_TEXT(":digest", digest));
        db_script(db, arena_format(&scratch,
                                   "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                                   APPLICATION_ID, version));
    }
    buffer_free(&views);
    arena_free(&scratch);
    return db_commit(db, error);
}
