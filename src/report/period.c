#include "report/period.h"

#include "base/clock.h"
#include "sql.h"
#include "store/coverage.h"

/* A wait is a gap if it is over GAP_FACTOR times the usual one, within these bounds. */
enum {
    GAP_FACTOR = 3,
    NEVER_A_GAP_SECONDS = 2 * 60,
    ALWAYS_A_GAP_SECONDS = 2 * 3600,
    NEIGHBOURS = 5,         /* the waits on each side that say what is usual */
    LONE_PASS_SECONDS = 60, /* what a pass stands for if nothing says */
};

typedef struct {
    int64_t run_id, at;
} Start;
typedef LIST(Start) Starts;

static Starts load_starts(const Period *period, Db *db, Arena *arena) {
    Starts starts = {0};
    int64_t at = INT64_MIN;
    Query *row =
        db_query(db, SQL_PERIOD_PASSES, BIND_INTEGER(":first_run", period->first_run),
                 BIND_INTEGER(":last_run", period->last_run), BIND_INTEGER(":margin", NEIGHBOURS));
    while (query_next(row)) {
        int64_t started_at = row_integer(row, "started_at");
        at = MAX(at, started_at); /* a clock may have been set back */
        LIST_PUSH(arena, starts, (Start){row_integer(row, "run_id"), at});
    }
    return starts;
}

static int compare_waits(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Of the waits that follow the passes from `first` up to `end`; 0 if there are none. */
static int64_t median_wait(Starts starts, size_t first, size_t end) {
    int64_t waits[NEIGHBOURS] = {0};
    size_t count = 0;
    for (size_t i = first; i < end && i + 1 < starts.count; i++) {
        int64_t wait = starts.items[i + 1].at - starts.items[i].at;
        if (wait <= ALWAYS_A_GAP_SECONDS)
            waits[count++] = wait;
    }
    qsort(waits, count, sizeof *waits, compare_waits);
    return waits[count ? (count - 1) / 2 : 0];
}

/* The slower side counts, so that a change from a loop to cron is no string of gaps. */
static int64_t usual_wait(Starts starts, size_t i) {
    int64_t before = median_wait(starts, i - MIN(i, NEIGHBOURS), i);
    int64_t after = median_wait(starts, i + 1, i + 1 + NEIGHBOURS);
    return MAX(before, after);
}

static int64_t seconds_held(Starts starts, size_t i) {
    int64_t wait = i + 1 < starts.count ? starts.items[i + 1].at - starts.items[i].at : INT64_MAX;
    if (wait <= NEVER_A_GAP_SECONDS)
        return wait;
    int64_t usual = usual_wait(starts, i);
    if (!usual)
        return wait > ALWAYS_A_GAP_SECONDS ? LONE_PASS_SECONDS : wait;
    return wait > MIN(GAP_FACTOR * usual, ALWAYS_A_GAP_SECONDS) ? usual : wait;
}

static void add_passes(Period *period, Arena *arena, Starts starts) {
    int64_t reached = period->start, seconds = 0;
    for (size_t i = 0; i < starts.count && starts.items[i].run_id <= period->last_run; i++) {
        Start start = starts.items[i];
        int64_t end = start.at + seconds_held(starts, i);
        if (start.run_id < period->first_run && end <= period->start)
            continue;
        PeriodPass pass = {start.run_id, MIN(MAX(start.at, reached), period->end)};
        pass.end = MAX(pass.start, MIN(end, period->end));
        pass.seconds_before = seconds;
        if (pass.start > reached)
            LIST_PUSH(arena, period->gaps, (Gap){reached, pass.start});
        LIST_PUSH(arena, period->passes, pass);
        reached = pass.end;
        seconds += pass.end - pass.start;
        for (size_t column = period_column(period, pass.start, PERIOD_COLUMNS);
             column <= period_last_column(period, &pass); column++)
            period->column_has_pass[column] = true;
    }
    if (reached < period->end)
        LIST_PUSH(arena, period->gaps, (Gap){reached, period->end});
}

/* The index of the first pass that comes after a run. */
static size_t index_after(const Period *period, int64_t run_id) {
    size_t low = 0, high = period->passes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (period->passes.items[middle].run_id <= run_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void share_with_queries(const Period *period, Db *db) {
    db_script(db, SQL_PERIOD_CREATE_TABLES);
    FOR_EACH (const PeriodPass, pass, period->passes)
        if (pass >= period->passes.items + period->unpruned.first)
            db_run(
                db, SQL_PERIOD_ADD_PASS, BIND_INTEGER(":run_id", pass->run_id),
                BIND_INTEGER(":seconds_before", pass->seconds_before),
                BIND_INTEGER(":seconds_through", pass->seconds_before + pass->end - pass->start));
}

/* Sets the period to reach from its first run to its last. */
static bool find_runs(Period *period, Db *db, int64_t since, int64_t until) {
    Query *row = db_query(db, SQL_PERIOD_RUNS, BIND_INTEGER(":since", since ? since : INT64_MIN),
                          BIND_INTEGER(":until", until ? until : INT64_MAX));
    *period = (Period){0};
    while (query_next(row))
        *period = (Period){row_integer(row, "first_unix"), row_integer(row, "last_unix"),
                           row_integer(row, "first_run"), row_integer(row, "last_run")};
    return period->first_run != 0;
}

static bool refuse_period(Db *db, Arena *arena, int64_t since, int64_t until, Error *error) {
    const char *covered = coverage_describe(arena, coverage_read(db));
    if (!since && !until)
        return error_input(error, "%s", covered);
    return error_input(error, "no pass ran%s%s%s%s: %s", since ? " from " : "",
                       since ? clock_format_time(arena, since) : "", until ? " up to " : "",
                       until ? clock_format_time(arena, until) : "", covered);
}

bool period_load(Period *period, Db *db, Arena *arena, int64_t since, int64_t until, Error *error) {
    if (since && until && since > until)
        return error_input(error, "--since (%s) is after --until (%s)",
                           clock_format_time(arena, since), clock_format_time(arena, until));
    if (!find_runs(period, db, since, until))
        return refuse_period(db, arena, since, until, error);

    Starts starts = load_starts(period, db, arena);
    if (starts.count) {
        int64_t end = starts.items[starts.count - 1].at + seconds_held(starts, starts.count - 1);
        period->end = MAX(period->end, until ? MIN(until, end) : end);
    }
    /* An end that was asked for stands if it lies within the history, even in a gap. */
    Query *row =
        db_query(db, SQL_PERIOD_SURROUNDINGS, BIND_INTEGER(":first_run", period->first_run),
                 BIND_INTEGER(":last_run", period->last_run));
    while (query_next(row)) {
        if (since && row_integer(row, "has_earlier"))
            period->start = since;
        if (until && row_integer(row, "has_later"))
            period->end = until;
    }
    period->end = MAX(period->end, period->start + 1);
    period->is_open_ended = !until;

    add_passes(period, arena, starts);
    period->unpruned =
        (PassRange){index_after(period, coverage_read(db).pruned_through), period->passes.count};
    share_with_queries(period, db);
    return db_check(db, error);
}

PassRange period_range(const Period *period, int64_t first_run, int64_t last_run) {
    size_t first = index_after(period, first_run - 1), end = index_after(period, last_run);
    first = MAX(first, period->unpruned.first);
    return (PassRange){first, MAX(first, end)};
}

PassRange period_overlap(PassRange a, PassRange b) {
    size_t first = MAX(a.first, b.first), end = MIN(a.end, b.end);
    return (PassRange){first, MAX(first, end)};
}

int64_t period_seconds(const Period *period, PassRange range) {
    if (range.first == range.end)
        return 0;
    const PeriodPass *passes = period->passes.items, *last = &passes[range.end - 1];
    return last->seconds_before + last->end - last->start - passes[range.first].seconds_before;
}

double period_share(const Period *period, int64_t time) {
    int64_t within = MIN(MAX(time, period->start), period->end);
    return (double)(within - period->start) / (double)(period->end - period->start);
}

size_t period_column(const Period *period, int64_t time, size_t columns) {
    int64_t within = MIN(MAX(time, period->start), period->end - 1);
    return (size_t)((within - period->start) * (int64_t)columns / (period->end - period->start));
}

size_t period_last_column(const Period *period, const PeriodPass *pass) {
    size_t first = period_column(period, pass->start, PERIOD_COLUMNS);
    int64_t reach = (pass->end - period->start) * PERIOD_COLUMNS - 1;
    size_t last = (size_t)(MAX(reach, 0) / (period->end - period->start));
    return MAX(first, last);
}
