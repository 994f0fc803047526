#include "act/act.h"

#include "base/clock.h"
#include "base/log.h"
#include "sql.h"

void act_settle(Db *db, const Run *run) {
    db_run(db, SQL_SETTLE_DECISIONS, BIND_INTEGER(":run_id", run->id),
           BIND_INTEGER(":now", run->now));
}

static bool record_outcome(Db *db, const Run *run, int64_t decision_id, Outcome outcome,
                           Error *error) {
    static const char *const NAMES[] = {
        [OUTCOME_DONE] = "done", [OUTCOME_FAILED] = "failed", [OUTCOME_ABANDONED] = "abandoned"};
    if (outcome.state != OUTCOME_UNKNOWN)
        db_run(db, SQL_ADD_OUTCOME, BIND_INTEGER(":decision_id", decision_id),
               BIND_INTEGER(":run_id", run->id), BIND_INTEGER(":now", MAX(clock_now(), run->now)),
               BIND_TEXT(":outcome", NAMES[outcome.state]), BIND_TEXT(":reason", outcome.reason),
               BIND_TEXT(":detail", outcome.detail));
    return db_check(db, error);
}

static Order order_from_row(const json_t *row) {
    return (Order){
        .decision_uid = json_text_at(row, "decision_uid"),
        .api_group = json_text_at(row, "api_group"),
        .kind = json_text_at(row, "kind"),
        .namespace = json_text_at(row, "namespace"),
        .name = json_text_at(row, "name"),
        .uid = json_text_at(row, "uid"),
        .spec = json_text_at(row, "spec"),
        .target_before = json_integer_at(row, "target_before"),
        .target_after = json_integer_at(row, "target_after"),
    };
}

bool act_on_decisions(Db *db, const Run *run, Provider *provider, Error *error) {
    Arena scratch = {0};
    json_t *rows = db_rows(db, SQL_ORDERS_OF_RUN, BIND_INTEGER(":run_id", run->id));
    const char *failure = NULL;
    bool recorded = db_check(db, error);
    for (size_t i = 0; recorded && i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const Order order = order_from_row(row);
        Outcome outcome = provider->resize(provider, &order, &scratch);
        if (outcome.state == OUTCOME_FAILED || outcome.state == OUTCOME_UNKNOWN) {
            if (failure)
                log_warning("%s", outcome.detail);
            else
                failure = outcome.detail;
        }
        recorded = record_outcome(db, run, json_integer_at(row, "decision_id"), outcome, error);
    }
    bool ok = recorded && (!failure || error_failed(error, "%s", failure));
    json_decref(rows);
    arena_free(&scratch);
    return ok;
}
