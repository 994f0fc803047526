/* Chooses how much history a prune drops. A jump in the times of passes, as from a wrong clock,
 * does not count towards the history's age. */
#pragma once

#include "store/chain.h"

typedef struct {
    int64_t retain_seconds, max_bytes; /* 0 is no limit */
    bool is_sliced; /* it drops only as much as takes a few seconds, and the rest is for later */
} PruneLimits;

typedef struct {
    int64_t last_positions[STREAM_COUNT]; /* of the rows that may go */
    bool is_further;                      /* than earlier prunes went */
    bool is_for_size;                     /* --retain alone would have kept more */
    bool leaves_more;                     /* that the limits may call for dropping too */
    int64_t jumped_seconds;               /* between passes, which did not count */
} Cut;

Cut prune_cut_choose(Db *db, int64_t now, PruneLimits limits);

/* Whether enough is over a limit to be worth a prune. */
bool prune_cut_is_due(Db *db, PruneLimits limits);
