#include "act/journal.h"
#include "sql.h"

void act_settle(Db *db, const Run *run) {
    const Binding *run_id = BIND_INTEGER(":run_id", run->id), *now = BIND_INTEGER(":now", run->now);
    db_run(db, SQL_SETTLE_DECISIONS, run_id, now);
    db_run(db, SQL_CONFIRM_REMOVALS, run_id, now);
}

bool act_on_sizes(Actor *actor, const Plan *plan) {
    bool increase_failed = false;
    FOR_EACH (const Decision, decision, plan->decisions) {
        if (decision->removal || actor->is_stopped)
            continue;
        const Order order = {decision->uid, decision->group, decision->delta,
                             .notebook = journal_notebook(actor, decision->id)};
        Outcome outcome = actor->provider->resize(actor->provider, &order, actor->arena);
        journal_order(actor, decision->id, &order, outcome);
        increase_failed |= outcome.state == OUTCOME_FAILED && decision->delta > 0;
    }
    return increase_failed && !actor->is_stopped;
}
