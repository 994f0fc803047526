/* All of the webhook's dealings with the database, on a thread of their own. Answers come from
 * memory and leave their rows in a queue, so no lock and no full disk can delay one. */
#pragma once

#include "rightsize/admission/review.h"
#include "rightsize/webhook/mirror.h"

typedef struct Keeper Keeper;

/* Reads what answers need, and starts the thread. The keeper has the database until keeper_stop.
 * The mirror is borrowed, and may be NULL. */
Keeper *keeper_start(Db *db, const SizingPolicy *policy, Mirror *mirror, Error *error);

/* Makes a last try to write what is queued, and warns of what was lost. */
void keeper_stop(Keeper *keeper);

/* review_answer, with what the keeper knows; it queues the admission. */
bool keeper_answer(Keeper *keeper, const char *bytes, size_t length, Arena *arena, Answer *answer,
                   Error *error);

/* Fails while it knows too little of the cluster to change any pod. */
bool keeper_is_ready(Keeper *keeper, Error *error);

typedef struct {
    int64_t written, waiting, lost;
} RowCounts;

RowCounts keeper_count_rows(Keeper *keeper);
