#include "store/standing_plan.h"

#include "sql.h"

bool standing_plan_holds(Db *db, const Run *run) {
    return db_integer(db, SQL_PLAN_IS_STANDING, BIND_INTEGER(":run_id", run->id)) &&
           !db_integer(db, SQL_CHANGES_MATTER_TO_PLAN);
}

static bool has_changed_findings(Db *db, const Run *run) {
    return db_integer(db, SQL_RUN_CHANGED_FINDINGS, BIND_INTEGER(":run_id", run->id));
}

bool standing_plan_extend(Db *db, const Run *run) {
    return !has_changed_findings(db, run) &&
           db_run(db, SQL_EXTEND_STANDING_PLAN, BIND_INTEGER(":run_id", run->id));
}

void standing_plan_note(Db *db, const Run *run, const Plan *plan) {
    db_run(db, SQL_DROP_STANDING_PLAN);
    if (plan->rests_until && !has_changed_findings(db, run))
        db_run(db, SQL_ADD_STANDING_PLAN, BIND_INTEGER(":run_id", run->id),
               BIND_INTEGER(":expires_at", plan->rests_until),
               BIND_INTEGER(":reads_budgets", plan->reads_budgets));
}

int64_t standing_plan_expiry(Db *db) {
    return db_integer(db, SQL_STANDING_PLAN_EXPIRY);
}
