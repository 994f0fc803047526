#include "pass/pass.h"

#include "act/act.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"
#include "observe/peer_events.h"
#include "observe/prices.h"
#include "observe/workload.h"
#include "pass/guards.h"
#include "pass/pauses.h"
#include "pass/shadow.h"
#include "plan/planner.h"
#include "rightsize/classes.h"
#include "rightsize/declared.h"
#include "rightsize/replacements.h"
#include "sql.h"
#include "store/findings.h"
#include "store/load.h"
#include "store/plans.h"
#include "store/retention.h"

typedef struct {
    Store *store;
    Source *source;
    Arena arena;
    RunHistory history;
    Run run;
    Staging staging;
    Reader *reader; /* NULL for snapshots */
    bool has_acted;

    Arena model_arena; /* holds the next two */
    Cluster *cluster;
    Plan *plan;
} Pass;

static bool start_run(Pass *pass, Error *error) {
    db_begin_write(pass->store->db);
    runs_start(pass->store->db, &pass->run);
    retention_note(pass->store->db, RETENTION_OF_STATE, pass->source->options->retain_seconds,
                   pass->run.is_dry);
    guard_warn_of_ignored_flags(pass->store->db, &pass->run);
    return db_commit(pass->store->db, error);
}

/* Passes `ok` on, unless the end of the run cannot be recorded. */
static bool finish_run(Pass *pass, bool ok, Error *error) {
    Db *db = pass->store->db;
    int64_t now = pass->source->options->now ? pass->run.now : runs_clock(&pass->run);
    Error unrecorded;
    db_rollback(db);
    db_begin_write(db);
    if (!ok && !pass->has_acted && stop_is_due())
        runs_interrupt(db);
    else
        runs_finish(db, &pass->run, now, clock_steady_ms() - pass->run.started_ms,
                    ok ? NULL : error->message);
    return db_commit(db, ok ? error : &unrecorded) && ok;
}

static void start_staging(Pass *pass) {
    staging_start(&pass->staging, pass->store->db);
    prices_stage(&pass->staging, pass->source->prices);
    pass->staging.keeps_details = classes_need_containers(pass->store->db);
}

/* Stored pods that lack what is now to be kept of them cannot be caught up with. */
static int64_t stale_at(const Pass *pass) {
    bool lack_details = pass->staging.keeps_details && classes_lack_containers(pass->store->db);
    return pass->run.now - (lack_details ? 0 : pass->source->options->relist_seconds);
}

static bool read_snapshots(Pass *pass, Error *error) {
    const Source *source = pass->source;
    start_staging(pass);
    FOR_EACH (const char *, path, source->options->snapshots)
        if (!snapshot_read(*path, source->provider->kinds, &pass->staging, error))
            return false;
    const KindFinder *kinds = &source->provider->kinds;
    return (!kinds->finish ||
            kinds->finish(kinds->collector, &pass->staging, pass->run.now, error)) &&
           db_commit(pass->store->db, error);
}

static bool read_cluster(Pass *pass, Error *error) {
    Source *source = pass->source;
    const WorkloadOptions options = {source->options->namespace,
                                     texts_contain(source->options->policy.expanders, "priority"),
                                     db_integer(pass->store->db, SQL_CLUSTER_HOLDS_A_PAUSE)};
    start_staging(pass);
    pass->reader = reader_open(&pass->staging, pass->run.now, stale_at(pass));
    if (source->options->is_in_loop)
        reader_rely_on(pass->reader, &source->watches);
    if (!workload_observe(source->client, pass->reader, options, error) ||
        !source->provider->observe(source->provider, pass->reader, error))
        return false;
    if (pass->run.is_dry)
        peer_events_observe(source->client, &pass->staging, options.namespace);
    /* A provider goes on without what it could not read, and must not for this cause. */
    return (!stop_is_due() || error_failed(error, "the program is stopping")) &&
           db_commit(pass->store->db, error);
}

static void record_plan(Pass *pass, Plan *plan) {
    plans_record(pass->store->db, &pass->run, pass->cluster, plan, &pass->arena);
    FOR_EACH (const char *, warning, plan->warnings)
        log_warning("%s", *warning);
}

static void forget_cluster(Pass *pass) {
    if (pass->cluster)
        load_release(pass->cluster);
    pass->cluster = NULL;
    arena_free(&pass->model_arena);
}

/* Leaves its transaction open. */
static bool merge_and_plan(Pass *pass, Error *error) {
    Db *db = pass->store->db;
    const Run *run = &pass->run;
    db_begin_write(db);
    runs_add_pass(db, run, staging_compare(&pass->staging), pass->source->options->seed);
    staging_merge(&pass->staging, run->id);
    act_settle(db, run);
    shadow_note_changes(db, run, &pass->source->options->policy);
    findings_derive_all(db, run->id);
    replacements_record(db, run->id);
    if (pass->staging.keeps_details)
        declared_refresh(db);
    if (!guard_one_cluster(db, run, error))
        return false;
    pass->cluster = load_cluster(db, &pass->model_arena);
    if (!db_check(db, error))
        return false;
    pass->plan = planner_run(&pass->model_arena, pass->cluster, &pass->source->options->policy);
    return true;
}

static bool takes_something_away(const Plan *plan) {
    FOR_EACH (const Decision, decision, plan->decisions)
        if (decision_takes_away(decision))
            return true;
    return plan->removals.count > 0;
}

/* Nothing is removed on the word of a cache. Such a plan is dropped, and made again after lists. */
static bool confirm_removals(Pass *pass, Error *error) {
    Db *db = pass->store->db;
    if (pass->run.is_dry || !takes_something_away(pass->plan) ||
        reader_suits_removals(pass->reader))
        return true;
    db_rollback(db);
    forget_cluster(pass);
    db_begin_read(db);
    reader_add_for_removals(pass->reader);
    return reader_finish(pass->reader, error) && db_commit(db, error) &&
           merge_and_plan(pass, error);
}

static bool record_and_plan(Pass *pass, Error *error) {
    Db *db = pass->store->db;
    if (!merge_and_plan(pass, error) || !confirm_removals(pass, error))
        return false;
    if (pass->reader)
        reader_record(pass->reader, pass->run.id);
    guard_warn(db, pass->source->provider, !pass->reader);
    record_plan(pass, pass->plan);
    if (!pass->run.is_dry)
        findings_follow_drains(db, pass->run.id);
    shadow_note_intents(db, &pass->run);
    return db_commit(db, error);
}

/* A group whose write failed is backed off, and the groups that are left get their turn at once. */
static bool grow(Pass *pass, Actor *actor, Error *error) {
    Db *db = pass->store->db;
    for (Plan *plan = pass->plan; act_on_sizes(actor, plan);) {
        plan = planner_run_growth(&pass->arena, pass->cluster, actor->policy);
        db_begin_write(db);
        findings_derive(db, "backoff", pass->run.id);
        record_plan(pass, plan);
        if (!db_commit(db, error))
            return false;
    }
    return true;
}

static bool act(Pass *pass, Error *error) {
    Source *source = pass->source;
    LeaderElection *election = &source->election;
    /* A write that is broken off is left in doubt, so a signal is heeded only between steps. */
    const atomic_bool *signal = stop_heed(NULL);
    Actor actor = {pass->store->db,  &pass->run,         &source->options->policy,
                   source->provider, source->client,     &pass->arena,
                   pass->cluster,    &election->is_lost, source->options->is_in_loop,
                   signal,           &pass->staging};
    pass->has_acted = election->is_wary = true;
    bool ok = grow(pass, &actor, error);
    if (ok) {
        act_on_removals(&actor, pass->plan);
        act_on_marks(&actor, pass->plan);
        pauses_mend_copy(actor.db, source->client, source->options->namespace);
    }
    election->is_wary = false;
    stop_heed(signal);
    if (election->is_lost) {
        *error = election->loss;
        return error_wrap(error, "stopped before the next write");
    }
    return ok && (!actor.failure || error_failed(error, "%s", actor.failure));
}

/* A bad snapshot is bad input, so it is read before anything is recorded. */
static bool run_on_snapshots(Pass *pass, int64_t *run_id, Error *error) {
    if (!read_snapshots(pass, error) || !start_run(pass, error))
        return false;
    bool ok = record_and_plan(pass, error);
    *run_id = ok ? pass->run.id : 0;
    return finish_run(pass, ok, error);
}

/* A cluster that cannot be read is a failed run. The wrong cluster is no run of this database. */
static bool run_on_cluster(Pass *pass, int64_t *run_id, Error *error) {
    Run *run = &pass->run;
    int64_t asked_at = clock_now();
    run->cluster_uid = workload_identify(pass->source->client, &pass->arena, error);
    if (!run->cluster_uid && error->kind == ERROR_INPUT)
        return false;
    /* Also after a refusal, which a wrong clock may have caused. */
    bool is_on_time = guard_skew(skew_of(kube_last_response(pass->source->client), asked_at),
                                 &pass->history, run, error);
    if (!guard_source(pass->store, &pass->history, false, run->cluster_uid, error) ||
        !start_run(pass, error))
        return false;
    bool ok = run->cluster_uid && is_on_time &&
              (run->is_dry || election_take(&pass->source->election, pass->store, error)) &&
              read_cluster(pass, error) && record_and_plan(pass, error);
    *run_id = ok ? run->id : 0;
    if (ok && !run->is_dry)
        ok = act(pass, error);
    if (*run_id)
        reader_hand_over(pass->reader);
    return finish_run(pass, ok, error);
}

bool pass_run(Store *store, Source *source, const char *config, int64_t *run_id, Error *error) {
    Pass pass = {store, source,
                 .run = {.is_dry = source->options->is_dry,
                         .config = config,
                         .started_ms = clock_steady_ms()}};
    bool is_snapshot = !source->client;
    *run_id = 0;
    bool ok = runs_read_history(store->db, &pass.arena, &pass.history, error) &&
              guard_source(store, &pass.history, is_snapshot, NULL, error) &&
              guard_clock(store, source->options, &pass.history, &pass.run, error) &&
              (is_snapshot ? run_on_snapshots : run_on_cluster)(&pass, run_id, error);
    staging_free(&pass.staging);
    reader_close(pass.reader);
    forget_cluster(&pass);
    arena_free(&pass.arena);
    return ok;
}
