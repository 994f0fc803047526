/* What editors, web pages and habit leave in a file, and a parser can only call bad syntax. */
#pragma once

#include "decode/input.h"

/* Names the character that `text` starts with, if that passes for a space or for nothing. */
const char *syntax_hints_name_invisible(const char *text, size_t length);

typedef enum {
    HINTS_FOR_JSON = 1,
    HINTS_FOR_YAML = 2,
} HintSyntax;

/* Adds to the error any slip on this line, or on the few before it. Returns false. */
bool syntax_hints_explain(const Input *input, size_t line, HintSyntax syntax, Error *error);
