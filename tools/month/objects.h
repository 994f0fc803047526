/* The simulated cluster as Kubernetes objects, with the fields that a pass reads. Each is owned. */
#pragma once

#include "cluster.h"

json_t *object_of_group(const SimGroup *group);
json_t *object_of_machine_set(const SimGroup *group);
json_t *object_of_machine(const SimMachine *machine);
json_t *object_of_node(const SimMachine *machine, int64_t created_at);

json_t *object_of_namespace(const char *name);
json_t *object_of_controller(const SimWorkload *workload);
json_t *object_of_budget(const SimWorkload *workload);
json_t *object_of_pod(const SimPod *pod);

SimResources allocatable_of(const SimGroup *group);
const char *controller_name(Arena *arena, const SimWorkload *workload, int64_t revision);
