/* What the unit tests share: cmocka, an arena, and JSON that is easy to write in C. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/json.h"

/* Lives until support_release, like all that these functions return. */
extern Arena *const test_arena;

/* The teardown of every group of tests. */
int support_release(void **state);

/* In these three, ' stands for ". */
const char *with_quotes(const char *text);
json_t *parse(const char *json);
void assert_json(const json_t *actual, const char *expected);

/* Takes ownership of `value`, and returns it borrowed. */
json_t *keep(json_t *value);

const char *repeat(const char *text, size_t times);
void assert_contains(const char *text, const char *part);
