/* The machine types that groups may be created for. A provider offers each as a candidate: a group
 * of no nodes, with "candidate" in its status, that competes with the real ones. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* A row of the catalogue. Text is NULL for a column that it leaves out. */
typedef struct {
    const char *type;
    const char *group_name; /* derived from the row, so that no row gets two groups */
    int64_t max_size;
    const char *template, *copy, *zone, *cpu, *memory, *gpus;
    const char *provider_spec; /* JSON */
} Offer;
typedef LIST(Offer) Catalogue;

/* Fails unless the row has the columns that a provider needs, and none that it would ignore. */
typedef bool OfferCheck(const Offer *offer, Error *error);

bool catalogue_read(const char *path, OfferCheck *check_offer, Arena *arena, Catalogue *catalogue,
                    Error *error);
