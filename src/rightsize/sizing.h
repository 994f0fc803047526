/* Decides a pod's requests and limits. It does no I/O, so a pass can foresee the webhook. */
#pragma once

#include "rightsize/advice.h"
#include "rightsize/restraints.h"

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
    const AdviceBook *advice;
    const Restraints *restraints;
} Sizer;

/* Sets each container's `sized`. */
Changes sizing_run(const Sizer *sizer, Arena *arena, SizedPod *pod);
