/* Collects the candidates for the fields of a template. A later candidate for a field beats the
 * earlier ones, which stay on record as overridden. */
#pragma once

#include "base/json.h"

/* Where candidates go, and where they come from. */
typedef struct {
    Arena *scratch;
    json_t *candidates;
    json_t *leaders; /* the candidate that leads so far, for each field and effect */
    const char *source, *source_key;
    const char *note; /* may be NULL */
    bool is_unused;   /* they have lost already, and are only recorded */
} Origin;

Origin origin_with(Origin origin, const char *source, const char *source_key, const char *note);

void candidates_add_amount(Origin origin, const char *field, int64_t amount, const char *raw_value);
void candidates_add_label(Origin origin, const char *key, const char *value);
void candidates_add_taint(Origin origin, const char *key, const char *value, const char *effect);

/* Records a value that cannot be used. The second also fails the template, unless it is unused. */
void candidates_skip(Origin origin, const char *field, const char *raw_value, const char *problem);
void candidates_fail(Origin origin, const char *field, const char *raw_value, const char *problem);

/* The value that leads so far, or NULL. */
const json_t *candidates_value(Origin origin, const char *field);
