#include "rightsize/usage/archive.h"

#include "base/clock.h"
#include "base/log.h"
#include "sql.h"

enum {
    SERIES_PER_COMMIT = 500, /* so that a pass or the webhook never waits long to write */
    REST_MS = 30,
};

#define BIND_ARCHIVE(archive)                                                                      \
    BIND_TEXT(":keyed_by", (archive)->keyed_by), BIND_TEXT(":source", (archive)->source)
#define BIND_PERIOD(period)                                                                        \
    BIND_INTEGER(":start", (period).start), BIND_INTEGER(":end", (period).end)
#define BIND_AMOUNT(name, amount) BIND_INTEGER_IF(name, (amount) != UNSET, amount)

Period archive_newest_gap(const Archive *archive, Period wanted) {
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

int64_t archive_missing_seconds(const Archive *archive, Period wanted) {
    int64_t missing = wanted.end - wanted.start;
    Query *row =
        db_query(archive->db, SQL_RANGES_WITHIN, BIND_ARCHIVE(archive), BIND_PERIOD(wanted));
    while (query_next(row))
        missing -= MIN(wanted.end, row_integer(row, "ends_at")) -
                   MAX(wanted.start, row_integer(row, "starts_at"));
    return missing;
}

static void add_to_week(Db *db, int64_t series_id, int64_t week, const Histogram *more) {
    Arena scratch = {0};
    Histogram sum = {0};
    const Binding *series = BIND_INTEGER(":series_id", series_id);
    const Binding *start = BIND_INTEGER(":starts_at", week);
    for (Query *row = db_query(db, SQL_READ_WEEK, series, start); query_next(row);)
        histogram_merge_json(&sum, &scratch, row_json(row, "bins"));
    histogram_merge(&sum, &scratch, more);
    db_run(db, SQL_WRITE_WEEK, series, start,
           BIND_TEXT(":bins", histogram_to_text(&sum, &scratch)));
    arena_free(&scratch);
}

static void store_use(const Archive *archive, const Tally *tally, Resource resource, int64_t week) {
    const Use *use = &tally->uses[resource];
    if (!use->last_at && !use->troubled_at && !use->scarred_at)
        return;
    int64_t series_id = db_integer(
        archive->db, SQL_NOTE_SERIES, BIND_TEXT(":keyed_by", archive->keyed_by),
        BIND_TEXT(":namespace", tally->workload.namespace),
        BIND_TEXT(":workload", tally->workload.name), BIND_TEXT(":container", tally->container),
        BIND_TEXT(":resource", resource_name(resource)),
        BIND_INTEGER(":is_guessed", tally->workload.is_guessed),
        BIND_INTEGER(":last_at", use->last_at), BIND_AMOUNT(":request", use->declared.request),
        BIND_AMOUNT(":limit", use->declared.limit), BIND_INTEGER(":pods", use->pods),
        BIND_INTEGER(":troubled_at", use->troubled_at),
        BIND_INTEGER(":scarred_at", use->scarred_at));
    if (use->histogram.samples)
        add_to_week(archive->db, series_id, week, &use->histogram);
}

static void store_harvest(const Archive *archive, const Harvest *harvest) {
    Db *db = archive->db;
    FOR_EACH (Tally *, tally, harvest->tallies)
        FOR_EACH_RESOURCE (resource)
            store_use(archive, *tally, resource, week_of(harvest->period.start));
    FOR_EACH (const Ownership, link, harvest->ownerships)
        db_run(db, SQL_NOTE_OWNER, BIND_TEXT(":namespace", link->namespace),
               BIND_TEXT(":kind", link->controller.kind), BIND_TEXT(":name", link->controller.name),
               BIND_TEXT(":owner_kind", link->owner.kind),
               BIND_TEXT(":owner_name", link->owner.name),
               BIND_INTEGER(":seen_at", harvest->period.end));
    db_run(db, SQL_ADD_RANGE, BIND_ARCHIVE(archive), BIND_PERIOD(harvest->period));
    db_run(db, SQL_DROP_JOINED_RANGE, BIND_ARCHIVE(archive),
           BIND_INTEGER(":end", harvest->period.end));
}

bool archive_store(const Archive *archive, Harvest *harvest, Error *error) {
    Period period = harvest->period;
    db_begin_write(archive->db);
    if (archive_missing_seconds(archive, period) == period.end - period.start)
        store_harvest(archive, harvest);
    else
        harvest->samples = 0;
    return db_commit(archive->db, error);
}

static void drop_weeks_before(Db *db, int64_t week) {
    const Binding *before = BIND_INTEGER(":before", week);
    db_run(db, SQL_STALE_OLD_SERIES, before);
    db_run(db, SQL_DROP_OLD_WEEKS, before);
    db_run(db, SQL_DROP_OLD_RANGES, before);
    db_run(db, SQL_TRIM_OLD_RANGES, before);
}

/* A week cannot be cut. One that reaches too far back goes whole, and its newer part, being no
 * longer covered, is asked for again. */
bool archive_age_out(Db *db, Period kept, Error *error) {
    db_begin_write(db);
    drop_weeks_before(db, week_of(kept.start));
    int64_t oldest = db_integer(db, SQL_OLDEST_COVERED);
    if (oldest && oldest < kept.start - (kept.end - kept.start) / 10)
        drop_weeks_before(db, week_of(kept.start) + WEEK_SECONDS);
    db_run(db, SQL_DROP_OLD_OWNERS, BIND_INTEGER(":before", kept.start));
    return db_commit(db, error);
}

static void sum_weeks(Db *db, int64_t series_id, int64_t max_level) {
    Arena scratch = {0};
    Histogram sum = {0};
    const Binding *series = BIND_INTEGER(":series_id", series_id);
    for (Query *row = db_query(db, SQL_READ_WEEKS, series); query_next(row);)
        histogram_merge_json(&sum, &scratch, row_json(row, "bins"));
    if (sum.samples) {
        db_run(db, SQL_WRITE_SUM, series, BIND_INTEGER(":samples", sum.samples),
               BIND_INTEGER(":p80", histogram_usage(&sum, DEFAULT_PERCENTILE)),
               BIND_INTEGER(":peak", histogram_percentile(&sum, 100)),
               BIND_TEXT(":bins", histogram_to_text(&sum, &scratch)));
        db_run(db, SQL_MOVE_LEVEL, series, BIND_INTEGER(":max_level", max_level));
    } else {
        db_run(db, SQL_DROP_SERIES, series);
    }
    arena_free(&scratch);
}

bool archive_publish(Db *db, int64_t max_level, Error *error) {
    Arena scratch = {0};
    LIST(int64_t) stale = {0};
    for (Query *row = db_query(db, SQL_STALE_SERIES); query_next(row);)
        LIST_PUSH(&scratch, stale, row_integer(row, "series_id"));
    bool ok = db_check(db, error);
    for (size_t first = 0; ok && first < stale.count; first += SERIES_PER_COMMIT) {
        log_progress("Summing histograms: %zu of %zu", first, stale.count);
        if (first)
            clock_sleep_ms(REST_MS);
        db_begin_write(db);
        for (size_t i = first; i < MIN(first + SERIES_PER_COMMIT, stale.count); i++)
            sum_weeks(db, stale.items[i], max_level);
        if (first + SERIES_PER_COMMIT >= stale.count)
            db_run(db, SQL_NEW_EDITION);
        ok = db_commit(db, error);
    }
    arena_free(&scratch);
    return ok;
}
