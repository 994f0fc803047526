#include "pass/replay.h"

#include <inttypes.h>

#include "act/act.h"
#include "base/log.h"
#include "base/text.h"
#include "observe/prices.h"
#include "plan/planner.h"
#include "sql.h"
#include "store/documents.h"
#include "store/findings.h"
#include "store/load.h"
#include "store/rewind.h"

typedef struct {
    Db *db;
    const ReplayOptions *options;
    Replayed *result;
    int64_t stored_config_id, config_id; /* of the last pass, and of the flags tried in its place */
    ReplayFlags flags;
    int64_t prices_id; /* the document, or 0 */
} Replay;

static bool choose_flags(Replay *replay, Query *pass, Error *error) {
    if (replay->stored_config_id == row_integer(pass, "config_id"))
        return true;
    replay->stored_config_id = row_integer(pass, "config_id");
    const ReplayOptions *options = replay->options;
    if (!options->choose_flags(options->context, row_text(pass, "config"), &replay->flags, error))
        return error_wrap(error, "the flags of run %" PRId64, row_integer(pass, "run_id"));
    replay->config_id = documents_intern(replay->db, replay->flags.config);
    return true;
}

/* A write fares as the real one to that group did. One that was never sent is taken to succeed. */
static Outcome recorded_outcome(Db *db, const Run *run, const Decision *decision, Arena *arena) {
    Outcome outcome = {OUTCOME_DONE};
    Query *row =
        db_query(db, SQL_RECORDED_OUTCOME, BIND_INTEGER(":run_id", run->id),
                 BIND_TEXT(":kind", decision->kind), BIND_TEXT(":node_group", decision->group->id));
    while (query_next(row)) {
        const char *name = row_text(row, "outcome");
        outcome = (Outcome){!name                        ? OUTCOME_UNKNOWN
                            : text_equal(name, "done")   ? OUTCOME_DONE
                            : text_equal(name, "failed") ? OUTCOME_FAILED
                                                         : OUTCOME_ABANDONED,
                            row_copy(row, "reason", arena), row_copy(row, "detail", arena)};
    }
    return outcome;
}

/* Notes the decisions, and returns whether the pass would plan again for a failed increase. */
static bool note_plan(Db *db, const Run *run, Cluster *cluster, const Plan *plan, Arena *arena) {
    bool increase_failed = false;
    FOR_EACH (const Decision, decision, plan->decisions) {
        if (!run->is_dry && !decision->removal) {
            Outcome outcome = recorded_outcome(db, run, decision, arena);
            outcome.created = &decision->group->object;
            act_follow_order(cluster, &(Order){NULL, decision->group, decision->delta}, outcome);
            increase_failed |= outcome.state == OUTCOME_FAILED && decision->delta > 0;
        }
        db_run(db, SQL_NOTE_REPLAYED_DECISION, BIND_TEXT(":kind", decision->kind),
               BIND_TEXT(":node_group", decision->group->id),
               BIND_TEXT(":node", decision_subject(decision)),
               BIND_INTEGER(":delta", decision->delta), BIND_TEXT(":reason", decision->reason),
               BIND_TEXT(":detail", decision->detail));
    }
    return increase_failed &&
           !db_integer(db, SQL_PASS_WAS_CUT_HERE, BIND_INTEGER(":run_id", run->id));
}

static void plan_again(Replay *replay, const Run *run) {
    Db *db = replay->db;
    Arena arena = {0};
    const Binding *run_id = BIND_INTEGER(":run_id", run->id);
    db_run(db, SQL_TRY_FLAGS, run_id, BIND_INTEGER(":config_id", replay->config_id));
    if (replay->options->seed >= 0)
        db_run(db, SQL_TRY_SEED, run_id, BIND_INTEGER(":seed", replay->options->seed));
    if (replay->prices_id)
        db_run(db, SQL_TRY_PRICES, BIND_INTEGER(":document_id", replay->prices_id));
    act_settle(db, run);
    findings_derive_all(db, run->id);
    if (replay->prices_id)
        findings_derive(db, "price", run->id);
    Cluster *cluster = load_cluster(db, &arena);
    if (!db_has_failed(db)) {
        const Plan *plan = planner_run(&arena, cluster, replay->flags.policy);
        while (note_plan(db, run, cluster, plan, &arena))
            plan = planner_run_growth(&arena, cluster, replay->flags.policy);
    }
    load_release(cluster);
    arena_free(&arena);
}

static void compare(Replay *replay, const Run *run) {
    Db *db = replay->db;
    Replayed *result = replay->result;
    const Binding *run_id = BIND_INTEGER(":run_id", run->id);
    result->passes++;
    result->decisions += db_run(db, SQL_NOTE_RECORDED_DECISIONS, run_id);
    result->reworded += db_integer(db, SQL_COUNT_REWORDED_DECISIONS);
    Query *query = db_query(db, SQL_DIFFERING_DECISIONS, run_id);
    json_t *rows = query_all_rows(query);
    result->differing_passes += json_array_size(rows) > 0;
    json_array_extend(result->differences, rows);
    json_decref(rows);
}

static void replay_pass(Replay *replay, const Run *run) {
    Db *db = replay->db;
    rewind_play_inputs(db, run->id);
    db_script(db, "SAVEPOINT trial");
    plan_again(replay, run);
    compare(replay, run);
    db_script(db, "ROLLBACK TO trial; RELEASE trial");
    rewind_play_results(db, run->id);
}

bool replay_run(Db *copy, const ReplayOptions *options, Replayed *result, Error *error) {
    Replay replay = {copy, options, result};
    *result = (Replayed){.differences = json_array()};
    if (options->prices) {
        json_t *prices = prices_load(options->prices, error);
        if (!prices)
            return false;
        replay.prices_id = documents_intern_json(copy, prices);
    }
    log_progress("Winding a copy of the record back");
    rewind_to(copy, options->first_run, options->last_run);
    /* Tables are made here, since to roll one back would have every query compiled again. */
    db_script(copy, SQL_CREATE_COMPARED_DECISIONS);
    findings_start(copy);
    result->columns =
        query_columns(db_query(copy, SQL_DIFFERING_DECISIONS, BIND_INTEGER(":run_id", 0)));

    int64_t total = db_integer(copy, SQL_COUNT_PASSES_TO_REPLAY);
    bool ok = true;
    for (Run run = {0}; ok && result->passes < total && !db_has_failed(copy);) {
        log_progress("Replaying pass %" PRId64 " of %" PRId64 "; %" PRId64 " differ",
                     result->passes + 1, total, result->differing_passes);
        db_begin_write(copy);
        Query *pass = db_query(copy, SQL_NEXT_PASS_TO_REPLAY, BIND_INTEGER(":after", run.id));
        ok = (query_next(pass) ||
              error_failed(error, "a pass has lost its run; try `plimsoll verify`")) &&
             choose_flags(&replay, pass, error);
        if (ok) {
            run = (Run){row_integer(pass, "run_id"), row_integer(pass, "started_at"),
                        row_integer(pass, "is_dry")};
            query_end(pass);
            replay_pass(&replay, &run);
            ok = db_commit(copy, error);
        }
    }
    log_progress_end();
    return db_check(copy, error) && ok;
}
