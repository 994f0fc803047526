/* What the flags of right-sizing are read into. */
#pragma once

#include "rightsize/usage/collect.h"
#include "rightsize/webhook/server.h"

typedef struct {
    SizingPolicy policy;
    CollectOptions collect;
    int64_t collect_seconds; /* between collections, in a loop */
    ServerOptions server;
    const char *review, *namespace;

    /* As they were typed. */
    Texts labels;
    const char *caps[RESOURCES], *decrease_basis;
} SizingFlags;

/* Checks the policy, and completes it from what was typed. */
bool sizing_flags_settle(SizingFlags *flags, Arena *arena, Error *error);
