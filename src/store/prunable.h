/* The rows that a prune drops, listed in the temporary table `prunable` in the order of deletion.
 *
 * The list depends only on rows that no later pass changes, and stays the same when some of its
 * first rows have gone. So a prune can be stopped at any step, and passes can run between steps. */
#pragma once

#include "store/chain.h"

/* Replaces the list. Returns its length. */
int64_t prunable_find(Db *db, const int64_t last_positions[STREAM_COUNT]);

/* The same for a prune that was stopped. Returns whether there is one. */
bool prunable_find_unfinished(Db *db);

/* The position of each stream's last checkpoint, or 0. */
void prunable_read_checkpoints(Db *db, int64_t last_positions[STREAM_COUNT]);
