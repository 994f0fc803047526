/* Turns an object into an observation, whether it comes from a server or from a snapshot. */
#pragma once

#include "observe/kind.h"

/* Validates an object and keeps the fields in use.
 * The observation borrows from it and from `scratch`, and must be
 * released, even after a failure. Its role is NULL if the object is of no use. */
bool ingest_read(const Kind *kind, json_t *object, Arena *scratch, Observation *observation,
                 Error *error);

/* The same, with all that `staging` would keep of it. Only this may be compared with the record. */
bool ingest_read_for(const Staging *staging, const Kind *kind, json_t *object, Arena *scratch,
                     Observation *observation, Error *error);

void ingest_release(Observation *observation);

bool ingest_object(Staging *staging, const Kind *kind, json_t *object, Error *error);

/* Stages an update or deletion of an object, replacing what was staged of it. */
bool ingest_change(Staging *staging, const Kind *kind, json_t *object, bool is_deleted,
                   Error *error);
