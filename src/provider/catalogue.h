/* The machine types that groups may be created for. A provider offers each as a candidate: a group
 * of no nodes, with "candidate" in its status, that competes with the real ones. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    const char *type;
    const char *group_name; /* the same for as long as the row is, so no type gets two groups */
    const char *template;
    int64_t max_size;

    /* For Cluster API and OpenShift; each may be NULL but the first. */
    const char *copy, *cpu, *memory, *gpus;
    const char *provider_spec; /* JSON */

    const char *zone; /* for GCE */
} Offer;
typedef LIST(Offer) Catalogue;

bool catalogue_load(const char *path, bool is_for_gce, Arena *arena, Catalogue *catalogue,
                    Error *error);
