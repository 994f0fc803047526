/* A provider's command-line flags: how it declares them, and how it gets their values. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

/* Several providers may declare a flag of one name. They must then differ only in `help`, and
 * --help shows the text of each, so that text should name its provider. */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): ordered for its tables */
    const char *name;
    enum {
        PROVIDER_SWITCH,
        PROVIDER_TEXT,
        PROVIDER_TEXTS, /* the flag may be repeated */
        PROVIDER_DURATION,
    } type;
    const char *value_name, *default_text, *help;
    /* Then it is stored with each run, and to set it is an error with a provider that lacks it. */
    bool selects_groups;
    const char *loop_default; /* for `run`, if that differs */
} ProviderFlag;

typedef union {
    Texts texts;
    const char *text;
    int64_t seconds;
    bool is_on;
} ProviderValue;

typedef struct {
    const char *name;
    ProviderValue value;
} ProviderArgument;

typedef struct {
    const char *name; /* --cloud-provider */
    LIST(ProviderArgument) arguments;
} ProviderOptions;

/* The last value that the flag was set to, or else zero. */
ProviderValue provider_option(const ProviderOptions *options, const char *flag);
