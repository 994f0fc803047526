#include "rightsize/usage/ranges.h"

#include "sql.h"

Period ranges_newest_gap(const Archive *archive, Period wanted) {
    Period gap = wanted;
    Query *row =
        db_query(archive->db, SQL_RANGES_WITHIN, BIND_ARCHIVE(archive), BIND_PERIOD(wanted));
    while (query_next(row)) {
        if (row_integer(row, "ends_at") >= gap.end)
            gap.end = MAX(wanted.start, row_integer(row, "starts_at"));
        else
            gap.start = MAX(gap.start, row_integer(row, "ends_at"));
    }
    return gap;
}

int64_t ranges_missing_seconds(const Archive *archive, Period wanted) {
    int64_t missing = wanted.end - wanted.start;
    Query *row =
        db_query(archive->db, SQL_RANGES_WITHIN, BIND_ARCHIVE(archive), BIND_PERIOD(wanted));
    while (query_next(row))
        missing -= MIN(wanted.end, row_integer(row, "ends_at")) -
                   MAX(wanted.start, row_integer(row, "starts_at"));
    return missing;
}

static Period read_period(Query *row) {
    Period period = {0};
    while (query_next(row))
        period = (Period){row_integer(row, "starts_at"), row_integer(row, "ends_at")};
    return period;
}

Period ranges_span(const Archive *archive) {
    return read_period(db_query(archive->db, SQL_COVERED_SPAN, BIND_ARCHIVE(archive)));
}

static int64_t add_range(const Archive *archive, Period range) {
    if (range.start >= range.end)
        return 0;
    db_run(archive->db, SQL_ADD_RANGE, BIND_ARCHIVE(archive), BIND_PERIOD(range));
    db_run(archive->db, SQL_DROP_JOINED_RANGE, BIND_ARCHIVE(archive),
           BIND_INTEGER(":end", range.end));
    return range.end - range.start;
}

static bool is_covered(const Archive *archive, int64_t minute) {
    return !ranges_missing_seconds(archive, (Period){minute, minute + STEP_SECONDS});
}

int64_t ranges_add_sampled(const Archive *archive, const PeriodUsage *usage) {
    const Period period = usage->period;
    Period run = is_covered(archive, period.start - STEP_SECONDS)
                     ? (Period){period.start, period.start}
                     : (Period){0};
    int64_t seconds = 0;
    for (int64_t at = period.start; at < period.end; at += STEP_SECONDS) {
        const int64_t step = (at - period.start) / STEP_SECONDS;
        if (!usage->has_samples_at[CPU][step] && !usage->has_samples_at[MEMORY][step])
            continue;
        if (at - run.end > LONGEST_BRIDGED_SECONDS) {
            seconds += add_range(archive, run);
            run.start = at;
        }
        run.end = at + STEP_SECONDS;
    }
    if (period.end - run.end <= LONGEST_BRIDGED_SECONDS && is_covered(archive, period.end))
        run.end = period.end;
    return seconds + add_range(archive, run);
}

void ranges_end_with_samples(Db *db) {
    db_script(db, SQL_END_RANGES_WITH_SAMPLES);
}

Period ranges_recent_sweep(const Archive *archive, int64_t now) {
    const Period last_day = {now - DAY_SECONDS, now};
    return read_period(
        db_query(archive->db, SQL_RECENT_SWEEP, BIND_ARCHIVE(archive), BIND_PERIOD(last_day)));
}

bool ranges_note_sweep(const Archive *archive, Period swept, int64_t now, Error *error) {
    db_begin_write(archive->db);
    db_run(archive->db, SQL_NOTE_SWEEP, BIND_ARCHIVE(archive), BIND_PERIOD(swept),
           BIND_INTEGER(":now", now));
    return db_commit(archive->db, error);
}
