/* What may be repeated of a server's complaint.
 *
 * A complaint can echo the request or the object, with the credentials in them, and an error goes
 * on into the record, logs and Events. So every server's words pass through here. */
#pragma once

#include "base/arena.h"

/* The message up to the first thing that could be a value, and then "..." if there was more.
 * `credential` is the one that the request bore, or NULL. */
const char *excerpt_of(Arena *arena, const char *message, const char *credential);
