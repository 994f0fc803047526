#include "pass/guards.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "sql.h"

/* How far --now may lead into the future, so that clocks can be tried but a mistyped year is
 * caught: from the present for a first pass, and from the last pass for any other. */
enum {
    DAY_SECONDS = 24 * 3600,
    LONGEST_FIRST_LEAD_DAYS = 365,
    LONGEST_STEP_DAYS = 90
};

static bool check_given_time(int64_t given, const RunHistory *history, Arena *scratch,
                             Error *error) {
    int64_t present = clock_now(), last = history->last_pass_time;
    int64_t limit = last ? last + (int64_t)LONGEST_STEP_DAYS * DAY_SECONDS
                         : present + (int64_t)LONGEST_FIRST_LEAD_DAYS * DAY_SECONDS;
    return given <= MAX(limit, present + DAY_SECONDS) ||
           error_input(error, "--now is %s, which is in the future and over %d days after %s, %s",
                       clock_format_time(scratch, given),
                       last ? LONGEST_STEP_DAYS : LONGEST_FIRST_LEAD_DAYS,
                       last ? "the last pass" : "the present",
                       clock_format_time(scratch, last ? last : present));
}

/* A run that read nothing may have had no server to check its clock by, so it binds no other. */
static int64_t date_in_order(int64_t now, int64_t tolerance, const RunHistory *history) {
    bool follows_last_run = history->last_time - now <= tolerance;
    return MAX(MAX(now, history->last_pass_time), follows_last_run ? history->last_time : now);
}

bool guard_clock(const Store *store, const PassOptions *options, const RunHistory *history,
                 Run *run, Error *error) {
    int64_t now = options->now ? options->now : clock_now();
    int64_t tolerance = options->now ? 0 : RUNS_TOLERATED_STEP_SECONDS;
    run->now = date_in_order(now, tolerance, history);
    Arena scratch = {0};
    bool ok = run->now - now <= tolerance;
    if (!ok)
        error_set(error, options->snapshots.count ? ERROR_INPUT : ERROR_FAILED,
                  "%s is %s, earlier than the last pass in %s, at %s; if that pass had the wrong "
                  "time, `plimsoll rewind%s` sets it aside",
                  options->now ? "--now" : "the clock", clock_format_time(&scratch, now),
                  store->path, clock_format_time(&scratch, run->now),
                  options->now
                      ? arena_format(&scratch, " --to=%s", clock_format_time(&scratch, now))
                      : "");
    else if (options->now)
        ok = check_given_time(now, history, &scratch, error);
    arena_free(&scratch);
    return ok;
}

bool guard_skew(int64_t skew, const RunHistory *history, Run *run, Error *error) {
    bool ok = skew_check(skew, "the API server", error);
    /* A dry run may be on another machine, and live passes must be able to follow it. */
    if (!ok || (run->is_dry && skew > RUNS_TOLERATED_STEP_SECONDS / 2))
        run->now = date_in_order(run->now - MAX(0, skew), RUNS_TOLERATED_STEP_SECONDS, history);
    return ok;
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
