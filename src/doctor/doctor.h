/* Checks all that a pass with the given flags would need, and says how to fix what it lacks.
 * Nothing is changed: its clients are read-only, and its trial pass runs on a private copy. */
#pragma once

#include "pass/source.h"

typedef struct {
    PassOptions pass;
    json_t *config; /* the flags, as a run stores them; borrowed, and added to */
    const char *db_path;
    bool makes_db_folder; /* a pass would create it */
} DoctorOptions;

/* `status` is "ok", "warning", "problem" or "unchecked". `mend` says how to fix it. That and
 * `subject` may be null. */
#define DOCTOR_COLUMNS "check status subject detail mend"

/* Returns an owned array of results. Whatever goes wrong is one of them. */
json_t *doctor_run(const DoctorOptions *options);
