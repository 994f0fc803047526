#include "store/prune.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/quantity.h"
#include "base/stop.h"
#include "sql.h"
#include "store/chain_rows.h"
#include "store/commands.h"
#include "store/costs/totals.h"
#include "store/prunable.h"
#include "store/prune_cut.h"
#include "store/retention.h"
#include "store/space.h"
#include "store/verify.h"

enum {
    ROWS_PER_STEP = 10000,
    PAGES_PER_STEP = 2000,
};

typedef struct {
    Db *db;
    const Clock *clock;
    PruneLimits limits;
    const char *reason;
    int64_t deadline_ms; /* for starting another slice, or 0 */
    Pruned *pruned;
    int64_t step_started_ms;
    Arena arena;
} Pruner;

static PruneLimits limits_of(Db *db, PruneOptions options) {
    return (PruneLimits){options.retain_seconds < 0 ? retention_read(db, RETENTION_OF_STATE)
                                                    : options.retain_seconds,
                         options.max_bytes < 0 ? retention_read(db, RETENTION_BY_SIZE)
                                               : options.max_bytes};
}

bool prune_is_due(Db *db) {
    return db_integer(db, SQL_PRUNE_IS_UNFINISHED) ||
           prune_cut_is_due(db, limits_of(db, (PruneOptions){-1, -1}));
}

static void begin_step(Pruner *pruner) {
    db_begin_write(pruner->db);
    pruner->step_started_ms = clock_steady_ms(pruner->clock);
}

/* SQLite has no queue for its write lock. Those who wait for it get it only in a pause. */
static bool end_step(Pruner *pruner, Error *error) {
    bool ok = db_commit(pruner->db, error);
    clock_sleep_ms(pruner->clock, (clock_steady_ms(pruner->clock) - pruner->step_started_ms) / 2);
    return ok && (!stop_is_due() || error_failed(error, "the program is stopping"));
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
static int64_t note_used_documents(Db *db, int64_t first_run, int64_t last_document) {
    db_run(db, SQL_NOTE_USED_DOCUMENTS, BIND_INTEGER(":first", first_run),
           BIND_INTEGER(":last", last_document));
    return db_integer(db, SQL_LAST_RUN);
}

/* A pass may use an old document again at any time, so each step looks at the newest rows. */
static bool delete_unused_documents(Pruner *pruner, Error *error) {
    Db *db = pruner->db;
    log_progress("Pruning: looking for unused documents");
    db_begin_read(db);
    db_script(db, SQL_CREATE_USED_DOCUMENTS);
    const int64_t last = db_integer(db, SQL_LAST_DOCUMENT);
    int64_t last_run = note_used_documents(db, 0, last);
    bool ok = db_commit(db, error);
    for (int64_t done = 0;
         ok && (done = db_integer(db, SQL_NEXT_UNUSED_DOCUMENT, BIND_INTEGER(":after", done),
                                  BIND_INTEGER(":last", last)));
         done += ROWS_PER_STEP - 1) {
        log_progress("Pruning: document %" PRId64 " of %" PRId64, done, last);
        begin_step(pruner);
        last_run = note_used_documents(db, last_run, last);
        pruner->pruned->rows +=
            db_run(db, SQL_DELETE_UNUSED_DOCUMENTS, BIND_INTEGER(":first", done),
                   BIND_INTEGER(":last", MIN(last, done + ROWS_PER_STEP - 1)));
        ok = end_step(pruner, error);
    }
    return ok;
}

/* Deletes the prunable rows of the checkpoints up to this seal. */
static bool finish(Pruner *pruner, int64_t checkpoint_seal, Error *error) {
    if (!delete_prunable_rows(pruner, error) || !delete_unused_documents(pruner, error))
        return false;
    db_script(pruner->db, SQL_LIST_OUTDATED_TAGS);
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

static void record_command(Pruner *pruner, const Cut *cut, const char *totals) {
    json_t *options =
        json_pack("{sI sI}", "retain_seconds", (json_int_t)pruner->limits.retain_seconds,
                  "through_run", (json_int_t)cut->last_positions[STREAM_STATE]);
    if (cut->is_for_size)
        json_put_integer(options, "max_size_bytes", pruner->limits.max_bytes);
    json_put_text(options, "cost_totals", totals);
    const char *flag = cut->is_for_size ? "--max-size" : "--retain";
    commands_record(pruner->db,
                    (OperatorCommand){"prune", .time = commands_now(pruner->db, pruner->clock),
                                      .reason = pruner->limits.is_sliced ? flag : pruner->reason,
                                      .options = options});
}

static bool start_new_prune(Pruner *pruner, Cut *cut, Error *error) {
    Db *db = pruner->db;
    const int64_t *cuts = cut->last_positions;
    Seal checkpoints[STREAM_COUNT] = {0};
    db_begin_read(db);
    int64_t checkpoint_seal = db_integer(db, SQL_LAST_CHECKPOINT_SEAL);
    *cut = prune_cut_choose(db, clock_now(pruner->clock), pruner->limits);
    pruner->pruned->jumped_seconds = cut->jumped_seconds;
    if (!cut->is_further)
        return db_commit(db, error);
    if (!verify_before_pruning(db, cuts, error))
        return error_wrap(error, "nothing is pruned, since that would hide it");
    log_progress("Pruning: adding up costs");
    const char *totals = totals_prepare(db, &pruner->arena, cuts[STREAM_STATE]);
    log_progress("Pruning: sealing what stays");
    prunable_find(db, cuts);
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        if (cuts[stream])
            checkpoints[stream] = chain_make_checkpoint(db, stream, cuts[stream]);

    const int64_t last_document =
        db_integer(db, SQL_LAST_DOCUMENT_UP_TO_RUN, BIND_INTEGER(":run_id", cuts[STREAM_STATE]));

    db_script(db, "COMMIT");
    begin_step(pruner);
    bool is_overtaken = checkpoint_seal != db_integer(db, SQL_LAST_CHECKPOINT_SEAL);
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        if (cuts[stream])
            chain_append(db, &checkpoints[stream]);
    checkpoint_seal = db_integer(db, SQL_LAST_CHECKPOINT_SEAL);
    db_run(db, SQL_START_PRUNE,
           BIND_INTEGER_IF(":last_document", pruner->limits.is_sliced, last_document));
    db_run(db, SQL_NOTE_SPENT_NUMBERS);
    totals_keep(db);
    record_command(pruner, cut, totals);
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

static bool has_time(const Pruner *pruner) {
    return !pruner->deadline_ms || clock_steady_ms(pruner->clock) < pruner->deadline_ms;
}

static bool prune(Pruner *pruner, Error *error) {
    Db *db = pruner->db;
    *pruner->pruned = (Pruned){.bytes_before = db_integer(db, SQL_FILE_BYTES)};
    db_disable_constraints(db, true);
    bool ok = finish_earlier_prune(pruner, error);
    for (Cut cut = {.is_further = true, .leaves_more = true};
         ok && cut.is_further && cut.leaves_more && has_time(pruner);)
        ok = start_new_prune(pruner, &cut, error);
    ok = ok && give_space_back(pruner, error);
    db_rollback(db);
    db_disable_constraints(db, false);
    log_progress_end();
    arena_free(&pruner->arena);
    pruner->pruned->bytes_after = db_integer(db, SQL_FILE_BYTES);
    return ok && db_check(db, error);
}

bool prune_run(Db *db, const Clock *clock, PruneOptions options, Pruned *pruned, Error *error) {
    /* Its lists of rows are as long as what it drops. */
    db_script(db, "PRAGMA temp_store = FILE");
    return prune(&(Pruner){db, clock, limits_of(db, options), options.reason, .pruned = pruned},
                 error);
}

static void warn_if_too_large(Db *db, int64_t max_bytes) {
    Arena scratch = {0};
    const int64_t used = space_used_bytes(db);
    if (max_bytes && used > max_bytes)
        log_warning("the database holds %.1f MB after a prune, which is over --max-size=%s; the "
                    "last pass, decisions and usage are never dropped for size",
                    (double)used / 1e6, quantity_format(&scratch, "memory", max_bytes));
    arena_free(&scratch);
}

void prune_after_pass(Db *db, const Clock *clock, int64_t seconds) {
    Pruner pruner = {db, clock, limits_of(db, (PruneOptions){-1, -1}),
                     .deadline_ms = seconds ? clock_steady_ms(clock) + 1000 * seconds : 0,
                     .pruned = &(Pruned){0}};
    pruner.limits.is_sliced = true;
    Error error;
    if (!prune(&pruner, &error) && !stop_is_due())
        log_warning("could not prune: %s", error.message);
    else if (has_time(&pruner) && !stop_is_due())
        warn_if_too_large(db, pruner.limits.max_bytes);
}
