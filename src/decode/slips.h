/* What editors, web pages and habit leave in a file, and a parser can only call bad syntax. */
#pragma once

#include "decode/input.h"

/* Names the character that `text` starts with, if that passes for a space or for nothing. */
const char *slips_name_invisible(const char *text, size_t length);

typedef enum {
    SLIPS_IN_JSON = 1,
    SLIPS_IN_YAML = 2,
} SlipsSyntax;

/* Adds to the error any slip on this line, or on the few before it. Returns false. */
bool slips_explain(const Input *input, size_t line, SlipsSyntax syntax, Error *error);
