/* Names common mistakes in a hand-edited file, such as tabs, curly quotes and no-break spaces,
 * which a parser reports only as bad syntax. */
#pragma once

#include "decode/input.h"

/* Names the character that `text` starts with, if it is invisible or looks like a space. */
const char *syntax_hints_name_invisible(const char *text, size_t length);

typedef enum {
    HINTS_FOR_JSON = 1,
    HINTS_FOR_YAML = 2,
} HintSyntax;

/* Adds to the error any such mistake on this line, or on the few before it. Returns false. */
bool syntax_hints_explain(const Input *input, size_t line, HintSyntax syntax, Error *error);
