/* The value that one source gives for one field of a template, as every provider records it. */
#pragma once

#include "base/json.h"

/* Appends a candidate that has no value yet, and returns it. Long text is truncated. */
json_t *candidate_append(Arena *scratch, json_t *candidates, const char *field, const char *source,
                         const char *source_key, const char *raw_value);
