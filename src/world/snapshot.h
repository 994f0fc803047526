/* The world of --from: files that kubectl or gcloud printed. Nothing in it can be changed. */
#pragma once

#include "http/platform.h"
#include "world/world.h"

typedef struct {
    World world;
    Texts paths;
} SnapshotWorld;

/* Checks that the files can be read. The other arguments are borrowed. */
bool snapshot_world_open(SnapshotWorld *snapshots, const Platform *platform, Provider *provider,
                         Texts paths, Error *error);
