/* What a watch on the simulated cluster would have seen since the last pass. */
#pragma once

#include "base/table.h"
#include "store/staging.h"

/* Zeroed, it is empty. It must not move. */
typedef struct {
    Arena arena;
    Table objects; /* the last state of each */
} Changes;

/* Copies the observation. One without a role means that the object has gone. */
void changes_put(Changes *changes, StoredObservation object);

/* The same after storing the documents, which it takes ownership of. NULL is an empty one. */
void changes_put_documents(Changes *changes, Db *db, StoredObservation object, json_t *metadata,
                           json_t *spec, json_t *status);

static inline bool changes_are_waiting(const Changes *changes) {
    return changes->objects.entries;
}

void changes_stage(const Changes *changes, Staging *staging);
void changes_clear(Changes *changes);
