#include "store/format.h"

#include <inttypes.h>

#include "base/digest.h"
#include "sql.h"
#include "store/chain.h"

enum {
    APPLICATION_ID = 0x506c696d /* "Plim" */
};

int64_t format_newest_version(void) {
    int64_t count = 0;
    while (SQL_MIGRATIONS[count])
        count++;
    return count;
}

bool format_identify(Db *db, const char *path, int64_t *version, Error *error) {
    db_begin_read(db); /* A pass may be creating the file at this moment. */
    int64_t application = db_integer(db, "PRAGMA application_id");
    int64_t entries = db_integer(db, "SELECT count(*) FROM sqlite_schema");
    *version = db_integer(db, "PRAGMA user_version");
    bool is_dump = !application && db_integer(db, SQL_LOOKS_LIKE_A_DUMP);
    if (!db_commit(db, error))
        return false;
    bool is_empty = !application && !entries && !*version;
    if (is_dump)
        return error_input(error,
                           "%s seems to be restored from a dump, which leaves out two pragmas; set "
                           "application_id to %d, and user_version to that of the original",
                           path, APPLICATION_ID);
    if (!is_empty && (application != APPLICATION_ID || *version < 1))
        return error_input(error, "%s is not a Plimsoll database: another program made it", path);
    if (*version > format_newest_version())
        return error_input(error,
                           "%s was written by a newer Plimsoll: its format is %" PRId64
                           ", and this program reads up to %" PRId64,
                           path, *version, format_newest_version());
    return true;
}

const char *format_views_digest(Arena *arena) {
    Buffer views = {0};
    for (const char *const *file = SQL_SCHEMA; *file; file++)
        buffer_format(&views, "%s", *file);
    const char *digest = digest_hex(arena, digest_of(buffer_text(&views)));
    buffer_free(&views);
    return digest;
}

bool format_is_current(Db *db, int64_t version) {
    Arena scratch = {0};
    bool is_current =
        version == format_newest_version() &&
        db_integer(db, SQL_VIEWS_ARE_CURRENT, BIND_TEXT(":digest", format_views_digest(&scratch)));
    arena_free(&scratch);
    return is_current;
}

static void drop_views(Db *db) {
    json_t *rows = db_rows(db, SQL_DROP_VIEW_STATEMENTS), *row;
    size_t i;
    json_array_foreach (rows, i, row)
        db_script(db, json_text_at(row, "statement"));
    json_decref(rows);
    db_script(db, "DELETE FROM installed_views");
}

/* It depends on nothing but the file, so a copy that is upgraded for reading gets the same head. */
static void start_chain(Db *db) {
    chain_seal_old_runs(db);
    db_run(db, SQL_NOTE_UPGRADE);
    chain_seal(db, STREAM_COMMAND, 1, 1);
}

bool format_upgrade(Db *db, int64_t version, Error *error) {
    Arena scratch = {0};
    db_begin_write(db);
    if (version > 0)
        drop_views(db);
    for (int64_t next = version; next < format_newest_version(); next++)
        db_script(db, SQL_MIGRATIONS[next]);
    db_script(db, SQL_NOTE_FOREIGN_VIEWS);
    for (const char *const *file = SQL_SCHEMA; *file; file++)
        db_script(db, *file);
    db_run(db, SQL_NOTE_INSTALLED_VIEWS, BIND_TEXT(":digest", format_views_digest(&scratch)));
    if (version > 0 && version < FORMAT_WITH_CHAIN)
        start_chain(db);
    db_script(db,
              arena_format(&scratch, "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                           APPLICATION_ID, format_newest_version()));
    arena_free(&scratch);
    return db_commit(db, error);
}
