/* Decides a pod's requests and limits.
 * Once its sizer is loaded it does no I/O, so a pass can foresee the webhook. */
#pragma once

#include "rightsize/advice.h"
#include "rightsize/constraints.h"
#include "rightsize/rooms/rooms.h"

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

/* All that sizing goes by. */
typedef struct {
    const SizingPolicy *policy;
    AdviceBook *advice;
    Owners *owners;
    Constraints *constraints;
    Rooms *rooms;
    bool is_blind; /* the last two cannot be relied on, so no pod may be sized */
} Sizer;

/* With the cluster as the latest pass saw it. Errors stick to the database. */
Sizer sizer_load(Db *db, const SizingPolicy *policy);
void sizer_free(Sizer *sizer); /* any part may be NULL */

/* Sets each container's `sized`. */
Changes sizing_run(const Sizer *sizer, Arena *arena, SizedPod *pod);
