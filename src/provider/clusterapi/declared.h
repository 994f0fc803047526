/* What a group or an infrastructure template says of a new node. Every candidate is kept, good or
 * bad; the view derive_templates picks the winners. */
#pragma once

#include "base/json.h"

/* Returns the candidates of a checked MachineSet, MachineDeployment or MachinePool, owned. */
json_t *declared_by_group(const json_t *group, bool is_machine_api, const char *default_arch);

/* The same for the `status` of an infrastructure template. */
json_t *declared_by_infrastructure(const json_t *status, const char *template_name);
