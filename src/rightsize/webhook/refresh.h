/* Keeps the webhook's sizer up to date with collections, passes and the cache. The safety rules go
 * by the cache while that is current, and else by the latest pass while that is recent and whole.
 * Failing both, the sizer is blind. */
#pragma once

#include "rightsize/sizing.h"
#include "rightsize/webhook/object_cache.h"

typedef enum {
    BASIS_NONE,
    BASIS_PASS,
    BASIS_CACHE,
} Basis;

/* What has been read so far. Set the first three and zero the rest; the owner frees the arena. */
typedef struct {
    Db *db;
    const SizingPolicy *policy;
    ObjectCache *cache; /* NULL without a kubeconfig */

    Basis basis;
    Error shortfall; /* why the basis is not the cache */

    bool has_read;
    int64_t usage_edition, pass_edition;
    ObjectCacheEdition object_cache_edition;
    Arena arena; /* holds the text of the next */
    LatestPass pass;
} Refresh;

/* Loads into `fresh` only the parts that have changed. On failure it holds none. */
bool refresh_read(Refresh *refresh, Sizer *fresh, Error *error);
