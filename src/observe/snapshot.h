/* Reads what kubectl or gcloud printed, as JSON or YAML. Kinds that are of no use are skipped. */
#pragma once

#include "observe/kind.h"

/* The kinds that a provider adds to those of the workload. */
typedef struct {
    const void *context;
    bool (*find)(const void *context, const char *api_group, const char *name,
                 Kind *kind); /* optional */

    /* What gcloud prints means something only together, so a provider that reads it collects it
     * all. `finish` stages that, and whatever else follows from the whole, after the last file. */
    void *collector;
    bool (*collect)(void *collector, json_t *object, Error *error);
    bool (*finish)(void *collector, Staging *staging, int64_t now, Error *error);
} KindFinder;

/* The path "-" is standard input. An error names the file, the line and the cause. */
bool snapshot_read(const char *path, KindFinder provider_kinds, Staging *staging, Error *error);
