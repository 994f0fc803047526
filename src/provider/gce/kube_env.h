/* Extracts from a kube-env the few settings that describe a node. The rest of it holds the
 * cluster's keys, and never leaves this file: no reported problem quotes it. */
#pragma once

#include "base/json.h"

/* Returns an owned object, with any of:
 *
 *   problem       why the whole cannot be read
 *   vars          NAME -> its values in AUTOSCALER_ENV_VARS, in order, for the names that are used
 *   vars_problem  why that variable is malformed; `vars` is then absent
 *   old           node_labels, node_taints or kube_reserved -> its values in the old variable */
json_t *kube_env_read(const char *text);

/* The variable that one of those three names falls back to. */
const char *kube_env_old_variable(const char *name);
