#include "telemetry/durations.h"

#include <inttypes.h>
#include <math.h>

#include "sql.h"

/* Buckets are stored by their number, so these cannot change. The one after the last is +Inf. */
enum {
    BUCKETS = 150
};
static const double FIRST_BOUND_SECONDS = 0.1, LAST_BOUND_SECONDS = 1800;

static double bound_seconds(int bucket) {
    return FIRST_BOUND_SECONDS *
           pow(LAST_BOUND_SECONDS / FIRST_BOUND_SECONDS, (double)bucket / (BUCKETS - 1));
}

void durations_count(Db *db) {
    for (Query *row = db_query(db, SQL_NEW_DURATIONS); query_next(row);) {
        int64_t duration_ms = row_integer(row, "duration_ms"), passes = row_integer(row, "passes");
        int bucket = 0;
        while (bucket < BUCKETS && (double)duration_ms / 1000 > bound_seconds(bucket))
            bucket++;
        db_run(db, SQL_ADD_DURATIONS, BIND_INTEGER(":bucket", bucket),
               BIND_INTEGER(":passes", passes), BIND_INTEGER(":duration_ms", duration_ms));
    }
}

static void write_totals(Db *db, const char *name, Buffer *out) {
    for (Query *row = db_query(db, SQL_TOTAL_DURATIONS); query_next(row);) {
        buffer_format(out, "%s_sum{function=\"main\"} %.3f\n", name, row_real(row, "seconds"));
        buffer_format(out, "%s_count{function=\"main\"} %" PRId64 "\n", name,
                      row_integer(row, "passes"));
    }
}

void durations_write_histogram(Db *db, const char *name, Buffer *out) {
    int64_t passes = 0;
    for (int bucket = 0; bucket <= BUCKETS; bucket++) {
        passes += db_integer(db, SQL_PASSES_IN_BUCKET, BIND_INTEGER(":bucket", bucket));
        buffer_format(out, "%s_bucket{function=\"main\",le=\"", name);
        if (bucket < BUCKETS)
            buffer_format(out, "%.15g\"} %" PRId64 "\n", bound_seconds(bucket), passes);
        else
            buffer_format(out, "+Inf\"} %" PRId64 "\n", passes);
    }
    write_totals(db, name, out);
}

void durations_write_summary(Db *db, const char *name, Buffer *out) {
    for (Query *row = db_query(db, SQL_DURATION_QUANTILES); query_next(row);)
        buffer_format(out, "%s{function=\"main\",quantile=\"%g\"} %.3f\n", name,
                      row_real(row, "quantile"), row_real(row, "seconds"));
    write_totals(db, name, out);
}
