#include "loop/loop.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "sql.h"

/* The longest wait with a drain open, or after a failure, however long the interval is. */
enum {
    DRAIN_SECONDS = 5,
    FAILURE_SECONDS = 10
};

/* A pass may fail before it checks the Lease, and `is_lost` is then left from the pass before. */
static bool is_shut_out(const Source *source, const Error *failure) {
    return source->cluster.election.is_lost && failure->kind == ERROR_BUSY;
}

/* The pass that was shut out is recorded. The polls of the Lease that follow are not. */
static void stand_by(const PassLoop *loop, const Error *cause) {
    LeaderElection *election = &loop->source->cluster.election;
    log_info("standing by: %s", cause->message);
    watch_set_clear(&loop->source->cluster.watches);
    do
        monitor_note_iteration(loop->monitor, true);
    while (stop_or_sleep_ms(&SYSTEM_CLOCK, 1000 * election->options->retry_seconds) &&
           election_is_shut_out(election, loop->store, &(Error){0}));
}

static void await_next_pass(const PassLoop *loop) {
    Source *source = loop->source;
    Db *db = loop->store->db;
    int64_t seconds = source->options->interval_seconds;
    if (!source->options->is_dry && db_integer(db, SQL_REMOVAL_IS_UNDER_WAY))
        seconds = MIN(seconds, DRAIN_SECONDS);
    /* Or the pages that passes append, and never read again, would pile up in the cache. */
    db_script(db, "PRAGMA shrink_memory");
    watch_set_wait(&source->cluster.watches, source->cluster.client,
                   loop->wakes_for_pods ? db : NULL,
                   clock_steady_ms(&SYSTEM_CLOCK) + 1000 * seconds);
    db_rollback(db); /* An error here only woke it early, and is not the next pass's. */
}

/* Reading the kubeconfig again, or a new connection, may fix what was wrong. */
static void reconnect(const PassLoop *loop, const PassOptions *options) {
    Source *source = loop->source;
    watch_set_clear(&source->cluster.watches);
    while (stop_or_sleep_ms(&SYSTEM_CLOCK,
                            1000 * MAX(1, MIN(options->interval_seconds, FAILURE_SECONDS)))) {
        Error error;
        source_close(source);
        if (source_open(source, &SYSTEM_PLATFORM, options, &error))
            return;
        log_error(error.message);
        monitor_note_iteration(loop->monitor, false);
    }
}

static bool run_passes(const PassLoop *loop, Error *error) {
    Source *source = loop->source;
    const PassOptions *options = source->options;
    for (bool is_first = true; !stop_is_due(); is_first = false) {
        int64_t run_id = 0;
        bool ok = (is_first || source_reload_files(source, error)) &&
                  loop->run_pass(loop->context, &run_id, error);
        if (!ok && (db_is_lost(loop->store->db) || (is_first && error->kind == ERROR_INPUT)))
            return false;
        if (!ok && is_shut_out(source, error)) {
            stand_by(loop, error);
            continue;
        }
        if (!ok && (run_id || !stop_is_due()))
            log_error(error->message);
        monitor_note_iteration(loop->monitor, ok);
        if (run_id)
            await_next_pass(loop);
        else
            reconnect(loop, options);
    }
    return true;
}

bool loop_run(const PassLoop *loop, Error *error) {
    bool ok = run_passes(loop, error);
    const atomic_bool *signal = stop_set_flag(NULL);
    election_release(&loop->source->cluster.election);
    stop_set_flag(signal);
    return ok;
}
