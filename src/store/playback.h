/* Rewinds a private copy of the record, and plays it forward again a pass at a time, so that the
 * views show each pass what they showed it then. */
#pragma once

#include "store/db.h"

/* Leaves the file as it was before `first_run`, with the runs up to `last_run` moved to later_*
 * tables. */
void playback_start(Db *db, int64_t first_run, int64_t last_run);

/* Appends what the next pass started from: the commands before it, and what it observed. */
void playback_inputs(Db *db, int64_t run_id);

/* Append what that pass really concluded, decided, and did with what outcomes; in this order. */
void playback_findings(Db *db, int64_t run_id);
void playback_decisions(Db *db, int64_t run_id);
void playback_actions(Db *db, int64_t run_id);
