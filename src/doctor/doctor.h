/* Checks all that a pass with the given flags would need, and says how to mend what it lacks.
 * Nothing is changed: its clients are read-only, and its trial pass runs on a private copy. */
#pragma once

#include "pass/pass.h"

typedef struct {
    PassOptions pass;
    json_t *config; /* the flags, as a run stores them; borrowed, and added to */
    const char *db_path;
    bool makes_db_folder; /* a pass would create it */
} DoctorOptions;

/* `status` is "ok", "warning", "problem" or "unchecked". `subject` and `mend` may be null. */
#define REMARK_COLUMNS "check status subject detail mend"

/* Returns an owned array of remarks. Whatever goes wrong is one of them. */
json_t *doctor_examine(const DoctorOptions *options);
