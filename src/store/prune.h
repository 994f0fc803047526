/* Drops old cluster state. Runs, decisions, their templates and commands are kept for ever.
 *
 * A prune checks what it is about to drop against the chain, seals what it leaves as a checkpoint,
 * and then deletes in short transactions. It takes no lock that a pass needs, and the next prune
 * finishes one that was stopped. A jump in the times of passes, as from a wrong clock, does not
 * count towards the history's age. */
#pragma once

#include "base/clock.h"
#include "store/db.h"

typedef struct {
    int64_t retain_seconds; /* for this prune alone; negative for the file's, and 0 for ever */
    const char *reason;     /* may be NULL */
} PruneOptions;

typedef struct {
    int64_t rows, bytes_before, bytes_after;
    int64_t jumped_seconds; /* between passes, which did not count towards the history's age */
} Pruned;

bool prune_run(Db *db, const Clock *clock, PruneOptions options, Pruned *pruned, Error *error);

/* Whether enough has aged for a pass to start a prune. */
bool prune_is_due(Db *db);
