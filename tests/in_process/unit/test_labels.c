/* Requirements on labels. */
#include "model/labels.h"
#include "support.h"

/* The labels are size=8, and a zone that is either a or b. */
static Match match(const char *key, const char *comparison, const char *values) {
    Symbols symbols = {test_arena};
    Labels labels = labels_from_json(&symbols, parse("{'size': '8', 'zone': 'a'}"));
    labels_add(test_arena, &labels,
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

static void each_of_many_keys_is_found_with_all_its_values(void **state) {
    (void)state;
    Symbols symbols = {test_arena};
    const Symbol *keys[200];
    Labels labels = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        keys[i] = symbols_intern(&symbols, arena_format(test_arena, "key-%zu", i * 77 % 200));
        for (size_t value = 0; value < i % 4; value++)
            labels_add(test_arena, &labels, (Label){keys[i], keys[value]});
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_int_equal(labels_with_key(labels, keys[i]).count, i % 4);
        assert_ptr_equal(labels_find(labels, keys[i]), i % 4 ? keys[0] : NULL);
    }
    assert_null(labels_find(labels, NULL));
    symbols_free(&symbols);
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
        cmocka_unit_test(each_of_many_keys_is_found_with_all_its_values),
        cmocka_unit_test(order_is_numeric_and_strict),
        cmocka_unit_test(a_malformed_requirement_matches_nothing),
        cmocka_unit_test(a_label_with_several_values_may_match),
    };
    return cmocka_run_group_tests_name("labels", tests, NULL, support_release);
}
