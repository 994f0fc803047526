/* Answers an AdmissionReview. The answer always allows the pod. */
#pragma once

#include "rightsize/sizing.h"

enum {
    REVIEW_MAX_MIB = 4, /* the API server takes no request above 3 MiB */
    REVIEW_MAX_BYTES = REVIEW_MAX_MIB << 20,
};

/* What is to be recorded of an answer. */
typedef struct {
    int64_t at;
    const char *review, *namespace, *pod;
    bool is_named;
    Changes changes;
} Admission;

typedef struct {
    const char *reply; /* an AdmissionReview, as JSON */
    bool is_patched;
    bool is_dry_run; /* the request is a dry run, and may have no side effect */
    Admission admission;
} Answer;

/* Fails only if the bytes are not an AdmissionReview. With NULL inputs, the pod is left as it
 * is. */
bool review_answer(const SizingInputs *inputs, int64_t now, const char *bytes, size_t length,
                   Arena *arena, Answer *answer, Error *error);
