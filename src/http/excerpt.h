/* Redacts a server's error message.
 *
 * The message can echo the request or the object, with the credentials in them, and an error goes
 * on into the record, logs and Events. So every server's words pass through here. */
#pragma once

#include "base/arena.h"

/* The message up to the first thing that could be a value, and then "..." if there was more.
 * `credential` is the one that the request carried, or NULL. */
const char *excerpt_of(Arena *arena, const char *message, const char *credential);

/* The same for what a controller wrote in an object's status, such as why a Machine failed. If the
 * cloud's code for the error comes after the cut, it is added in brackets. */
const char *excerpt_of_failure(Arena *arena, const char *message);

/* The same for why the scheduler, or Cluster Autoscaler, rejected a pod. */
const char *excerpt_of_scheduler(Arena *arena, const char *message);

/* A code such as QUOTA_EXCEEDED as it is, and "OTHER" for any text of another form. */
const char *excerpt_of_code(const char *code);
