/* What the stored usage says of each container, held in memory so that an answer reads no file. */
#pragma once

#include "rightsize/policy.h"

typedef struct {
    int64_t series_id;
    int64_t samples; /* 0 if there is no data, and then the rest means nothing */
    int64_t usage;   /* at the policy's percentile */
    int64_t peak, level;
    int64_t recent_peak; /* of the last week in which it ran */
    int64_t pods;        /* that ran when it was last sampled */
} Advice;

typedef struct {
    const char *workload;
    bool is_guessed;
    Advice of[RESOURCES];
} ContainerAdvice;

typedef struct {
    Arena arena;
    Table containers;
} AdviceBook;

/* Errors stick to the database. */
AdviceBook *advice_load(Db *db, const Keying *keying, double percentile);
void advice_free(AdviceBook *book); /* takes NULL */

/* What no decrease goes below: for memory the last week's peak plus the margin, and 0 for CPU,
 * which a container can be short of and live. */
int64_t advice_floor(const Advice *advice, Resource resource, const SizingPolicy *policy);

/* NULL if none of the candidates has data for this container. */
const ContainerAdvice *advice_find(const AdviceBook *book, Workloads candidates,
                                   const char *container);
