#include "store/prunable.h"

#include "sql.h"
#include "store/chain_rows.h"

int64_t prunable_find(Db *db, const int64_t last_positions[STREAM_COUNT]) {
    const Binding *run = BIND_INTEGER(":run_id", last_positions[STREAM_STATE]);
    const Binding *live = BIND_INTEGER(":live_run", db_integer(db, SQL_LAST_LIVE_RUN_TO_KEEP, run));
    db_script(db, SQL_CREATE_PRUNABLE);
    int64_t rows = db_run(db, SQL_LIST_PRUNABLE_READINGS, run);
    rows += db_run(db, SQL_LIST_PRUNABLE_ADMISSIONS,
                   BIND_INTEGER(":admission_id", last_positions[STREAM_ADMISSION]));
    rows += db_run(db, SQL_LIST_PRUNABLE_SIZES, run);
    rows += db_run(db, SQL_LIST_PRUNABLE_OBSERVATIONS, run, live);
    rows += db_run(db, SQL_LIST_PRUNABLE_FINDINGS, run, live);
    rows += db_run(db, SQL_LIST_PRUNABLE_FINDING_ENDS, run);
    rows += db_run(db, SQL_LIST_PRUNABLE_RESUMPTIONS, run);
    return rows + db_run(db, SQL_LIST_PRUNABLE_OBJECTS, run);
}

void prunable_read_checkpoints(Db *db, int64_t last_positions[STREAM_COUNT]) {
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        last_positions[stream] =
            db_integer(db, SQL_LAST_CHECKPOINT, BIND_TEXT(":stream", STREAMS[stream].name));
}

bool prunable_find_unfinished(Db *db) {
    if (!db_integer(db, SQL_PRUNE_IS_UNFINISHED))
        return false;
    int64_t last_positions[STREAM_COUNT];
    prunable_read_checkpoints(db, last_positions);
    prunable_find(db, last_positions);
    return true;
}
