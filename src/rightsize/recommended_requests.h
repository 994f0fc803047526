/* A stored pod's requests, as they would be if each container had what `recommend` shows. */
#pragma once

#include "rightsize/recommender.h"

typedef struct {
    Db *db;
    const SizingPolicy *policy;
    Owners *owners;
    Recommender *recommender;
} Resizer;

/* Fails if the record has no usage to recommend from. Close it either way, or a zeroed one. */
bool resizer_open(Resizer *resizer, Db *db, const SizingPolicy *policy, Error *error);
void resizer_close(Resizer *resizer);

/* Changes the requests in `spec`, and may change `metadata`. Returns whether any request rose. */
bool resizer_apply(const Resizer *resizer, const char *namespace, const char *name,
                   json_t *metadata, json_t *spec);
