#include "rightsize/usage/usage_store.h"

#include "base/log.h"
#include "rightsize/usage/resource_gaps.h"
#include "sql.h"

enum {
    SERIES_PER_COMMIT = 500
};

#define BIND_AMOUNT(name, amount) BIND_INTEGER_IF(name, (amount) != UNSET, amount)

/* Merging histograms takes seconds, and a pass will not wait that long for the write lock. So the
 * merges are prepared before it is taken, and again under it only if another collection wrote. */
static void begin_prepared_write(Db *db, void (*prepare)(void *work), void *work) {
    db_begin_read(db);
    int64_t writes = db_integer(db, SQL_COUNT_USAGE_WRITES);
    prepare(work);
    db_script(db, "COMMIT");
    db_begin_write(db);
    if (writes != db_integer(db, SQL_COUNT_USAGE_WRITES))
        prepare(work);
    db_run(db, SQL_NOTE_USAGE_WRITE);
}

static Histogram read_histogram(Arena *arena, Query *rows) {
    Histogram sum = {0};
    while (query_next(rows))
        histogram_merge_json(&sum, arena, row_json(rows, "bins"));
    return sum;
}

typedef struct {
    const ContainerSamples *sampled;
    Resource resource;
    const char *week_bins; /* the week's histogram with these samples added */
} Addition;

typedef struct {
    const UsageStore *store;
    PeriodUsage *usage;
    LIST(Addition) additions;
} PendingWrite;

#define BIND_SERIES(store, addition)                                                               \
    BIND_TEXT(":keyed_by", (store)->keyed_by),                                                     \
        BIND_TEXT(":namespace", (addition)->sampled->workload.namespace),                          \
        BIND_TEXT(":workload", (addition)->sampled->workload.name),                                \
        BIND_TEXT(":container", (addition)->sampled->name),                                        \
        BIND_TEXT(":resource", resource_name((addition)->resource))

static void prepare_additions(void *work) {
    PendingWrite *pending = work;
    const UsageStore *store = pending->store;
    const Binding *week = BIND_INTEGER(":starts_at", week_of(pending->usage->period.start));
    FOR_EACH (Addition, addition, pending->additions) {
        Arena scratch = {0};
        Histogram sum = read_histogram(
            &scratch, db_query(store->db, SQL_READ_WEEK, BIND_SERIES(store, addition), week));
        histogram_merge(&sum, &scratch, &addition->sampled->of[addition->resource].histogram);
        addition->week_bins = arena_copy(&pending->usage->arena, histogram_to_text(&sum, &scratch));
        arena_free(&scratch);
    }
}

static void write_addition(const UsageStore *store, const Addition *addition, int64_t week) {
    const ResourceSamples *samples = &addition->sampled->of[addition->resource];
    int64_t series_id = db_integer(
        store->db, SQL_NOTE_SERIES, BIND_SERIES(store, addition),
        BIND_INTEGER(":is_guessed", addition->sampled->workload.is_guessed),
        BIND_INTEGER(":last_at", samples->last_at),
        BIND_AMOUNT(":request", samples->declared.request),
        BIND_AMOUNT(":limit", samples->declared.limit), BIND_INTEGER(":pods", samples->pods),
        BIND_INTEGER(":troubled_at", samples->troubled_at),
        BIND_INTEGER(":scarred_at", samples->scarred_at));
    if (samples->histogram.samples)
        db_run(store->db, SQL_WRITE_WEEK, BIND_INTEGER(":series_id", series_id),
               BIND_INTEGER(":starts_at", week), BIND_TEXT(":bins", addition->week_bins));
}

static void write_usage(const PendingWrite *pending) {
    const UsageStore *store = pending->store;
    const PeriodUsage *usage = pending->usage;
    Db *db = store->db;
    FOR_EACH (const Addition, addition, pending->additions)
        write_addition(store, addition, week_of(usage->period.start));
    FOR_EACH (const Ownership, link, usage->ownerships)
        db_run(db, SQL_NOTE_OWNER, BIND_TEXT(":namespace", link->namespace),
               BIND_TEXT(":kind", link->controller.kind), BIND_TEXT(":name", link->controller.name),
               BIND_TEXT(":owner_kind", link->owner.kind),
               BIND_TEXT(":owner_name", link->owner.name),
               BIND_INTEGER(":seen_at", usage->period.end));
}

bool usage_store_add(const UsageStore *store, PeriodUsage *usage, Error *error) {
    const Period period = usage->period;
    PendingWrite pending = {store, usage};
    FOR_EACH (ContainerSamples *, sampled, usage->containers) {
        FOR_EACH_RESOURCE (resource) {
            const ResourceSamples *samples = &(*sampled)->of[resource];
            if (samples->last_at || samples->troubled_at || samples->scarred_at)
                LIST_PUSH(&usage->arena, pending.additions, (Addition){*sampled, resource});
        }
    }
    begin_prepared_write(store->db, prepare_additions, &pending);
    usage->was_overtaken =
        usage->refilled_at ? !resource_gaps_take(store, usage)
                           : coverage_missing_seconds(store, period) < period.end - period.start;
    if (!usage->was_overtaken) {
        write_usage(&pending);
        if (!usage->refilled_at)
            usage->covered_seconds = coverage_add_sampled(store, usage);
        resource_gaps_add(store, usage);
    }
    return db_commit(store->db, error);
}

static void drop_weeks_before(Db *db, int64_t week, const char *keyed_by) {
    const Binding *before = BIND_INTEGER(":before", week), *key = BIND_TEXT(":keyed_by", keyed_by);
    db_run(db, SQL_STALE_OLD_SERIES, before, key);
    db_run(db, SQL_DROP_OLD_WEEKS, before, key);
    db_run(db, SQL_DROP_OLD_RANGES, before, key);
    db_run(db, SQL_TRIM_OLD_RANGES, before, key);
    resource_gaps_drop_uncovered(db);
}

/* A week's histogram cannot be split. One that reaches too far back is dropped whole, and its newer
 * part is collected again. Other workload keys keep that week, since this run does not refill
 * them. */
bool usage_store_expire(const UsageStore *store, Period kept, bool *leaves_gap, Error *error) {
    Db *db = store->db;
    db_begin_write(db);
    drop_weeks_before(db, week_of(kept.start), NULL);
    int64_t oldest = db_integer(db, SQL_OLDEST_COVERED, BIND_TEXT(":keyed_by", store->keyed_by));
    *leaves_gap = oldest && oldest < kept.start - (kept.end - kept.start) / 10;
    if (*leaves_gap) {
        drop_weeks_before(db, week_of(kept.start) + WEEK_SECONDS, store->keyed_by);
        db_run(db, SQL_FORGET_SWEEPS, BIND_TEXT(":keyed_by", store->keyed_by));
    }
    db_run(db, SQL_NOTE_USAGE_WRITE);
    db_run(db, SQL_DROP_OLD_OWNERS, BIND_INTEGER(":before", kept.start));
    return db_commit(db, error);
}

typedef struct {
    int64_t series_id, samples, usage, peak, recent_peak;
    const char *bins;
    bool has_shrunk; /* from the sum that is in use */
} Sum;

typedef struct {
    Db *db;
    int64_t after; /* the last series of the commit before */
    Arena arena;
    LIST(Sum) sums;
} SumBatch;

/* Samples are kept by the week, so this looks back between seven and fourteen days. It counts from
 * the series' own last sample, so that a monthly job keeps its peak. */
static int64_t recent_peak_of(Db *db, int64_t series_id, int64_t last_at) {
    return db_integer(db, SQL_PEAK_SINCE, BIND_INTEGER(":series_id", series_id),
                      BIND_INTEGER(":starts_at", week_of(last_at - WEEK_SECONDS)));
}

static void prepare_sums(void *work) {
    SumBatch *batch = work;
    batch->sums.count = 0;
    Query *stale = db_query(batch->db, SQL_STALE_SERIES, BIND_INTEGER(":after", batch->after),
                            BIND_INTEGER(":limit", SERIES_PER_COMMIT));
    while (query_next(stale)) {
        Arena scratch = {0};
        int64_t series_id = row_integer(stale, "series_id");
        const Histogram sum = read_histogram(
            &scratch, db_query(batch->db, SQL_READ_WEEKS, BIND_INTEGER(":series_id", series_id)));
        int64_t usage = histogram_usage(&sum, DEFAULT_PERCENTILE);
        int64_t peak = histogram_percentile(&sum, 100);
        LIST_PUSH(&batch->arena, batch->sums,
                  (Sum){series_id, sum.samples, usage, peak,
                        recent_peak_of(batch->db, series_id, row_integer(stale, "last_at")),
                        arena_copy(&batch->arena, histogram_to_text(&sum, &scratch)),
                        sum.samples < row_integer(stale, "samples") ||
                            usage < row_integer(stale, "p80") ||
                            peak < row_integer(stale, "peak")});
        arena_free(&scratch);
    }
}

static void write_sum(Db *db, const Sum *sum, int64_t max_level, bool is_complete) {
    const Binding *series = BIND_INTEGER(":series_id", sum->series_id);
    bool is_trusted = is_complete || !sum->has_shrunk;
    if (is_trusted && !sum->samples)
        db_run(db, SQL_DROP_SERIES, series);
    else if (is_trusted)
        db_run(db, SQL_WRITE_SUM, series, BIND_INTEGER(":samples", sum->samples),
               BIND_INTEGER(":p80", sum->usage), BIND_INTEGER(":peak", sum->peak),
               BIND_TEXT(":bins", sum->bins));
    db_run(db, SQL_WRITE_RECENT_PEAK, series, BIND_INTEGER(":peak", sum->recent_peak),
           BIND_INTEGER(":may_fall", is_complete));
    db_run(db, SQL_MOVE_LEVEL, series, BIND_INTEGER(":max_level", max_level));
}

bool usage_store_publish(Db *db, int64_t max_level, bool is_complete, Error *error) {
    bool ok = true;
    int64_t after = 0;
    for (size_t done = 0, last_count = SERIES_PER_COMMIT; ok && last_count == SERIES_PER_COMMIT;
         done += last_count) {
        log_progress("Summing histograms: %zu so far", done);
        SumBatch batch = {db, after};
        begin_prepared_write(db, prepare_sums, &batch);
        FOR_EACH (const Sum, sum, batch.sums) {
            write_sum(db, sum, max_level, is_complete);
            after = sum->series_id;
        }
        last_count = batch.sums.count;
        if (last_count < SERIES_PER_COMMIT)
            db_run(db, SQL_BUMP_USAGE_GENERATION);
        ok = db_commit(db, error);
        arena_free(&batch.arena);
    }
    return ok;
}
