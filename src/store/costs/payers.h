/* Whom a pod's cost is charged to: its workload, and the values of its labels. */
#pragma once

#include "base/json.h"
#include "store/costs/ledger.h"

typedef struct ParentEntry ParentEntry;

/* The owners of the ReplicaSets, ReplicationControllers and Jobs that exist. Zeroed, it is empty.
 */
typedef struct {
    ParentEntry *entries;
} Parents;

typedef struct {
    int64_t object_id;
    const char *kind, *namespace, *name;
} ObjectName;

/* Without metadata, the controller has gone. */
void parents_observe(Parents *parents, ObjectName controller, const json_t *metadata);
void parents_free(Parents *parents);

/* "Deployment/shop/web". */
const char *payers_workload(Arena *arena, const Parents *parents, const char *namespace,
                            const char *pod, const json_t *metadata);

/* Charges each label of the pod, and each other one of its namespace: all, or those whose
 * dimensions are listed. It unfolds the labels of a Job's pod in place. */
void payers_charge_labels(Ledger *ledger, Texts dimensions, json_t *metadata,
                          json_t *namespace_labels, Spend spend);
