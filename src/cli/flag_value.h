/* The kinds of value that a flag may have: how each is parsed, and how it is stored with a run. */
#pragma once

#include "base/error.h"
#include "cli/output.h"
#include "model/policy.h"

typedef enum {
    TYPE_SWITCH,     /* bool */
    TYPE_TEXT,       /* const char * */
    TYPE_TEXTS,      /* Texts; the flag may be repeated */
    TYPE_INTEGER,    /* int64_t, like the next five */
    TYPE_COUNT,      /* not negative */
    TYPE_DURATION,   /* in seconds */
    TYPE_TIME,       /* in Unix seconds */
    TYPE_SPAN,       /* a duration as people type it */
    TYPE_MOMENT,     /* a time as people type it */
    TYPE_REAL,       /* double */
    TYPE_FORMAT,     /* OutputFormat */
    TYPE_EXPANDERS,  /* Texts */
    TYPE_SHARE,      /* double, not negative */
    TYPE_RANGE,      /* Range */
    TYPE_GPU_RANGES, /* Ranges; the flag may be repeated */
    TYPE_LOG_FORMAT, /* bool: whether it is JSON */

    /* Only upstream's flags are of these. */
    TYPE_NAMES,     /* Texts, with commas or repeats */
    TYPE_GATES,     /* the same, each NAME=true or NAME=false */
    TYPE_LEVELS,    /* the same, each PATTERN=N */
    TYPE_SEVERITY,  /* a level of klog's */
    TYPE_LOCATION,  /* FILE:N */
    TYPE_QUANTITY,  /* int64_t */
    TYPE_FILE_SIZE, /* int64_t */
    TYPE_ANYTHING,  /* like a switch, but with any value after its = */
} FlagType;

typedef union {
    bool truth;
    const char *text;
    Texts texts;
    int64_t integer;
    double real;
    OutputFormat format;
    Range range;
    Ranges ranges;
} FlagValue;

/* Adds to `value` if the type may be repeated. It borrows `text`. */
bool flag_value_parse(Arena *arena, FlagType type, const char *text, FlagValue *value,
                      Error *error);

json_t *flag_value_to_json(FlagType type, const FlagValue *value);

/* The reverse of that, for one word of a command line. */
const char *flag_value_from_json(Arena *arena, FlagType type, const json_t *value);
