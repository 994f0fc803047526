#include "store/stash.h"

#include "sql.h"

void stash_save(Db *db) {
    if (db_run(db, SQL_STASH_PASS))
        db_script(db, SQL_STASH_CACHES);
}

void stash_restore(Db *db) {
    if (db_integer(db, SQL_PASS_RESUMES))
        db_script(db, SQL_RESTORE_FINDINGS);
}

void stash_drop(Db *db) {
    if (!db_integer(db, SQL_PASS_RESUMES))
        return;
    db_script(db, SQL_RECORD_RESUMED_FINDINGS);
    db_script(db, SQL_EMPTY_STASH);
}
