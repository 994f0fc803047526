/* The syntax of an expander chain. */
#include "plan/scale_up/expander.h"
#include "support.h"

static const char *problem_with(const char *chain) {
    Error error;
    Texts names;
    assert_false(expanders_parse(test_arena, chain, &names, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    return arena_copy(test_arena, error.message);
}

static void a_chain_keeps_its_order(void **state) {
    (void)state;
    Error error;
    Texts names;
    assert_true(expanders_parse(test_arena, "priority, least-nodes,random", &names, &error));
    assert_int_equal(names.count, 3);
    assert_string_equal(names.items[0], "priority");
    assert_string_equal(names.items[1], "least-nodes");
}

static void a_bad_chain_says_what_is_wrong(void **state) {
    (void)state;
    assert_contains(problem_with("Priority"), "no expander \"Priority\"");
    assert_contains(problem_with("priority,"), "no expander \"\"");
    assert_contains(problem_with("priority,grpc"), "grpc expander is not supported");
    assert_contains(problem_with("most-pods,priority,most-pods"), "most-pods is named twice");
    assert_contains(problem_with("random,priority"), "after random");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_keeps_its_order),
        cmocka_unit_test(a_bad_chain_says_what_is_wrong),
    };
    return cmocka_run_group_tests_name("expanders", tests, NULL, support_release);
}
