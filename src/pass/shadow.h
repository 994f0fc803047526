/* What a dry run notes so that it can be compared with the autoscaler that really acts: the peer.
 *
 * The peer orders nodes within seconds, so a dry run mostly finds them on their way and plans
 * nothing. To learn what it would have done, it undoes the order in a savepoint and plans a trial.
 * These findings are facts, which no decision reads; schema/95-shadow.sql judges them. */
#pragma once

#include "model/policy.h"
#include "store/runs.h"

/* Notes what others have done since the pass before. Call it when the observations are merged and
 * the findings are still those of that pass. */
void shadow_note_changes(Db *db, const Run *run, const Policy *policy);

/* Notes when each part of the plan was first made. Call it when the plan is recorded. */
void shadow_note_intents(Db *db, const Run *run);
