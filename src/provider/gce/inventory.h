/* What one pass has read of Compute Engine, from the API or from a snapshot, and how it is staged.
 */
#pragma once

#include "provider/gce/mig.h"

#define TEMPLATE_KIND "InstanceTemplate"
#define MACHINE_TYPE_KIND "MachineType"

typedef struct {
    Mig mig;
    ManagedInstances instances;
    bool is_missing, is_candidate;
    const char *unreadable; /* why; the stored copy of the group is then used */
    const char *pending;    /* describes an operation that is still running */
    int64_t pending_size;   /* the target once that is done, if it is an increase */
    json_t *operations;     /* owned; see the view provider_operations */
    json_t *provider_keys;  /* owned; its nodes, if a snapshot has no instances */
} InventoryGroup;

typedef struct {
    Arena arena;
    LIST(InventoryGroup *) groups;
    json_t *templates, *machine_types; /* the path of each -> its facts, or {"problem": why} */
} Inventory;

Inventory inventory_make(void);
void inventory_free(Inventory *inventory);

/* NULL if it has no such group. */
InventoryGroup *inventory_find(const Inventory *inventory, ResourceName group);
InventoryGroup *inventory_add(Inventory *inventory, Mig mig);

/* The machine type that a group's template names. Its name is NULL if there is none to look up. */
ResourceName inventory_machine_type(Inventory *inventory, const Mig *mig);

/* Stages the groups whose maximum is above 0, with their instances and the facts that they use. */
bool inventory_stage(Inventory *inventory, Staging *staging, int64_t now, Error *error);
