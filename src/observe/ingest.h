/* The one way in for an object, whether it comes from a server or from a snapshot. */
#pragma once

#include "kube/client.h"
#include "observe/kind.h"

/* Checks and cuts down an object. The observation borrows from it and from `scratch`, and must be
 * released, even after a failure. Its role is NULL if the object is of no use. */
bool ingest_read(const Kind *kind, json_t *object, Arena *scratch, Observation *observation,
                 Error *error);
void ingest_release(Observation *observation);

bool ingest_object(Staging *staging, const Kind *kind, json_t *object, Error *error);

/* Lists `target` from a server and stages all of it. `field_selector` may be NULL. */
bool ingest_list(Staging *staging, const Kind *kind, KubeClient *client, KubeTarget target,
                 const char *field_selector, Error *error);
