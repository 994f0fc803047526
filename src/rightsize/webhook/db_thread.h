/* The thread that does all of the webhook's database work. Answers come from
 * memory and leave their rows in a queue, so no lock and no full disk can delay one. */
#pragma once

#include "rightsize/admission/review.h"
#include "rightsize/webhook/object_cache.h"

typedef struct DbThread DbThread;

/* Reads what answers need, and starts the thread. The thread owns the database until
 * db_thread_stop. The cache is borrowed, and may be NULL. */
DbThread *db_thread_start(Db *db, const SizingPolicy *policy, ObjectCache *cache, Error *error);

/* Makes a last try to write what is queued, and warns of what was lost. */
void db_thread_stop(DbThread *db_thread);

/* review_answer, with the inputs that the thread last loaded. It queues the admission. */
bool db_thread_answer(DbThread *db_thread, const char *bytes, size_t length, Arena *arena,
                      Answer *answer, Error *error);

/* Fails while the webhook has no current view of the cluster, and so changes no pod. */
bool db_thread_is_ready(DbThread *db_thread, Error *error);

typedef struct {
    int64_t written, waiting, lost;
} RowCounts;

RowCounts db_thread_count_rows(DbThread *db_thread);
