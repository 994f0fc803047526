/* A file of services and jobs to simulate. docs/guide/simulate.md has its format. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/list.h"

typedef struct {
    const char *namespace, *name;
    int64_t start, end;  /* the end is 0 for a job */
    int64_t run_seconds; /* negative for a service */
    int64_t count, millicores, bytes, gpus;
} WorkloadRow;
typedef LIST(WorkloadRow) WorkloadRows;

/* `start` is when the simulation does. */
bool workload_file_read(const char *path, int64_t start, Arena *arena, WorkloadRows *rows,
                        Error *error);
