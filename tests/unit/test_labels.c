/* Requirements on labels. */
#include "model/labels.h"
#include "support.h"

/* The labels are size=8, and a zone that is either a or b. */
static Match match(const char *key, const char *comparison, const char *values) {
    Symbols symbols = {test_arena};
    Labels labels = labels_from_json(&symbols, parse("{'size': '8', 'zone': 'a'}"));
    LIST_PUSH(test_arena, labels,
              (Label){symbols_intern(&symbols, "zone"), symbols_intern(&symbols, "b")});
    const char *list = arena_format(test_arena, "[{'key': '%s', 'operator': '%s', 'values': [%s]}]",
                                    key, comparison, values);
    Requirements requirements = {0};
    requirements_add_expressions(&requirements, &symbols, parse(list));
    Match result = requirements_match(requirements, labels, NULL);
    symbols_free(&symbols);
    return result;
}

static void an_absent_label_meets_only_negative_requirements(void **state) {
    (void)state;
    assert_int_equal(match("disk", "NotIn", "'ssd'"), MATCH_YES);
    assert_int_equal(match("disk", "DoesNotExist", ""), MATCH_YES);
    assert_int_equal(match("disk", "In", "''"), MATCH_NO);
    assert_int_equal(match("disk", "Exists", ""), MATCH_NO);
    assert_int_equal(match("disk", "Lt", "'1'"), MATCH_NO);
}

static void order_is_numeric_and_strict(void **state) {
    (void)state;
    assert_int_equal(match("size", "Lt", "'10'"), MATCH_YES);
    assert_int_equal(match("size", "Gt", "'8'"), MATCH_NO);
}

static void a_malformed_requirement_matches_nothing(void **state) {
    (void)state;
    assert_int_equal(match("size", "Gt", "'1', '2'"), MATCH_NO);
    assert_int_equal(match("size", "Gt", "'one'"), MATCH_NO);
    assert_int_equal(match("size", "Equals", "'8'"), MATCH_NO);
}

static void a_label_with_several_values_may_match(void **state) {
    (void)state;
    assert_int_equal(match("zone", "In", "'a', 'b'"), MATCH_YES);
    assert_int_equal(match("zone", "In", "'a'"), MATCH_MAYBE);
    assert_int_equal(match("zone", "NotIn", "'a'"), MATCH_MAYBE);
    assert_int_equal(match("zone", "In", "'c'"), MATCH_NO);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_absent_label_meets_only_negative_requirements),
        cmocka_unit_test(order_is_numeric_and_strict),
        cmocka_unit_test(a_malformed_requirement_matches_nothing),
        cmocka_unit_test(a_label_with_several_values_may_match),
    };
    return cmocka_run_group_tests_name("labels", tests, NULL, support_release);
}
