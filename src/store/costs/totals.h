/* Daily totals of costs, which outlive the state that they were worked out from.
 *
 * They count exactly the passes up to the last checkpoint of state, since they are written in its
 * transaction. The command of that prune holds their digest, so the chain covers them. */
#pragma once

#include "store/costs/ledger.h"
#include "store/db.h"

/* In a prune's read transaction: works out the days up to this run, into a temporary table.
 * Returns what totals_digest will once they are kept. */
const char *totals_prepare(Db *db, Arena *arena, int64_t last_run);

/* In the transaction of the checkpoint. */
void totals_keep(Db *db);

/* For the option `cost_totals` of a prune's or a rewind's command. NULL if there are no totals. */
const char *totals_digest(Db *db, Arena *arena);

/* Fails unless the last such command has that digest. */
bool totals_check(Db *db, Error *error);

/* Adds each whole day that reaches into the period: these dimensions, groups and nodes. */
void totals_read(Db *db, Stretch period, Texts dimensions, Ledger *ledger);
