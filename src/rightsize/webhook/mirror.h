/* The webhook's own copy of the objects that its safety rules read. A thread lists each kind and
 * then watches it, so that no answer waits for the API server. */
#pragma once

#include "rightsize/objects.h"

typedef struct {
    const char *kubeconfig, *context; /* NULL for the usual ones */
} MirrorOptions;

typedef struct Mirror Mirror;

/* Sends nothing. NULL if there is no usable kubeconfig. The options are borrowed. */
Mirror *mirror_open(const MirrorOptions *options, Error *error);
bool mirror_start(Mirror *mirror, Error *error);
void mirror_close(Mirror *mirror); /* takes NULL */

/* Each counts the changes to the kinds that one of restraints_load and rooms_load reads. */
typedef struct {
    int64_t restraints, rooms;
} MirrorEdition;

/* Fails unless it has every kind, and has heard of each of late. `cluster_uid` is that of the
 * cluster that it should be reading, or NULL. */
bool mirror_is_current(Mirror *mirror, const char *cluster_uid, MirrorEdition *edition,
                       Error *error);

ObjectSource mirror_objects(Mirror *mirror);
