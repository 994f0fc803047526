/* Pod affinity, spread, host ports and volumes that are yet to be bound send a pod to some domain,
 * such as a zone or a node. Which one depends on other pods, and is not known at admission. */
#pragma once

#include "rightsize/capacity/candidates.h"

typedef struct {
    const Symbol *key;       /* NULL if no node has such a label */
    bool is_required;        /* a node without the label is ruled out */
    bool takes_any_new_node; /* it only keeps pods on separate nodes */
} Topology;
typedef LIST(Topology) Topologies;

/* From a pod's spec as it is stored. */
Topologies topologies_of_pod(const ClusterCapacity *capacity, Arena *arena, const json_t *spec,
                             bool has_unknown_volume);

bool candidate_has_topologies(const CandidateNode *candidate, Topologies topologies);

/* Whether `replicas` pods that their topology rules allow on `candidate` are also allowed on
 * `other`. */
bool candidate_is_alternative(const CandidateNode *other, const CandidateNode *candidate,
                              Topologies topologies, int64_t replicas);
