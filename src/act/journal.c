#include "act/journal.h"

#include "base/log.h"
#include "base/text.h"
#include "model/reasons.h"
#include "sql.h"
#include "store/plans.h"

bool act_holds_lease(const Actor *actor, Error *error) {
    return !actor->world->holds_lease || actor->world->holds_lease(actor->world, error);
}

bool journal_is_halted(const Actor *actor) {
    return actor->is_stopped || !act_holds_lease(actor, &(Error){0}) ||
           (actor->signal && *actor->signal);
}

int64_t journal_now(const Actor *actor) {
    return runs_clock(actor->run);
}

void journal_failure(Actor *actor, const char *message) {
    if (text_equal(actor->failure, message))
        return;
    if (actor->failure)
        log_warning("%s", message);
    else
        actor->failure = arena_copy(actor->arena, message);
}

static void check(Actor *actor) {
    Error error;
    if (!db_check(actor->db, &error)) {
        actor->is_stopped = true;
        journal_failure(actor, error.message);
    }
}

static void add_action(Actor *actor, int64_t decision_id, const char *action, const char *subject,
                       const char *detail, const char *facts, const Group *group) {
    db_run(actor->db, SQL_ADD_ACTION, BIND_INTEGER_IF(":decision_id", decision_id, decision_id),
           BIND_INTEGER(":run_id", actor->run->id), BIND_INTEGER(":now", journal_now(actor)),
           BIND_TEXT(":action", action), BIND_TEXT(":subject", subject),
           BIND_TEXT(":detail", detail), BIND_TEXT(":facts", facts),
           BIND_INTEGER_IF(":target_size", group, group ? group->target_size : 0),
           BIND_INTEGER_IF(":generation", group, group ? group->object.generation : 0));
    check(actor);
}

void journal_action(Actor *actor, int64_t decision_id, const char *action, const char *subject,
                    const char *detail) {
    add_action(actor, decision_id, action, subject, detail, NULL, NULL);
}

void journal_action_with_cause(Actor *actor, int64_t decision_id, const char *action,
                               const char *subject, Cause cause) {
    add_action(actor, decision_id, action, subject, cause_sentence(actor->arena, cause),
               cause_facts_to_text(actor->arena, cause), NULL);
}

static bool append_action(void *context, int64_t decision_id, const char *action,
                          const char *subject, const char *detail) {
    Actor *actor = context;
    journal_action(actor, decision_id, action, subject, detail);
    return !actor->is_stopped;
}

ActionLog journal_action_log(Actor *actor, int64_t decision_id) {
    return (ActionLog){append_action, actor, decision_id};
}

void journal_intent(Actor *actor, int64_t decision_id, const Instance *instance) {
    add_action(actor, decision_id, "remove", instance->name,
               "about to have it deleted, and lower the target of its group", NULL,
               instance->group);
}

void journal_outcome(Actor *actor, int64_t decision_id, OutcomeState state, Cause cause) {
    static const char *const NAMES[] = {
        [OUTCOME_DONE] = "done", [OUTCOME_FAILED] = "failed", [OUTCOME_ABANDONED] = "abandoned"};
    db_run(actor->db, SQL_ADD_OUTCOME, BIND_INTEGER(":decision_id", decision_id),
           BIND_INTEGER(":run_id", actor->run->id), BIND_INTEGER(":now", journal_now(actor)),
           BIND_TEXT(":outcome", NAMES[state]), BIND_CAUSE(actor->arena, cause));
    check(actor);
}

void journal_order(Actor *actor, int64_t decision_id, const Order *order, Outcome outcome) {
    if (outcome.state == OUTCOME_FAILED || outcome.state == OUTCOME_UNKNOWN)
        journal_failure(actor, outcome_sentence(actor->arena, outcome));
    if (outcome.state != OUTCOME_UNKNOWN && outcome.state != OUTCOME_PENDING)
        journal_outcome(actor, decision_id, outcome.state, outcome_cause(actor->arena, outcome));
    act_follow_order(actor->arena, actor->cluster, order, outcome);
}

void act_follow_order(Arena *arena, Cluster *cluster, const Order *order, Outcome outcome) {
    Group *group = &cluster->groups.items[order->group->index];
    /* Nodes that may be coming are counted, so that no other group is asked for the same pods. */
    if (outcome.state != OUTCOME_FAILED)
        group->just_ordered += order->new_nodes;
    if (outcome.state == OUTCOME_DONE) {
        group->target_size += order->delta;
        group->object.generation = outcome.generation;
        if (outcome.created) {
            group->object = *outcome.created;
            group->is_candidate = false;
        }
    } else {
        group->is_frozen = true;
        group->fault = outcome_cause(arena, outcome);
    }
}

/* A record that cannot be read may hold a pause. */
bool journal_is_paused(Actor *actor, const Group *group, int direction) {
    bool is_paused = db_integer(actor->db, SQL_GROUP_IS_PAUSED, BIND_TEXT(":node_group", group->id),
                                BIND_INTEGER(":shrinks", direction < 0));
    check(actor);
    return is_paused || actor->is_stopped;
}
