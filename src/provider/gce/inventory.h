/* What one pass has learned of Compute Engine, from the API or from a snapshot, and the one way
 * from there into staging. */
#pragma once

#include "provider/gce/mig.h"

#define TEMPLATE_KIND "InstanceTemplate"
#define MACHINE_TYPE_KIND "MachineType"

typedef struct {
    Mig mig;
    ManagedInstances instances;
    bool is_missing, is_candidate;
    const char *unreadable; /* why; the record's last view of the group then stands */
    const char *pending;    /* what Google is still doing to it */
    int64_t promised_size;  /* the target once that is done, if it is an increase */
    json_t *operations;     /* owned; see the view provider_operations */
    json_t *provider_keys;  /* owned; its nodes, if a snapshot has no instances */
} Holding;

typedef struct {
    Arena arena;
    LIST(Holding *) groups;
    json_t *templates, *machine_types; /* the path of each -> its facts, or {"problem": why} */
} Inventory;

Inventory inventory_make(void);
void inventory_free(Inventory *inventory);

/* NULL if it has no such group. */
Holding *inventory_find(const Inventory *inventory, ResourceName group);
Holding *inventory_add(Inventory *inventory, Mig mig);

/* The machine type that a group's template names. Its name is NULL if there is none to look up. */
ResourceName inventory_machine_type(Inventory *inventory, const Mig *mig);

/* Stages the groups whose maximum is above 0, with their instances and the facts that they use. */
bool inventory_stage(Inventory *inventory, Staging *staging, int64_t now, Error *error);
