/* Former names, until their last callers are renamed. */
#pragma once

#define EVICTION_UNSAID EVICTION_UNSET
#define EvictionWish EvictionAnnotation
#define needs_add_tolerations(needs, symbols, list)                                                \
    ((needs)->tolerations = tolerations_from_json(symbols, list))
