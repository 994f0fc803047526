/* Keeps the webhook's sizer up to date with collections, passes and the mirror. The safety rules go
 * by the mirror while that is current, and else by the latest pass while that is recent and whole.
 * Failing both, the sizer is blind. */
#pragma once

#include "rightsize/sizing.h"
#include "rightsize/webhook/mirror.h"

typedef enum {
    BASIS_NONE,
    BASIS_PASS,
    BASIS_MIRROR,
} Basis;

/* What has been read so far. Set the first three and zero the rest; the owner frees the arena. */
typedef struct {
    Db *db;
    const SizingPolicy *policy;
    Mirror *mirror; /* NULL without a kubeconfig */

    Basis basis;
    Error shortfall; /* why the basis is not the mirror */

    bool has_read;
    int64_t usage_edition, pass_edition;
    MirrorEdition mirror_edition;
    Arena arena; /* holds the text of the next */
    LatestPass pass;
} News;

/* Loads into `fresh` only the parts that have changed. On failure it holds none. */
bool news_read(News *news, Sizer *fresh, Error *error);
