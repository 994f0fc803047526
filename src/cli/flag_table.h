/* Every flag of every command: the rows of the .def files, and those that providers declare. */
#pragma once

#include "cli/flag_value.h"

/* The members are in the order that reads best in flags.def. */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding) */
    const char *name;
    FlagType type;
    const char *value_name, *default_text;
    unsigned commands;
    size_t offset, size; /* of the member of Flags; the size is 0 if there is none */
    const char *help;
    bool is_stored;
    char letter;
    const char *section;      /* the heading that starts at this flag */
    const char *loop_default; /* for `run`, if that differs */
    bool is_for_provider;     /* its value goes into ProviderOptions */
} Flag;
typedef LIST(Flag) FlagTable;

#define FOR_ALL (~0U)

/* In the order of --help. */
FlagTable flag_table(Arena *arena);

bool flag_is_repeatable(const Flag *flag);
