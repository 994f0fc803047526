/* A managed instance group and its instances, and the objects that the record has for them. */
#pragma once

#include "provider/gce/declared.h"
#include "provider/gce/selection.h"

#define MIG_KIND "InstanceGroupManager"
#define INSTANCE_KIND "ManagedInstance"

typedef struct {
    ResourceName name, template; /* the template's name is NULL if the group has none */
    Bounds bounds;
    const char *id, *base_name, *description;
    int64_t running_size; /* targetSize, which `resize` sets */
    int64_t standby_size; /* instances that are to be suspended or stopped */
    bool is_regional;
} Mig;

/* Edits `object`, and copies from it. `place` gives the project and zone if it names none. */
bool mig_read(json_t *object, ResourceName place, Arena *arena, Mig *mig, Error *error);

int64_t mig_target_size(const Mig *mig);

/* The description that marks a group as created by Plimsoll. It includes the group's name, so that
 * a copy made by hand is not taken for ours. */
const char *mig_own_description(Arena *arena, const char *name);
bool mig_is_ours(const Mig *mig, Arena *arena);

/* The group as the record has it, with all that follows from its name, template and bounds, and an
 * empty status. The group need not exist. Release it with ingest_release. */
Observation mig_observe(const Mig *mig, const NodeSpec *node_spec, Arena *arena);

typedef struct {
    ResourceName name;
    const char *template_name;
    const char *failure, *failure_code, *failure_class; /* NULL unless it could not be created */
    bool is_deleting, is_running, is_stopped;           /* stopped includes suspended */
} ManagedInstance;
typedef LIST(ManagedInstance) ManagedInstances;

/* Edits the objects of a reply, and copies from them. */
bool managed_instances_read(json_t *array, Arena *arena, ManagedInstances *instances, Error *error);

int64_t managed_instances_count_not_deleting(ManagedInstances instances);

Observation managed_instance_observe(const ManagedInstance *instance, const Mig *mig, Arena *arena);
