/* Keeps dry runs from changing what live passes remember.
 *
 * A dry run is recorded like any pass, so its flags can end any object or finding. The first one
 * after a live pass therefore stashes the caches, and the next live pass goes on from the stash:
 * with the same object IDs, the same findings and the same first_run for each. What the dry runs
 * saw first is new to it. So it decides as if they had never run, whatever the topic.
 *
 * The logs stay one history, in which each pass adds its difference from the one before. Until a
 * file's first live pass there is nothing to stash, and that pass inherits from the dry runs.
 *
 * These look at the latest pass, and do nothing where they do not apply. staging.c does the same
 * job for objects. */
#pragma once

#include "store/db.h"

/* Before a pass changes the caches. */
void stash_save(Db *db);

/* Before a live pass derives anything: puts the findings back. */
void stash_restore(Db *db);

/* Once that pass has stated its findings: records those put back that still hold, and empties the
 * stash. Until then they are in the cache alone, so one that no longer holds leaves no row. */
void stash_drop(Db *db);
