/* Hourly prices, in whatever currency the user keeps them. The view derive_prices applies them. */
#pragma once

#include "store/staging.h"

#define PRICE_ANNOTATION "plimsoll.io/hourly-price"

/* Reads a price file. Returns an owned map from each type, in lower case, to its rates. */
json_t *prices_load(const char *path, Error *error);

/* Makes them an object of the pass, so that the record has every version. Takes NULL for none. */
void prices_stage(Staging *staging, json_t *prices);

/* Such as "0.192", "$0.192" or "0,192". */
bool prices_parse_amount(Arena *arena, const char *text, double *amount);

/* The object under which they are recorded. */
extern const StoredObservation PRICE_LIST;
