#include "store/future_runs.h"

#include "base/text.h"
#include "sql.h"
#include "store/chain_rows.h"
#include "store/commands.h"
#include "store/costs/totals.h"
#include "store/verify.h"

FutureRuns future_find(Db *db, int64_t time) {
    FutureRuns runs = {0};
    for (Query *row = db_query(db, SQL_FIND_FUTURE_RUNS, BIND_INTEGER(":time", time));
         query_next(row);)
        runs = (FutureRuns){row_integer(row, "first_run"), row_integer(row, "last_run"),
                            row_integer(row, "live_decisions")};
    return runs;
}

/* The chain has been verified, so the stream is a known one. */
static Seal read_seal(Query *row) {
    Seal seal = {0, row_integer(row, "is_checkpoint"), row_integer(row, "last_position"),
                 row_digest(row, "digest")};
    while (!text_equal(STREAMS[seal.stream].name, row_text(row, "stream")))
        seal.stream++;
    return seal;
}

static void move_head_back(Db *db) {
    int64_t seal_id = 0;
    Digest link = {0};
    for (Query *row = db_query(db, SQL_ALL_SEALS); query_next(row);) {
        const Seal seal = read_seal(row);
        link = chain_link(link, ++seal_id, &seal);
    }
    db_run(db, SQL_MOVE_CHAIN_HEAD, BIND_INTEGER(":seal_id", seal_id),
           BIND_BLOB(":link", &link, sizeof link));
}

static void seal_again(Db *db, int64_t last_kept_run) {
    bool was_pruned_past_cut = false;
    for (Query *row = db_query(db, SQL_CUT_SEALS); query_next(row);) {
        Seal seal = read_seal(row);
        if (seal.stream == STREAM_COMMAND) {
            chain_seal(db, seal.stream, seal.last_position, seal.last_position);
        } else if (row_integer(row, "is_dropped")) {
            was_pruned_past_cut |= seal.is_checkpoint;
        } else {
            const Cell tags = row_cell(row, 0);
            if (tags.length)
                buffer_append(&seal.tags, tags.bytes, tags.length);
            chain_append(db, &seal);
        }
    }
    if (was_pruned_past_cut && last_kept_run) {
        db_script(db, SQL_CREATE_PRUNABLE); /* empty: the checkpoint covers all that is left */
        Seal checkpoint = chain_make_checkpoint(db, STREAM_STATE, last_kept_run);
        chain_append(db, &checkpoint);
    }
}

static void cut_off(Db *db, int64_t first_run, int64_t time) {
    db_script(db, SQL_CREATE_CUT);
    db_run(db, SQL_SET_CUT, BIND_INTEGER(":first_run", first_run), BIND_INTEGER(":time", time));
    db_script(db, SQL_CUT_CHAIN);
    db_script(db, SQL_CUT_LOGS);
    db_script(db, SQL_REBUILD_CACHES); /* from the views that verify_file has made */
    db_script(db, SQL_CUT_NOTES);
    move_head_back(db);
    seal_again(db, first_run - 1);
}

bool future_drop(Db *db, FutureRuns runs, int64_t time, const char *copy, const char *reason,
                 Error *error) {
    Verification before;
    db_begin_read(db);
    if (!verify_file(db, NULL, &before, error))
        return error_wrap(error, "nothing is set aside, since that would hide it");
    if (!db_commit(db, error))
        return false;

    Arena scratch = {0};
    db_disable_constraints(db, true);
    db_begin_write(db);
    cut_off(db, runs.first_run, time);
    json_t *options =
        json_pack("{sI sI sI ss so}", "first_run", (json_int_t)runs.first_run, "last_run",
                  (json_int_t)runs.last_run, "live_decisions", (json_int_t)runs.live_decisions,
                  "head", digest_hex(&scratch, before.head), "copy", json_text(copy));
    json_put_text(options, "cost_totals", totals_digest(db, &scratch));
    commands_record(db, (OperatorCommand){"rewind", .reason = reason, .options = options});
    bool ok = db_commit(db, error);
    db_disable_constraints(db, false);
    arena_free(&scratch);
    return ok;
}
