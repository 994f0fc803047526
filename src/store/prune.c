#include "store/prune.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "sql.h"
#include "store/chain_rows.h"
#include "store/commands.h"
#include "store/coverage.h"
#include "store/prunable.h"
#include "store/retention.h"
#include "store/verify.h"

enum {
    ROWS_PER_STEP = 10000,
    PAGES_PER_STEP = 2000,
    DAY_SECONDS = 24 * 3600,
    JUMP_FACTOR = 4,
    ALWAYS_A_JUMP_SECONDS = 90 * DAY_SECONDS,
};

typedef struct {
    Db *db;
    const Clock *clock;
    Pruned *pruned;
    int64_t step_started_ms;
} Pruner;

/* If the pass after `run_id` came after a jump, returns how much of that time does not count. A
 * jump is a gap of over a day that is out of step with the two before it, or very long: a wrong
 * clock, or an outage. It counts as one ordinary gap, so that no history is pruned because of it.
 */
static int64_t jump_after(Db *db, int64_t run_id) {
    int64_t skipped = 0;
    for (Query *row = db_query(db, SQL_GAP_AFTER_PASS, BIND_INTEGER(":run_id", run_id));
         query_next(row);) {
        int64_t gap = row_integer(row, "gap"), usual = row_integer(row, "usual_gap");
        if (row_is_null(row, "usual_gap"))
            continue;
        if (gap > DAY_SECONDS && gap > JUMP_FACTOR * usual)
            skipped = gap - usual;
        if (gap > ALWAYS_A_JUMP_SECONDS)
            skipped = gap - MIN(usual, DAY_SECONDS);
    }
    return skipped;
}

/* The time that lies `seconds` before the last pass, jumps left out. It goes back a day at a time,
 * and so lands in every gap that is longer. */
static int64_t find_cut_time(Db *db, const Coverage *coverage, int64_t seconds) {
    int64_t cut_time = coverage->last_time - seconds;
    for (int64_t time = coverage->last_time; time > cut_time && cut_time > coverage->first_time;) {
        int64_t run_id = coverage_pass_at(db, time - DAY_SECONDS);
        if (!run_id ||
            db_integer(db, SQL_TIME_OF_NEXT_PASS, BIND_INTEGER(":run_id", run_id)) <= cut_time)
            break;
        cut_time -= jump_after(db, run_id);
        time = db_integer(db, SQL_TIME_OF_PASS_UP_TO_RUN, BIND_INTEGER(":run_id", run_id));
    }
    return cut_time;
}

/* The pass that was in force at the cut stays, so that every moment since has an answer. */
static int64_t last_run_to_prune(Db *db, int64_t cut_time) {
    return MAX(0, coverage_pass_at(db, cut_time) - 1);
}

static bool is_overdue(Db *db, const Coverage *coverage, int64_t seconds, int64_t cut_time) {
    return coverage->first_time < cut_time - MIN(seconds / 10, DAY_SECONDS) &&
           last_run_to_prune(db, cut_time) >= coverage->first_run;
}

bool prune_is_due(Db *db) {
    const Coverage coverage = coverage_read(db);
    const int64_t seconds = retention_read(db, RETENTION_OF_STATE);
    if (db_integer(db, SQL_PRUNE_IS_UNFINISHED))
        return true;
    /* The first test saves most passes the search for jumps. */
    return seconds && is_overdue(db, &coverage, seconds, coverage.last_time - seconds) &&
           is_overdue(db, &coverage, seconds, find_cut_time(db, &coverage, seconds));
}

static void begin_step(Pruner *pruner) {
    db_begin_write(pruner->db);
    pruner->step_started_ms = clock_steady_ms(pruner->clock);
}

/* SQLite has no queue for its write lock. Those who wait for it get it only in a pause. */
static bool end_step(Pruner *pruner, Error *error) {
    bool ok = db_commit(pruner->db, error);
    clock_sleep_ms(pruner->clock, (clock_steady_ms(pruner->clock) - pruner->step_started_ms) / 2);
    return ok;
}

static void delete_from(Db *db, const SealedTable *table, int64_t done) {
    Arena scratch = {0};
    bool has_two_keys = table->keys[1];
    db_script(
        db, arena_format(&scratch,
                         "DELETE FROM %s WHERE (%s%s%s) IN (SELECT first_key%s FROM prunable "
                         "WHERE +table_name = '%s' AND rowid BETWEEN %" PRId64 " AND %" PRId64 ")",
                         table->name, table->keys[0], has_two_keys ? ", " : "",
                         has_two_keys ? table->keys[1] : "", has_two_keys ? ", second_key" : "",
                         table->name, done + 1, done + ROWS_PER_STEP));
    arena_free(&scratch);
}

static bool delete_prunable_rows(Pruner *pruner, Error *error) {
    int64_t total = db_integer(pruner->db, SQL_COUNT_PRUNABLE);
    for (int64_t done = 0; done < total; done += ROWS_PER_STEP) {
        log_progress("Pruning: %" PRId64 " of %" PRId64 " rows", done, total);
        begin_step(pruner);
        for (Stream stream = 0; stream < STREAM_COUNT; stream++)
            for (const SealedTable *table = STREAMS[stream].tables;
                 table->name && STREAMS[stream].is_pruned; table++)
                delete_from(pruner->db, table, done);
        if (!end_step(pruner, error))
            return false;
    }
    pruner->pruned->rows += total;
    return true;
}

/* Returns the last run, which may go on to use more. */
static int64_t note_used_documents(Db *db, int64_t first_run) {
    db_run(db, SQL_NOTE_USED_DOCUMENTS, BIND_INTEGER(":first", first_run));
    return db_integer(db, SQL_LAST_RUN);
}

/* A pass may use an old document again at any time, so each step looks at the newest rows. */
static bool delete_unused_documents(Pruner *pruner, Error *error) {
    Db *db = pruner->db;
    log_progress("Pruning: looking for unused documents");
    db_begin_read(db);
    db_script(db, SQL_CREATE_USED_DOCUMENTS);
    int64_t last_run = note_used_documents(db, 0), last = db_integer(db, SQL_LAST_DOCUMENT);
    bool ok = db_commit(db, error);
    for (int64_t done = 0;
         ok && (done = db_integer(db, SQL_NEXT_UNUSED_DOCUMENT, BIND_INTEGER(":after", done))) &&
         done <= last;
         done += ROWS_PER_STEP - 1) {
        log_progress("Pruning: document %" PRId64 " of %" PRId64, done, last);
        begin_step(pruner);
        last_run = note_used_documents(db, last_run);
        pruner->pruned->rows +=
            db_run(db, SQL_DELETE_UNUSED_DOCUMENTS, BIND_INTEGER(":first", done),
                   BIND_INTEGER(":count", ROWS_PER_STEP));
        ok = end_step(pruner, error);
    }
    return ok;
}

/* Deletes the prunable rows of the checkpoints up to this seal. */
static bool finish(Pruner *pruner, int64_t checkpoint_seal, Error *error) {
    if (!delete_prunable_rows(pruner, error) || !delete_unused_documents(pruner, error))
        return false;
    begin_step(pruner);
    db_run(pruner->db, SQL_DELETE_OUTDATED_TAGS);
    db_run(pruner->db, SQL_FINISH_PRUNE, BIND_INTEGER(":seal_id", checkpoint_seal));
    return end_step(pruner, error);
}

static bool finish_earlier_prune(Pruner *pruner, Error *error) {
    db_begin_read(pruner->db);
    bool is_unfinished = prunable_find_unfinished(pruner->db);
    int64_t checkpoint_seal = db_integer(pruner->db, SQL_LAST_CHECKPOINT_SEAL);
    return db_commit(pruner->db, error) &&
           (!is_unfinished || finish(pruner, checkpoint_seal, error));
}

/* Sets where each stream is cut, and returns whether any is cut further than it was. */
static bool choose_cuts(Pruner *pruner, int64_t retain_seconds, int64_t cuts[STREAM_COUNT]) {
    Db *db = pruner->db;
    const Coverage coverage = coverage_read(db);
    int64_t before[STREAM_COUNT];
    prunable_read_checkpoints(db, before);
    memcpy(cuts, before, sizeof before);
    int64_t cut_time = find_cut_time(db, &coverage, retain_seconds);
    pruner->pruned->jumped_seconds = coverage.last_time - retain_seconds - cut_time;
    int64_t last_run = last_run_to_prune(db, cut_time);
    if (last_run >= coverage.first_run)
        cuts[STREAM_STATE] = MAX(last_run, cuts[STREAM_STATE]);
    int64_t last_admission = db_integer(db, SQL_LAST_ADMISSION_TO_PRUNE,
                                        BIND_INTEGER(":last_pass_at", coverage.last_time),
                                        BIND_INTEGER(":now", clock_now(pruner->clock)),
                                        BIND_INTEGER(":seconds", coverage.last_time - cut_time));
    cuts[STREAM_ADMISSION] = MAX(last_admission, cuts[STREAM_ADMISSION]);
    return retain_seconds && memcmp(cuts, before, sizeof before) != 0;
}

static bool start_new_prune(Pruner *pruner, PruneOptions options, Error *error) {
    Db *db = pruner->db;
    int64_t cuts[STREAM_COUNT], seconds = options.retain_seconds;
    Seal checkpoints[STREAM_COUNT] = {0};
    db_begin_read(db);
    int64_t checkpoint_seal = db_integer(db, SQL_LAST_CHECKPOINT_SEAL);
    if (seconds < 0)
        seconds = retention_read(db, RETENTION_OF_STATE);
    if (!choose_cuts(pruner, seconds, cuts))
        return db_commit(db, error);
    if (!verify_before_pruning(db, cuts, error))
        return error_wrap(error, "nothing is pruned, since that would hide it");
    log_progress("Pruning: sealing what stays");
    prunable_find(db, cuts);
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        if (cuts[stream])
            checkpoints[stream] = chain_make_checkpoint(db, stream, cuts[stream]);

    db_script(db, "COMMIT");
    begin_step(pruner);
    bool is_overtaken = checkpoint_seal != db_integer(db, SQL_LAST_CHECKPOINT_SEAL);
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        if (cuts[stream])
            chain_append(db, &checkpoints[stream]);
    checkpoint_seal = db_integer(db, SQL_LAST_CHECKPOINT_SEAL);
    db_script(db, SQL_START_PRUNE);
    commands_record(
        db, (OperatorCommand){"prune", .time = commands_now(db, pruner->clock),
                              .reason = options.reason,
                              .options = json_pack("{sI sI}", "retain_seconds", (json_int_t)seconds,
                                                   "through_run", (json_int_t)cuts[STREAM_STATE])});
    if (is_overtaken && db_check(db, error)) {
        db_rollback(db);
        return error_busy(error, "another prune is under way");
    }
    return !is_overtaken && end_step(pruner, error) && finish(pruner, checkpoint_seal, error);
}

static bool give_space_back(Pruner *pruner, Error *error) {
    Db *db = pruner->db;
    int64_t pages = db_integer(db, "PRAGMA freelist_count");
    if (pages && !db_integer(db, "PRAGMA auto_vacuum")) {
        log_warning("this file will reuse its free space, and cannot give it back; to fix that, "
                    "run `PRAGMA auto_vacuum = INCREMENTAL; VACUUM` on it once");
        pages = 0;
    }
    Arena scratch = {0};
    bool ok = true;
    for (; ok && pages > 0; pages -= PAGES_PER_STEP) {
        log_progress("Pruning: %" PRId64 " pages to give back", pages);
        begin_step(pruner);
        db_script(db, arena_format(&scratch, "PRAGMA incremental_vacuum(%d)", PAGES_PER_STEP));
        ok = end_step(pruner, error);
    }
    arena_free(&scratch);
    return ok;
}

bool prune_run(Db *db, const Clock *clock, PruneOptions options, Pruned *pruned, Error *error) {
    Pruner pruner = {db, clock, pruned};
    *pruned = (Pruned){.bytes_before = db_integer(db, SQL_FILE_BYTES)};
    db_disable_constraints(db, true);
    bool ok = finish_earlier_prune(&pruner, error) && start_new_prune(&pruner, options, error) &&
              give_space_back(&pruner, error);
    db_rollback(db);
    db_disable_constraints(db, false);
    log_progress_end();
    pruned->bytes_after = db_integer(db, SQL_FILE_BYTES);
    return ok && db_check(db, error);
}
