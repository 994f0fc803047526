/* Reads what `kubectl get -o json` or `-o yaml` printed. Kinds that are of no use are skipped. */
#pragma once

#include "observe/kind.h"

/* The kinds that a provider adds to those of the workload. */
typedef struct {
    const void *context;
    bool (*find)(const void *context, const char *api_group, const char *name, Kind *kind);
} KindFinder;

/* The path "-" is standard input. An error names the file, the line and the cause. */
bool snapshot_read(const char *path, KindFinder provider_kinds, Staging *staging, Error *error);
