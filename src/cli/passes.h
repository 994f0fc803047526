/* What reconcile and run share: the checks of their flags, and what goes with each pass. */
#pragma once

#include "cli/flags.h"
#include "pass/source.h"

bool passes_check_flags(Flags *flags, Error *error);

/* Prints or logs a pass that was committed. */
typedef void PassReporter(const Flags *flags, Db *db, int64_t run_id);

/* Like pass_run. It then reports the pass unless --quiet, and publishes it. */
bool passes_run(Flags *flags, Source *source, Store *store, PassReporter *report, int64_t *run_id,
                Error *error);

/* Such as "scale-up GROUP from 1 to 3: done", for a row of SQL_DECISIONS_OF_PASS. */
const char *passes_describe_decision(Arena *arena, const json_t *row, int64_t run_id);
