/* Reloads the webhook's sizing inputs after a collection, a pass or a change in the watch cache.
 * The cluster's objects come from the cache while it is current, or else from the latest pass if
 * that is recent and complete. With neither, no pod is changed. */
#pragma once

#include "rightsize/sizing.h"
#include "rightsize/webhook/object_cache.h"

typedef enum {
    SOURCE_NONE,
    SOURCE_PASS,
    SOURCE_CACHE,
} ClusterSource;

/* What has been read so far. Set the first three and zero the rest; the owner frees the arena. */
typedef struct {
    Db *db;
    const SizingPolicy *policy;
    ObjectCache *cache; /* NULL without a kubeconfig */

    ClusterSource source;
    Error cache_problem; /* why the source is not the cache */

    bool has_read;
    int64_t usage_generation, pass_run_id;
    CacheGeneration cache_generation;
    Arena arena; /* holds the strings of `pass` */
    LatestPass pass;
} Refresh;

/* Loads into `fresh` only the parts that have changed. On failure it holds none. */
bool refresh_read(Refresh *refresh, SizingInputs *fresh, Error *error);
