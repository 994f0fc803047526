/* Lets an operator's command, such as `pause`, write ahead of a pass.
 *
 * SQLite has one write lock, and a pass over a large cluster holds it for seconds. So the command
 * raises a signal, a thread of the pass sees it and aborts the transaction, and the pass starts
 * that transaction again once the command has the lock. */
#pragma once

#include "store/store.h"

/* For the command, in place of db_begin_write. */
void preemption_begin_write(Store *store);

typedef struct Preemption Preemption;
typedef bool PreemptibleWork(void *context, Preemption *preemption, Error *error);

/* Begins a write transaction and calls `work` in it, again if it is preempted. So `work` must
 * change nothing but the database. The transaction is left open. */
bool preemption_run(Store *store, PreemptibleWork *work, void *context, Error *error);

/* Brackets long work that does not use the database, so that its lock can be freed meanwhile.
 * `preemption` may be NULL. */
void preemption_leave_database(Preemption *preemption);
void preemption_return(Preemption *preemption);
