/* The webhook's own copy of the objects that its safety rules read. A thread lists each kind and
 * then watches it, so that no answer waits for the API server. */
#pragma once

#include "rightsize/objects.h"

typedef struct {
    const char *kubeconfig, *context; /* NULL for the usual ones */
} ObjectCacheOptions;

typedef struct ObjectCache ObjectCache;

/* Sends nothing. NULL if there is no usable kubeconfig. The options are borrowed. */
ObjectCache *object_cache_open(const ObjectCacheOptions *options, Error *error);
bool object_cache_start(ObjectCache *cache, Error *error);
void object_cache_close(ObjectCache *cache); /* takes NULL */

/* Each counts the changes to the kinds that one of constraints_load and rooms_load reads. */
typedef struct {
    int64_t constraints, rooms;
} ObjectCacheEdition;

/* Fails unless it has every kind, and has heard of each of late. `cluster_uid` is that of the
 * cluster that it should be reading, or NULL. */
bool object_cache_is_current(ObjectCache *cache, const char *cluster_uid,
                             ObjectCacheEdition *edition, Error *error);

ObjectSource object_cache_objects(ObjectCache *cache);
