#include "store/verify.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "sql.h"
#include "store/costs/totals.h"
#include "store/damage.h"
#include "store/format.h"
#include "store/prunable.h"

enum {
    STEPS_PER_PROGRESS_LINE = 2000
};

typedef struct {
    Walk *walk;
    int64_t checked_through; /* the position that its walk has reached */
    int64_t last_position;   /* at which to stop */
    TagCheck tags;
} StreamCheck;

typedef struct {
    Db *db;
    StreamCheck streams[STREAM_COUNT];
    Verification *result;
} Verifier;

static bool check_pages(Db *db, Error *error) {
    log_progress("Checking the file's pages");
    Query *row = db_query(db, "PRAGMA integrity_check(1)");
    bool ok = !query_next(row) || text_equal(row_text(row, "integrity_check"), "ok") ||
              error_failed(error, "SQLite finds: %s", row_text(row, "integrity_check"));
    query_end(row);
    if (!ok)
        db_note_failed_read(db);
    return ok;
}

/* A query whose rows, if any, each describe a fault. */
static bool has_no_fault(Query *faults, Error *error) {
    if (!query_next(faults))
        return true;
    error_set(error, ERROR_FAILED, "%s", row_text(faults, "fault"));
    query_end(faults);
    return false;
}

static bool check_documents(Db *db, Error *error) {
    int64_t count = 0;
    for (Query *row = db_query(db, SQL_ALL_DOCUMENTS); query_next(row);) {
        if (++count % STEPS_PER_PROGRESS_LINE == 0)
            log_progress("Checking documents: %" PRId64 " so far", count);
        const Cell body = row_cell(row, 0);
        if (digest_short(digest_of_bytes(body.bytes, body.length)) != row_integer(row, "digest")) {
            error_set(error, ERROR_FAILED,
                      "the row of document_log with document_id %" PRId64
                      " was altered or inserted",
                      row_integer(row, "document_id"));
            query_end(row);
            return false;
        }
    }
    return has_no_fault(db_query(db, SQL_REPEATED_DOCUMENTS), error);
}

static bool read_seal(Query *row, Seal *seal, Error *error) {
    *seal = (Seal){0, row_integer(row, "is_checkpoint"), row_integer(row, "last_position"),
                   row_digest(row, "digest")};
    while (seal->stream < STREAM_COUNT &&
           !text_equal(STREAMS[seal->stream].name, row_text(row, "stream")))
        seal->stream++;
    return (seal->stream < STREAM_COUNT &&
            row_integer(row, "is_checkpoint") ==
                (seal->is_checkpoint && STREAMS[seal->stream].is_pruned)) ||
           error_failed(error, "the row of seal_log with seal_id %" PRId64 " was altered",
                        row_integer(row, "seal_id"));
}

static bool check_rows(Verifier *verifier, Query *row, const Seal *seal, Error *error) {
    StreamCheck *check = &verifier->streams[seal->stream];
    if (seal->last_position <= check->checked_through ||
        (seal->last_position > check->last_position && !seal->is_checkpoint))
        return true;
    damage_start_seal(&check->tags, row_cell(row, 0));
    Seal actual = walk_seal(check->walk, seal->last_position, damage_visit, &check->tags);
    actual.is_checkpoint = seal->is_checkpoint;
    bool ok = digest_equal(actual.digest, seal->digest);
    if (!ok)
        damage_describe(&check->tags, row_integer(row, "seal_id"), &actual, error);
    check->checked_through = seal->last_position;
    verifier->result->rows += (int64_t)(actual.tags.length / sizeof(Tag));
    buffer_free(&actual.tags);
    return ok;
}

/* A stream's last checkpoint stands for all its seals up to there, though it comes after them. */
static bool check_checkpoints(Verifier *verifier, Error *error) {
    Seal seal;
    for (Query *row = db_query(verifier->db, SQL_LAST_CHECKPOINTS); query_next(row);)
        if (!read_seal(row, &seal, error) || !check_rows(verifier, row, &seal, error))
            return false;
    return true;
}

static bool check_head(Db *db, const Verification *result, Error *error) {
    Query *row = db_query(db, SQL_READ_CHAIN_HEAD);
    if (!query_next(row))
        return error_failed(error, "the row of chain_head is missing");
    int64_t seals = row_integer(row, "seal_id");
    bool is_same = digest_equal(row_digest(row, "link"), result->head);
    query_end(row);
    if (seals > result->seals)
        return error_failed(error, "the row of seal_log with seal_id %" PRId64 " is missing",
                            result->seals + 1);
    return (is_same && seals == result->seals) ||
           error_failed(error, "the seals do not lead to the head in chain_head: that row, or one "
                               "of seal_log, was altered or inserted");
}

static bool check_seals(Verifier *verifier, const Digest *earlier_head, Error *error) {
    Verification *result = verifier->result;
    int64_t total = db_integer(verifier->db, SQL_LAST_SEAL);
    bool has_passed_head = !earlier_head || digest_equal(*earlier_head, result->head);
    for (Query *row = db_query(verifier->db, SQL_ALL_SEALS); query_next(row);) {
        Seal seal;
        if (++result->seals % STEPS_PER_PROGRESS_LINE == 1)
            log_progress("Checking the chain: seal %" PRId64 " of %" PRId64, result->seals, total);
        if (row_integer(row, "seal_id") != result->seals)
            return error_failed(error, "the row of seal_log with seal_id %" PRId64 " is missing",
                                result->seals);
        if (!read_seal(row, &seal, error) || !check_rows(verifier, row, &seal, error))
            return false;
        result->head = chain_link(result->head, result->seals, &seal);
        has_passed_head |= earlier_head && digest_equal(*earlier_head, result->head);
    }
    return check_head(verifier->db, result, error) &&
           (has_passed_head ||
            error_failed(error, "the chain does not lead through that head: the file was cut "
                                "short, written anew or restored, or the head is another file's"));
}

typedef struct {
    Stream stream;
    int64_t open_run;
    Error *error;
    bool is_sound;
} Tail;

static void check_unsealed_row(void *context, const SealedRow *row) {
    Tail *tail = context;
    bool goes_by_run = text_equal(STREAMS[tail->stream].position_name, "run");
    if (tail->is_sound && !(goes_by_run && tail->open_run && row->position == tail->open_run)) {
        damage_describe_row(tail->stream, row, "was inserted", tail->error);
        tail->is_sound = false;
    }
}

/* Past the last seal there may be only the rows of a run that has not ended. */
static bool check_tails(Verifier *verifier, Error *error) {
    Tail tail = {0, db_integer(verifier->db, SQL_OPEN_RUN), error, true};
    verifier->result->unsealed_run = tail.open_run;
    for (; tail.stream < STREAM_COUNT && tail.is_sound; tail.stream++) {
        Seal seal =
            walk_seal(verifier->streams[tail.stream].walk, INT64_MAX, check_unsealed_row, &tail);
        buffer_free(&seal.tags);
    }
    return tail.is_sound;
}

/* Without `last_positions`, it checks every row. */
static bool check_chain(Db *db, const int64_t *last_positions, const Digest *earlier_head,
                        Verification *result, Error *error) {
    Verifier verifier = {db, .result = result};
    WalkFilter filter = prunable_find_unfinished(db) ? WALK_PAST_PRUNABLE : WALK_EVERY_ROW;
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        verifier.streams[stream] =
            (StreamCheck){walk_open(db, stream, WALK_FROM_START, filter), INT64_MIN,
                          last_positions ? last_positions[stream] : INT64_MAX};
    bool ok = check_checkpoints(&verifier, error) && check_seals(&verifier, earlier_head, error) &&
              (last_positions || check_tails(&verifier, error));
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        walk_close(verifier.streams[stream].walk);
    return ok;
}

static bool check_caches(Db *db, Error *error) {
    log_progress("Checking caches");
    db_script(db, SQL_CREATE_DUE_CACHES);
    return has_no_fault(db_query(db, SQL_CACHE_FAULTS), error);
}

/* Against a new file. Views that another version installed cannot be known. */
static bool check_schema(Db *db, Verification *result, Error *error) {
    Db *fresh = db_open_copy(NULL, error);
    bool ok = fresh && format_upgrade(fresh, 0, error);
    json_t *entries = ok ? db_rows(fresh, SQL_SCHEMA_ENTRIES) : NULL;
    Arena scratch = {0};
    result->has_other_views =
        db_integer(db, SQL_HAS_OTHER_VIEWS, BIND_TEXT(":digest", format_views_digest(&scratch)));
    ok = ok && has_no_fault(db_query(db, SQL_SCHEMA_FAULTS,
                                     BIND_TEXT(":entries", json_canonical(&scratch, entries)),
                                     BIND_INTEGER(":skips_views", result->has_other_views)),
                            error);
    arena_free(&scratch);
    json_decref(entries);
    db_close(fresh);
    return ok;
}

/* A failure to read explains whatever else was found. */
static bool finish_check(Db *db, bool ok, Error *error) {
    log_progress_end();
    return db_check(db, error) && (ok || error_wrap(error, "the record is damaged"));
}

bool verify_file(Db *db, const Digest *earlier_head, Verification *result, Error *error) {
    *result = (Verification){0};
    bool ok = check_pages(db, error) && check_documents(db, error) &&
              check_chain(db, NULL, earlier_head, result, error) && check_caches(db, error) &&
              totals_check(db, error) && check_schema(db, result, error);
    return finish_check(db, ok, error);
}

bool verify_before_pruning(Db *db, const int64_t last_positions[STREAM_COUNT], Error *error) {
    const bool ok =
        check_chain(db, last_positions, NULL, &(Verification){0}, error) && totals_check(db, error);
    return finish_check(db, ok, error);
}
