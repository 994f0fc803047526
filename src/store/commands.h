/* Operators' commands in the record. */
#pragma once

#include "base/clock.h"
#include "store/db.h"

typedef struct {
    const char *name;
    const char *node_group, *reason; /* may be NULL */
    json_t *options;                 /* owned by the callee; may be NULL */
    int64_t time;                    /* 0 for commands_now, by the system's clock */
} OperatorCommand;

/* Appends and seals it, within the caller's write transaction. */
void commands_record(Db *db, OperatorCommand command);

/* The account that runs the program, such as "root (sudo by kim)". */
const char *commands_user(Arena *arena);

/* The time as the passes count it: that of the last one, if it was given its time by --now. */
int64_t commands_now(Db *db, const Clock *clock);
