#include "support.h"

#include <string.h>

static Arena arena;
static json_t *kept;
Arena *const test_arena = &arena;

int support_release(void **state) {
    (void)state;
    json_decref(kept);
    kept = NULL;
    arena_free(&arena);
    return 0;
}

const char *with_quotes(const char *text) {
    char *copy = arena_copy(&arena, text);
    for (char *c = copy; (c = strchr(c, '\''));)
        *c = '"';
    return copy;
}

json_t *keep(json_t *value) {
    assert_non_null(value);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, value);
    return value;
}

json_t *parse(const char *json) {
    return keep(json_loads(with_quotes(json), 0, NULL));
}

void assert_json(const json_t *actual, const char *expected) {
    assert_string_equal(json_canonical(&arena, actual), json_canonical(&arena, parse(expected)));
}

const char *repeat(const char *text, size_t times) {
    size_t length = strlen(text);
    char *copies = arena_alloc(&arena, length * times + 1, 1);
    for (size_t i = 0; i < length * times; i++)
        copies[i] = text[i % length];
    return copies;
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" does not contain \"%s\"", text, part);
}
