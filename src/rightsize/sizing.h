/* Decides a pod's requests and limits. It does no I/O once its inputs are loaded, so a pass can run
 * it to predict what the webhook will do. */
#pragma once

#include "rightsize/capacity/capacity.h"
#include "rightsize/constraints.h"
#include "rightsize/recommender.h"

typedef enum {
    STEP_RAISE_REQUEST = 1,
    STEP_RAISE_MEMORY_LIMIT,
    STEP_ESCALATE,
    STEP_DECREASE,
    STEP_REMOVE_CPU_LIMIT,
    STEP_BOUND,
} Step;

/* A step that changed a value, or would have. */
typedef struct {
    const Container *container;
    const char *workload;
    Step step;
    Resource resource;
    AmountField field;
    int64_t old_value, new_value;
    bool is_applied;
    const char *reason, *detail;
} Change;
typedef LIST(Change) Changes;

typedef struct {
    const SizingPolicy *policy;
    Recommender *recommender;
    Owners *owners;
    Constraints *constraints;
    ClusterCapacity *capacity;
    bool is_unready; /* the last two are missing or stale, so no pod may be changed */
} SizingInputs;

/* Takes the cluster from the latest pass. Errors surface at db_check or db_commit. */
SizingInputs sizing_inputs_load(Db *db, const SizingPolicy *policy);
void sizing_inputs_free(SizingInputs *inputs); /* any part may be NULL */

/* Sets each container's `sized`. */
Changes sizing_run(const SizingInputs *inputs, Arena *arena, SizedPod *pod);
