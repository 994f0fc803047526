/* The flags of a past pass, with those of the command line laid over them. */
#pragma once

#include "cli/flags.h"

/* Set `given` and zero the rest. Call flags_free on `tried` at the end. */
typedef struct {
    const json_t *given;
    bool sets_clock; /* the passes do not run at the real time */
    Flags tried;
} StoredFlags;

/* For a FlagChooser, whose context is a StoredFlags. */
bool stored_flags_choose(void *context, const char *stored, const Policy **policy,
                         const char **config, Error *error);
