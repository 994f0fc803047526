/* Opens the world that the flags name, with its provider and its files of prices and machines. */
#pragma once

#include "pass/pass.h"
#include "world/kubernetes/kubernetes.h"
#include "world/snapshot.h"

typedef struct {
    const PassOptions *options;
    Provider *provider;
    json_t *prices; /* NULL without a file */
    Arena catalogue_arena;

    World *world; /* one of the next two; the other stays zeroed */
    KubernetesWorld cluster;
    SnapshotWorld snapshots;
} Source;

/* Checks all that can be checked without the database or a server. The source must not move. Close
 * it even if this fails. */
bool source_open(Source *source, const Platform *platform, const PassOptions *options,
                 Error *error);
void source_close(Source *source);

/* Reads the prices and the catalogue again. */
bool source_reload_files(Source *source, Error *error);
