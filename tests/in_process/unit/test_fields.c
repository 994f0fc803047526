/* Tables of fields. */
#include "decode/fields.h"
#include "support.h"

static const Field ITEM[] = {{"amounts", FIELD_QUANTITIES}, {0}};
static const Field TABLE[] = {{"text", FIELD_TEXT},
                              {"count", FIELD_INTEGER},
                              {"flag", FIELD_BOOLEAN},
                              {"time", FIELD_TIME},
                              {"map", FIELD_TEXT_MAP},
                              {"texts", FIELD_TEXT_LIST},
                              {"one", FIELD_OBJECT, ITEM},
                              {"many", FIELD_LIST, ITEM},
                              {"choice", FIELD_OPTIONAL_BOOLEAN},
                              {0}};

static void assert_checked(const char *given, const char *expected) {
    Error error;
    json_t *object = parse(given);
    assert_true(fields_check(object, TABLE, &error));
    assert_json(object, expected);
}

static const char *problem_with(const char *given) {
    Error error;
    assert_false(fields_check(parse(given), TABLE, &error));
    return arena_copy(test_arena, error.message);
}

static void unnamed_and_empty_fields_go_but_an_empty_object_stays(void **state) {
    (void)state;
    assert_checked("{'env': 1, 'one': {'env': 1}, 'many': [{'env': 1}]}",
                   "{'one': {}, 'many': [{}]}");
    assert_checked("{'text': '', 'flag': false, 'time': null, 'map': {}, 'texts': [], 'count': 0}",
                   "{'count': 0}");
    assert_checked("{'flag': 'no', 'choice': 'no'}", "{'choice': false}");
}

static void scalars_take_the_type_of_their_field(void **state) {
    (void)state;
    assert_checked("{'text': 7, 'count': '-3', 'flag': 'True', 'time': '1970-01-01T00:01:00Z'}",
                   "{'text': '7', 'count': -3, 'flag': true, 'time': 60}");
    assert_checked("{'map': {'a': true, 'b': null}, 'texts': [1]}",
                   "{'map': {'a': 'true', 'b': ''}, 'texts': ['1']}");
}

static void an_error_names_the_path(void **state) {
    (void)state;
    assert_contains(problem_with("{'many': [{}, {'amounts': {'cpu': '-1'}}]}"),
                    "many[1].amounts.cpu");
    assert_contains(problem_with("{'count': '1.5'}"), "count");
    assert_contains(problem_with("{'time': 'today'}"), "RFC 3339");
}

static void a_value_of_the_wrong_type_is_not_quoted(void **state) {
    (void)state;
    assert_string_equal(problem_with("{'map': 'secret'}"), "map is text, and should be a map");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unnamed_and_empty_fields_go_but_an_empty_object_stays),
        cmocka_unit_test(scalars_take_the_type_of_their_field),
        cmocka_unit_test(an_error_names_the_path),
        cmocka_unit_test(a_value_of_the_wrong_type_is_not_quoted),
    };
    return cmocka_run_group_tests_name("fields", tests, NULL, support_release);
}
