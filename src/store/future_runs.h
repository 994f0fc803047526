/* Repairs a file whose last passes are dated in the future.
 *
 * Every view relies on passes being in the order of time, and their timers would run until then. So
 * those runs are cut off the end of the record, and the chain is cut with them. Every earlier seal
 * stays as it is, and so does every head from before them. Commands and admissions that came later
 * are kept, and sealed again. The caller keeps a copy of the whole file. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t first_run, last_run; /* 0 if no pass is in the future */
    int64_t live_decisions;
} FutureRuns;

/* The runs at the end of the record that reach past this time. */
FutureRuns future_find(Db *db, int64_t time);

/* Under the pass lock, in one transaction. It refuses a damaged record, which new seals would hide.
 * The command `rewind` is recorded with the old head, the name of the copy and the `reason`. */
bool future_drop(Db *db, FutureRuns runs, int64_t time, const char *copy, const char *reason,
                 Error *error);
