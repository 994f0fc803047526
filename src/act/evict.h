/* Empties a node through the Eviction API. */
#pragma once

#include "act/act.h"

/* A pod that the node runs now, as this pass has judged it. */
typedef struct {
    int64_t object_id;
    const char *uid;
    bool is_terminating;
} Resident;

typedef struct {
    LIST(Resident) residents;
    bool has_stranger; /* a pod that came or changed since the plan, other than a daemon */
} Survey;

/* Reads the node's pods again, with a consistent list. */
bool evict_survey(Actor *actor, const Node *node, Survey *survey);

/* NULL if the pod has gone. */
const Resident *evict_find(const Survey *survey, const Pod *pod);

/* Asks once for each of the pods that is there and not yet ending. Returns whether any went. */
bool evict_pods(Actor *actor, int64_t decision_id, const Survey *survey, Pods pods);
