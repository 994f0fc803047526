#include "act/journal.h"
#include "base/text.h"
#include "model/reasons.h"
#include "sql.h"

void act_settle(Db *db, const Run *run) {
    if (run->is_dry) /* Its flags may hide a group, which would then seem to have gone. */
        return;
    const Binding *run_id = BIND_INTEGER(":run_id", run->id), *now = BIND_INTEGER(":now", run->now);
    db_run(db, SQL_SETTLE_DECISIONS, run_id, now);
    db_run(db, SQL_CONFIRM_REMOVALS, run_id, now);
}

/* The increase that follows a creation shares its fate, so that a group that cannot be created is
 * backed off like one that cannot grow. */
static Outcome send(Actor *actor, const Decision *decision, const Order *order, Outcome before) {
    Provider *provider = actor->provider;
    bool shrinks = decision->delta < 0 || text_equal(decision->kind, DECISION_DELETE_GROUP);
    if (journal_is_paused(actor, decision->group, shrinks ? -1 : 1))
        return (Outcome){OUTCOME_ABANDONED, REASON_PAUSED,
                         "an operator paused it after the plan was made"};
    if (text_equal(decision->kind, DECISION_CREATE_GROUP))
        return provider->create_group(provider, order, actor->arena);
    if (text_equal(decision->kind, DECISION_DELETE_GROUP))
        return provider->delete_group(provider, order, actor->arena);
    if (!decision->group->is_candidate)
        return provider->resize(provider, order, actor->arena);
    return before.state == OUTCOME_FAILED
               ? before
               : (Outcome){OUTCOME_ABANDONED, REASON_NOT_APPLIED,
                           "the group is not there yet, so the next pass grows it"};
}

bool act_on_sizes(Actor *actor, const Plan *plan) {
    bool increase_failed = false;
    Outcome outcome = {0};
    FOR_EACH (const Decision, decision, plan->decisions) {
        if (decision->removal || actor->is_stopped)
            continue;
        const Order order = {decision->uid,
                             decision->group,
                             decision->delta,
                             .notebook = journal_notebook(actor, decision->id),
                             .new_nodes = decision->new_nodes,
                             .counted_deletions = decision->counted_deletions};
        outcome = send(actor, decision, &order, outcome);
        if (actor->is_stopped)
            break;
        /* The group is not to blame, and must not be backed off. */
        if (outcome.state == OUTCOME_FAILED && *actor->lease_is_lost)
            outcome = (Outcome){OUTCOME_ABANDONED, REASON_LEASE_LOST, outcome.detail};
        journal_order(actor, decision->id, &order, outcome);
        increase_failed |= outcome.state == OUTCOME_FAILED && decision->new_nodes;
    }
    return increase_failed && !journal_is_halted(actor);
}
