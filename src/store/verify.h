/* Checks a file against its hash chain. Each function fails with the first damage that it finds. */
#pragma once

#include "store/chain.h"

typedef struct {
    int64_t rows, seals;
    int64_t unsealed_run; /* one that has not ended, and so has no seal yet; or 0 */
    bool has_other_views; /* from another version, which were not checked */
    Digest head;
} Verification;

/* Checks pages, documents, the chain, caches and the schema. `earlier_head` may be NULL. */
bool verify_file(Db *db, const Digest *earlier_head, Verification *result, Error *error);

/* Checks only what a prune up to these positions would drop or seal again; 0 skips a stream. */
bool verify_before_pruning(Db *db, const int64_t last_positions[STREAM_COUNT], Error *error);
