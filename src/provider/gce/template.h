/* Instance templates and machine types, reduced to the facts that describe a node. Facts are what
 * the record stores, so a later pass need not fetch either again. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Edits `object`. Returns owned facts: machine_type, provisioning ("spot" or "preemptible"), gpus,
 * boot_disk_gib, local_ssds, and kube_env as kube_env_read gives it. */
json_t *template_read(json_t *object, Error *error);

/* The same for a machine type: cpus and memory_mib. */
json_t *machine_type_read(json_t *object, Error *error);

/* The facts that are in the name of a custom machine type, owned; NULL for any other name. */
json_t *machine_type_from_name(const char *name);
