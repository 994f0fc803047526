#include "pass/guards.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "sql.h"

/* A time server may step the clock back a little. The pass then waits at the record's time. */
enum {
    TOLERATED_CLOCK_STEP_SECONDS = 60
};

bool guard_clock(const Store *store, const PassOptions *options, const RunHistory *history,
                 Run *run, Error *error) {
    int64_t now = options->now ? options->now : clock_now();
    run->now = MAX(now, history->last_time);
    if (run->now - now <= (options->now ? 0 : TOLERATED_CLOCK_STEP_SECONDS))
        return true;
    Arena scratch = {0};
    error_set(error, options->snapshots.count ? ERROR_INPUT : ERROR_FAILED,
              "%s is %s, earlier than the last pass in %s, at %s",
              options->now ? "--now" : "the clock", clock_format_time(&scratch, now), store->path,
              clock_format_time(&scratch, history->last_time));
    arena_free(&scratch);
    return false;
}

bool guard_source(const Store *store, const RunHistory *history, bool is_snapshot,
                  const char *cluster_uid, Error *error) {
    if (!history->is_bound)
        return true;
    if (is_snapshot != !history->cluster_uid)
        return error_input(error, "%s is bound to %s, and cannot take %s; choose another --db",
                           store->path, is_snapshot ? "a live cluster" : "snapshots",
                           is_snapshot ? "a snapshot" : "a live cluster");
    return !cluster_uid || text_equal(cluster_uid, history->cluster_uid) ||
           error_input(error,
                       "%s is bound to another cluster: its kube-system has the UID %s, and this "
                       "one's has %s; check the kubeconfig, or choose another --db",
                       store->path, history->cluster_uid, cluster_uid);
}

bool guard_one_cluster(Db *db, const Run *run, Error *error) {
    Query *row = db_query(db, SQL_SEVERAL_CLUSTERS);
    if (!query_next(row))
        return true;
    error_set(error, ERROR_INPUT,
              "the node groups belong to several Clusters (%.400s); select the one that runs these "
              "pods with a flag such as --node-group-auto-discovery=%s",
              row_text(row, "clusters"), row_text(row, "discovery"));
    query_end(row);
    if (run->is_dry)
        log_warning("%s", error->message);
    return run->is_dry;
}

static void log_warnings(Query *row) {
    while (query_next(row))
        log_warning("%s", row_text(row, "warning"));
}

void guard_warn(Db *db, const Provider *provider, bool is_snapshot) {
    const ProviderWording *wording = &provider->wording;
    if (is_snapshot)
        log_warnings(
            db_query(db, SQL_MISSING_KIND_WARNINGS, BIND_TEXT(":instances", wording->instances)));
    log_warnings(db_query(db, SQL_GROUP_WARNINGS, BIND_TEXT(":bounds", wording->bounds)));
    if (wording->warnings)
        log_warnings(db_query(db, wording->warnings));
}

void guard_warn_of_ignored_flags(Db *db, const Run *run) {
    log_warnings(db_query(db, SQL_IGNORED_FLAGS_WARNING, BIND_INTEGER(":run_id", run->id)));
}
