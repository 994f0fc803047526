/* Picks, from many names, the few that are nearest to one that was mistyped. */
#pragma once

#include <stdbool.h>

#include "base/list.h"

enum {
    NEAREST_KEPT = 3
};

/* Set the first two or three members, and zero the rest. */
typedef struct {
    Arena *arena;
    const char *typed;
    bool favours_typos; /* "form" is then nearer to "from" than to "logging-format" */
    size_t count;
    struct {
        const char *name;
        size_t distance;
    } best[NEAREST_KEPT];
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);

/* Whether `name` has more than four letters, and `typed` is within two edits of it. */
bool nearest_is_typo(const char *typed, const char *name);

/* "the nearest are a, b, c", or "there are none". */
const char *nearest_describe(const Nearest *nearest);
