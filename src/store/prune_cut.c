#include "store/prune_cut.h"

#include <string.h>

#include "sql.h"
#include "store/coverage.h"
#include "store/prunable.h"
#include "store/space.h"

enum {
    DAY_SECONDS = 24 * 3600,
    JUMP_FACTOR = 4,
    ALWAYS_A_JUMP_SECONDS = 90 * DAY_SECONDS,

    OBSERVATIONS_PER_SLICE = 200000,
    BYTES_PER_OBSERVATION = 100, /* roughly, with its object, documents and findings */

    /* Of --max-size: where a prune is due, where it has done enough, and what it aims at. */
    DUE_PERCENT = 90,
    ENOUGH_PERCENT = 85,
    AIM_PERCENT = 75,
};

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

static int64_t bytes_over(Db *db, int64_t max_bytes, int percent) {
    return max_bytes ? MAX(0, space_used_bytes(db) - max_bytes / 100 * percent) : 0;
}

/* What is kept for ever may be over the limit by itself, and then each pass must not prune. */
static bool is_too_large(Db *db, const Coverage *coverage, int64_t max_bytes) {
    return bytes_over(db, max_bytes, DUE_PERCENT) &&
           db_integer(db, SQL_HAS_STATE_TO_DROP, BIND_INTEGER(":first_run", coverage->first_run),
                      BIND_INTEGER(":rows", max_bytes / 100 / BYTES_PER_OBSERVATION));
}

bool prune_cut_is_due(Db *db, PruneLimits limits) {
    const Coverage coverage = coverage_read(db);
    const int64_t seconds = limits.retain_seconds;
    /* The first test saves most passes the search for jumps. */
    return (seconds && is_overdue(db, &coverage, seconds, coverage.last_time - seconds) &&
            is_overdue(db, &coverage, seconds, find_cut_time(db, &coverage, seconds))) ||
           is_too_large(db, &coverage, limits.max_bytes);
}

/* It takes every pass to be of one size, so a prune may need a second cut. The last pass stays. */
static int64_t last_run_for_size(Db *db, const Coverage *coverage, int64_t max_bytes) {
    if (!bytes_over(db, max_bytes, ENOUGH_PERCENT))
        return 0;
    const double share =
        (double)bytes_over(db, max_bytes, AIM_PERCENT) / (double)space_used_bytes(db);
    const int64_t runs = (int64_t)(share * (double)(coverage->last_run - coverage->first_run));
    return MIN(coverage->first_run + runs, coverage->last_run - 1);
}

Cut prune_cut_choose(Db *db, int64_t now, PruneLimits limits) {
    const Coverage coverage = coverage_read(db);
    Cut cut = {0};
    int64_t before[STREAM_COUNT], *last = cut.last_positions, cut_time = 0, for_age = 0;
    prunable_read_checkpoints(db, before);
    memcpy(last, before, sizeof before);
    if (limits.retain_seconds) {
        cut_time = find_cut_time(db, &coverage, limits.retain_seconds);
        cut.jumped_seconds = coverage.last_time - limits.retain_seconds - cut_time;
        for_age = last_run_to_prune(db, cut_time);
    }
    const int64_t for_size = last_run_for_size(db, &coverage, limits.max_bytes),
                  slice_end = !limits.is_sliced
                                  ? 0
                                  : db_integer(db, SQL_END_OF_SLICE,
                                               BIND_INTEGER(":first_run", coverage.first_run),
                                               BIND_INTEGER(":rows", OBSERVATIONS_PER_SLICE));
    const int64_t wanted = MAX(for_age, for_size),
                  last_run = slice_end ? MIN(wanted, slice_end) : wanted;
    cut.is_for_size = last_run > for_age && last_run >= coverage.first_run;
    cut.leaves_more = last_run < wanted || cut.is_for_size;
    if (cut.leaves_more)
        cut_time = db_integer(db, SQL_TIME_OF_NEXT_PASS, BIND_INTEGER(":run_id", last_run));
    if (last_run >= coverage.first_run)
        last[STREAM_STATE] = MAX(last_run, last[STREAM_STATE]);
    if (limits.retain_seconds || cut.is_for_size)
        last[STREAM_ADMISSION] = MAX(
            last[STREAM_ADMISSION],
            db_integer(db, SQL_LAST_ADMISSION_TO_PRUNE,
                       BIND_INTEGER(":last_pass_at", coverage.last_time), BIND_INTEGER(":now", now),
                       BIND_INTEGER(":seconds", coverage.last_time - cut_time)));
    cut.is_further = memcmp(last, before, sizeof before) != 0;
    return cut;
}
