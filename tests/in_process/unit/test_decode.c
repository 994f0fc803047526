/* The JSON and YAML decoders. */
#include <string.h>

#include "decode/input.h"
#include "support.h"

static Error error;

static bool collect(void *objects, json_t *object, const json_t *list, Error *unused) {
    (void)list;
    (void)unused;
    return json_array_append(objects, object) == 0;
}

/* The objects of the text, in which ' stands for ", or NULL. */
static json_t *decoded(const char *text) {
    const ObjectSink sink = {keep(json_array()), collect};
    return decode_bytes(with_quotes(text), strlen(text), &sink, &error) ? sink.context : NULL;
}

static void assert_refused(const char *text, const char *cause) {
    assert_null(decoded(text));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_contains(error.message, cause);
}

static void documents_arrays_and_lists_all_give_objects(void **state) {
    (void)state;
    const char *expected = "[{'a': 1}, {'b': 2}, {'c': {'items': [3]}}]";
    assert_json(decoded("{'a': 1} [{'b': 2}] {'items': [{'c': {'items': [3]}}]}"), expected);
    assert_json(decoded("a: 1\n---\n- b: 2\n---\nitems:\n- c: {items: [3]}\n---\n"), expected);
}

static void no_key_may_appear_twice(void **state) {
    (void)state;
    assert_refused("{'a': 1, 'a': 1}", "appears twice");
    assert_refused("{'items': [], 'items': []}", "appears twice");
    assert_refused("items: []\nitems: []", "appears twice");
}

static void only_plain_integers_become_numbers(void **state) {
    (void)state;
    assert_json(decoded("{'a': [0.10, 1e3, -7, 99999999999999999999]}"),
                "[{'a': ['0.10', '1e3', -7, '99999999999999999999']}]");
    assert_json(decoded("a: [0.10, 007, -7, '8', no, true, ~]"),
                "[{'a': ['0.10', '007', -7, '8', 'no', true, null]}]");
}

static void own_keys_beat_merged_ones_and_the_earlier_source_the_later(void **state) {
    (void)state;
    json_t *objects = decoded("- &x {a: 1, b: 1}\n- &y {b: 2, c: 2}\n- {a: 3, <<: [*x, *y]}");
    assert_json(json_array_get(objects, 2), "{'a': 3, 'b': 1, 'c': 2}");
    assert_refused("a: &self [*self]", "no anchor");
    assert_refused("a: &x 1\n---\nb: *x", "line 3: an alias has no anchor");
    assert_refused("<<: 1", "merge key");
}

static void a_chunk_may_end_anywhere(void **state) {
    (void)state;
    const char *heads[] = {"{'a': 1,", "a: 1\n"};
    const char *tails[] = {"'key': ['é\\u00e9', 12345]}", "key: ['é\\u00e9', 12345]"};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        for (size_t cut = 0; cut <= strlen(tails[i]); cut++) {
            size_t lines = INPUT_CHUNK_BYTES - strlen(heads[i]) - cut;
            assert_json(decoded(arena_format(test_arena, "%s%s%s", heads[i], repeat("\n", lines),
                                             tails[i])),
                        "[{'a': 1, 'key': ['éé', 12345]}]");
        }
    }
}

static void lines_are_counted_across_chunks(void **state) {
    (void)state;
    const char *gap = repeat("\n", 200000);
    assert_refused(arena_format(test_arena, "{'a': 1,%s?}", gap), "line 200001: not valid JSON");
    assert_refused(arena_format(test_arena, "a: 1%sa: 2", gap), "line 200001: the key");
}

static const char *nested(const char *key, size_t depth) {
    return arena_format(test_arena, "{%s: %s%s}", key, repeat("[", depth - 1),
                        repeat("]", depth - 1));
}

static void both_decoders_have_the_same_limits(void **state) {
    (void)state;
    const char *keys[] = {"'json'", "yaml"};
    const char *long_text = repeat("x", (size_t)(DECODE_MAX_OBJECT_MIB + 1) << 20);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_non_null(decoded(nested(keys[i], DECODE_MAX_DEPTH)));
        assert_refused(nested(keys[i], DECODE_MAX_DEPTH + 1), "nested more than");
        assert_refused(arena_format(test_arena, "{%s: '%s'}", keys[i], long_text), "larger than");
        assert_refused(arena_format(test_arena, "{%s: [%s true]}", keys[i],
                                    repeat("true,", DECODE_MAX_VALUES)),
                       "values");
    }
}

static void text_must_be_utf8(void **state) {
    (void)state;
    assert_refused("{'a': '\xff'}", "UTF-8");
    assert_refused("a: \xff", "UTF-8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(documents_arrays_and_lists_all_give_objects),
        cmocka_unit_test(no_key_may_appear_twice),
        cmocka_unit_test(only_plain_integers_become_numbers),
        cmocka_unit_test(own_keys_beat_merged_ones_and_the_earlier_source_the_later),
        cmocka_unit_test(a_chunk_may_end_anywhere),
        cmocka_unit_test(lines_are_counted_across_chunks),
        cmocka_unit_test(both_decoders_have_the_same_limits),
        cmocka_unit_test(text_must_be_utf8),
    };
    return cmocka_run_group_tests_name("decode", tests, NULL, support_release);
}
