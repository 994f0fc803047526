#include "act/journal.h"

#include "model/reasons.h"
#include "sql.h"
#include "store/plans.h"

static void settle_decisions(Db *db, const Run *run) {
    Arena scratch = {0};
    json_t *rows = db_rows(db, SQL_JUDGE_OPEN_DECISIONS), *row;
    size_t i;
    json_array_foreach (rows, i, row) {
        json_object_set_new(row, "facts", json_loads(json_text_at(row, "facts"), 0, NULL));
        const Cause cause = cause_from_json(&scratch, row);
        db_run(db, SQL_ADD_OUTCOME,
               BIND_INTEGER(":decision_id", json_integer_at(row, "decision_id")),
               BIND_INTEGER(":run_id", run->id), BIND_INTEGER(":now", run->now),
               BIND_TEXT(":outcome", json_text_at(row, "outcome")), BIND_CAUSE(&scratch, cause));
    }
    json_decref(rows);
    arena_free(&scratch);
}

void act_settle(Db *db, const Run *run) {
    if (run->is_dry) /* Its flags may hide a group, which would then seem to have gone. */
        return;
    settle_decisions(db, run);
    db_run(db, SQL_CONFIRM_REMOVALS, BIND_INTEGER(":run_id", run->id),
           BIND_INTEGER(":now", run->now));
}

/* The increase that follows a creation fails with it, so that a group that cannot be created is
 * backed off like one that cannot grow. */
static Outcome send(Actor *actor, const Decision *decision, const Order *order, Outcome before) {
    Provider *provider = actor->world->provider;
    if (journal_is_paused(actor, decision->group, decision_takes_away(decision) ? -1 : 1))
        return (Outcome){OUTCOME_ABANDONED, REASON_PAUSED,
                         "an operator paused it after the plan was made"};
    if (decision->kind == DECISION_CREATE_GROUP)
        return provider->create_group(provider, order, actor->arena);
    if (decision->kind == DECISION_DELETE_GROUP)
        return provider->delete_group(provider, order, actor->arena);
    if (!decision->follows || !decision->group->is_candidate)
        return provider->resize(provider, order, actor->arena);
    return before.state == OUTCOME_FAILED
               ? before
               : (Outcome){OUTCOME_ABANDONED, REASON_NOT_APPLIED,
                           "the group is not there yet, so the next pass grows it"};
}

bool act_on_sizes(Actor *actor, const Plan *plan) {
    bool increase_failed = false;
    Outcome *outcomes =
        ARENA_ARRAY(actor->arena, Outcome, plan->decisions.count + 1); /* by number */
    FOR_EACH (const Decision, decision, plan->decisions) {
        if (decision->removal || actor->is_stopped)
            continue;
        const Order order = {decision->uid,
                             decision->group,
                             decision->delta,
                             .action_log = journal_action_log(actor, decision->id),
                             .new_nodes = decision->new_nodes,
                             .counted_deletions = decision->counted_deletions};
        Outcome outcome = send(actor, decision, &order, outcomes[decision->follows]);
        if (actor->is_stopped)
            break;
        /* The group is not to blame, and must not be backed off. */
        if (outcome.state == OUTCOME_FAILED && !act_holds_lease(actor, &(Error){0}))
            outcome = (Outcome){OUTCOME_ABANDONED, REASON_LEASE_LOST, outcome.detail};
        outcomes[decision - plan->decisions.items + 1] = outcome;
        journal_order(actor, decision->id, &order, outcome);
        increase_failed |= outcome.state == OUTCOME_FAILED && decision->new_nodes;
    }
    return increase_failed && !journal_is_halted(actor);
}
