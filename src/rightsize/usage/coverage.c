#include "rightsize/usage/coverage.h"

#include "sql.h"

Period coverage_newest_gap(const UsageStore *store, Period wanted) {
    Period gap = wanted;
    Query *row =
        db_query(store->db, SQL_RANGES_WITHIN, BIND_USAGE_STORE(store), BIND_PERIOD(wanted));
    while (query_next(row)) {
        if (row_integer(row, "ends_at") >= gap.end)
            gap.end = MAX(wanted.start, row_integer(row, "starts_at"));
        else
            gap.start = MAX(gap.start, row_integer(row, "ends_at"));
    }
    return gap;
}

int64_t coverage_missing_seconds(const UsageStore *store, Period wanted) {
    int64_t missing = wanted.end - wanted.start;
    Query *row =
        db_query(store->db, SQL_RANGES_WITHIN, BIND_USAGE_STORE(store), BIND_PERIOD(wanted));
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

Period coverage_span(const UsageStore *store) {
    return read_period(db_query(store->db, SQL_COVERED_SPAN, BIND_USAGE_STORE(store)));
}

static int64_t add_range(const UsageStore *store, Period range) {
    if (range.start >= range.end)
        return 0;
    db_run(store->db, SQL_ADD_RANGE, BIND_USAGE_STORE(store), BIND_PERIOD(range));
    db_run(store->db, SQL_DROP_JOINED_RANGE, BIND_USAGE_STORE(store),
           BIND_INTEGER(":end", range.end));
    return range.end - range.start;
}

static bool is_covered(const UsageStore *store, int64_t minute) {
    return !coverage_missing_seconds(store, (Period){minute, minute + STEP_SECONDS});
}

int64_t coverage_add_sampled(const UsageStore *store, const PeriodUsage *usage) {
    const Period period = usage->period;
    Period run = is_covered(store, period.start - STEP_SECONDS)
                     ? (Period){period.start, period.start}
                     : (Period){0};
    int64_t seconds = 0;
    for (int64_t at = period.start; at < period.end; at += STEP_SECONDS) {
        const int64_t step = (at - period.start) / STEP_SECONDS;
        if (!usage->has_samples_at[CPU][step] && !usage->has_samples_at[MEMORY][step])
            continue;
        if (at - run.end > LONGEST_BRIDGED_SECONDS) {
            seconds += add_range(store, run);
            run.start = at;
        }
        run.end = at + STEP_SECONDS;
    }
    if (period.end - run.end <= LONGEST_BRIDGED_SECONDS && is_covered(store, period.end))
        run.end = period.end;
    return seconds + add_range(store, run);
}

Period coverage_recent_sweep(const UsageStore *store, int64_t now) {
    const Period last_day = {now - DAY_SECONDS, now};
    return read_period(
        db_query(store->db, SQL_RECENT_SWEEP, BIND_USAGE_STORE(store), BIND_PERIOD(last_day)));
}

bool coverage_note_sweep(const UsageStore *store, Period swept, int64_t now, Error *error) {
    db_begin_write(store->db);
    db_run(store->db, SQL_NOTE_SWEEP, BIND_USAGE_STORE(store), BIND_PERIOD(swept),
           BIND_INTEGER(":now", now));
    return db_commit(store->db, error);
}
