/* Records the actions and outcomes of an Actor. Each entry is durable when the call returns. */
#pragma once

#include "act/act.h"

/* Whether the record cannot be written, the Lease is lost, or the loop is asked to stop. Open
 * decisions are then left to the next pass. */
bool journal_is_halted(const Actor *actor);

int64_t journal_now(const Actor *actor);

/* `decision_id` is 0 for an action that belongs to no decision. */
void journal_action(Actor *actor, int64_t decision_id, const char *action, const char *subject,
                    const char *detail);

/* Lets a provider add to the actions of a decision. */
ActionLog journal_action_log(Actor *actor, int64_t decision_id);

/* Notes, before a removal is sent, its group's size and generation. */
void journal_intent(Actor *actor, int64_t decision_id, const Instance *instance);

/* An action that did not go as planned, and why. */
void journal_action_with_cause(Actor *actor, int64_t decision_id, const char *action,
                               const char *subject, Cause cause);

void journal_outcome(Actor *actor, int64_t decision_id, OutcomeState state, Cause cause);

/* The same for the outcome of an order, which it also applies to the group. */
void journal_order(Actor *actor, int64_t decision_id, const Order *order, Outcome outcome);

/* Makes the pass end as failed, without stopping it. */
void journal_failure(Actor *actor, const char *message);

/* Whether an operator has paused a change in this direction since the plan was made. */
bool journal_is_paused(Actor *actor, const Group *group, int direction);
