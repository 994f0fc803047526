/* The flags that one group may override. Their names are the same for every provider. */
#pragma once

#include "base/json.h"

/* Looks up each name, after `prefix`, in a map of text, and puts "options" into a group's spec. A
 * value that cannot be read leaves the flag in force, and is listed so that a pass can warn. */
void group_options_read(json_t *spec, const json_t *given, const char *prefix);
