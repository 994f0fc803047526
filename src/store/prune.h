/* Drops old cluster state. Runs, decisions, their templates and commands are kept for ever, and so
 * are daily totals of what it cost.
 *
 * A prune checks what it is about to drop against the chain, seals what it leaves as a checkpoint,
 * and then deletes in short transactions. It takes no lock that a pass needs, and the next prune
 * finishes one that was stopped. */
#pragma once

#include "base/clock.h"
#include "store/db.h"

typedef struct {
    /* For this prune alone. Negative for the file's own limit, and 0 for none. */
    int64_t retain_seconds, max_bytes;
    const char *reason; /* may be NULL */
} PruneOptions;

typedef struct {
    int64_t rows, bytes_before, bytes_after;
    int64_t jumped_seconds; /* between passes, which did not count towards the history's age */
} Pruned;

/* An operator's prune, which drops all that is over the limits at once. */
bool prune_run(Db *db, const Clock *clock, PruneOptions options, Pruned *pruned, Error *error);

/* Whether a pass should start a prune. */
bool prune_is_due(Db *db);

/* The prune that follows a pass. It works in slices of a few seconds, and starts none after
 * `seconds`, unless that is 0. It only warns of an error, and it stops when stop_is_due. */
void prune_after_pass(Db *db, const Clock *clock, int64_t seconds);
