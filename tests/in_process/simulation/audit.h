/* `plimsoll verify` and `plimsoll replay`, as checks of a simulated record. */
#pragma once

#include "store/db.h"

typedef enum {
    AUDIT_AT_END, /* and the chain after each crash */
    AUDIT_EACH_PASS,
    AUDIT_NEVER,
} Audits;

void audit_chain(Db *db);

/* Verifies a copy, and replays that run on it unless `run_id` is 0. */
void audit_last_pass(Db *db, int64_t run_id);

/* Verifies the database, and replays every pass, which rewrites it. */
void audit_whole_record(Db *db);
