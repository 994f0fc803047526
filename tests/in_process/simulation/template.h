/* Kubernetes objects from JSON in which ' stands for ", so that it can be read in C source. */
#pragma once

#include <inttypes.h>

#include "base/json.h"

#define NUMBER "%" PRId64

json_t *template_parse(const char *format, ...) __attribute__((format(printf, 1, 2)));
json_t *template_vparse(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

/* The result of a JSON merge patch, owned. It shares what is unchanged with `object`. */
json_t *template_merge(json_t *object, json_t *patch);
