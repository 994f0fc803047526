/* Text helpers. */
#include "base/text.h"
#include "support.h"

static void splitting_trims_and_drops_empty_parts(void **state) {
    (void)state;
    Texts parts = text_split(test_arena, " a ,, b c,\n", ',');
    assert_int_equal(parts.count, 2);
    assert_string_equal(parts.items[0], "a");
    assert_string_equal(parts.items[1], "b c");
}

static void a_cut_tells_an_empty_value_from_none(void **state) {
    (void)state;
    assert_string_equal(text_cut(test_arena, "a = b=c", '=').after, "b=c");
    assert_string_equal(text_cut(test_arena, "a=", '=').after, "");
    assert_null(text_cut(test_arena, "a", '=').after);
}

static void a_number_must_be_the_whole_text(void **state) {
    (void)state;
    const char *texts[] = {"", " 1", "1 ", "1.0", "0x1", "9223372036854775808"};
    int64_t integer;
    double real;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(text_to_integer(texts[i], &integer));
    assert_true(text_to_integer("-010", &integer));
    assert_int_equal(integer, -10);
    assert_false(text_to_real("1e999", &real));
    assert_false(text_to_real("50%", &real));
}

static void control_characters_are_escaped_for_a_terminal(void **state) {
    (void)state;
    assert_string_equal(text_for_terminal(test_arena, "é\033[2J\r\x7f\xc2\x9b"),
                        "é\\x1b[2J\\x0d\\x7f\\x9b");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_trims_and_drops_empty_parts),
        cmocka_unit_test(a_cut_tells_an_empty_value_from_none),
        cmocka_unit_test(a_number_must_be_the_whole_text),
        cmocka_unit_test(control_characters_are_escaped_for_a_terminal),
    };
    return cmocka_run_group_tests_name("text", tests, NULL, support_release);
}
