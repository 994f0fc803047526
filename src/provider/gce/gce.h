/* Zonal managed instance groups of Google Compute Engine. docs/guide/gce.md is the manual.
 *
 *   gce.c                   is its row in the table of providers
 *   observe.c, snapshot.c   fill an inventory, from the API or from what gcloud printed
 *   inventory.c, mig.c      turn it into the record's groups and machines
 *   declared.c              works out a new node from an instance template and its kube-env
 *   resize.c, operation.c   change a group
 *   on_demand.c             offers and creates the groups of the catalogue */
#pragma once

#include "provider/gce/compute.h"
#include "provider/gce/inventory.h"

typedef struct {
    Provider base;
    Arena arena;
    const char *endpoint;
    int64_t operation_wait_seconds;
    CloudConfig config;
    Selection selection;
    SelectedGroups named_by_flags; /* each pass starts its selection from these */

    Compute compute; /* empty for snapshots */
    Texts zones;     /* where discovery looks; set by the first pass */

    Inventory snapshot;
    ManagedInstances snapshot_instances; /* not yet matched to their groups */
} Gce;

extern const ProviderType GCE_PROVIDER;

/* The provider's parts. */
bool gce_observe(Provider *provider, Reader *reader, Error *error);
bool gce_is_from_gcloud(const json_t *object);
bool gce_collect(Provider *provider, json_t *object, Error *error);
bool gce_finish_snapshot(void *provider, Staging *staging, int64_t now, Error *error);
Outcome gce_resize(Provider *provider, const Order *order, Arena *arena);
Outcome gce_create_group(Provider *provider, const Order *order, Arena *arena);
Outcome gce_delete_group(Provider *provider, const Order *order, Arena *arena);

/* Adds the groups that Plimsoll has created, or may create, to the selection. */
bool gce_select_own_groups(Gce *gce, Staging *staging, Error *error);

/* Once those have been looked up, turns the missing ones into candidates. */
void gce_offer_groups(const Gce *gce, Inventory *inventory);

/* Fills in the templates and machine types of the groups in an inventory, from the record where
 * possible. One that cannot be fetched is stored as a problem, and does not fail the pass. */
void gce_fetch_templates(const Compute *compute, Inventory *inventory, Reader *reader);

/* The call that lists a group's instances. */
Call gce_instances_call(Arena *arena, ResourceName group);
