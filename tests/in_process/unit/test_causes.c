/* Causes: their sentences, and their stored form. */
#include <string.h>

#include "model/fact_table.h"
#include "support.h"

static Fact with_every_field(FactCode code) {
    Fact fact = {code};
    for (size_t i = 0; i < FACT_FIELD_COUNT; i++)
        fact_set(&fact, &FACT_FIELDS[i], (FactValue){FACT_FIELDS[i].name, (int64_t)i + 2, 0.25});
    return fact;
}

static void every_sentence_can_be_filled_in(void **state) {
    (void)state;
    for (FactCode code = FACT_NONE + 1; code < FACT_KIND_COUNT; code++) {
        const Fact facts[] = {with_every_field(code), {code}};
        assert_null(strpbrk(cause_sentence(test_arena, (Cause){NULL, {facts, 2}}), "{}[]"));
    }
}

static void every_fact_is_read_back_as_it_was_stored(void **state) {
    (void)state;
    for (FactCode code = FACT_NONE + 1; code < FACT_KIND_COUNT; code++) {
        const Fact fact = with_every_field(code);
        const Cause cause = {REASON_PAUSED, {&fact, 1}};
        json_t *finding = keep(json_object());
        cause_put(finding, cause);
        assert_true(cause_equal(cause_from_json(test_arena, finding), cause));
    }
}

static void a_zero_is_stored_only_where_the_sentence_always_names_it(void **state) {
    (void)state;
    assert_json(keep(cause_facts_to_json(CAUSE(test_arena, FACT_AT_MINIMUM))),
                "[{'code':'at-minimum','limit':0}]");
}

static void a_fact_that_introduces_the_next_leaves_the_reason_to_it(void **state) {
    (void)state;
    const Cause held = CAUSE_UNDER(
        test_arena, CAUSE(test_arena, FACT_AT_MINIMUM, .limit = 2, .count = 1), FACT_HELD);
    assert_string_equal(held.reason, REASON_MIN_SIZE);
    assert_string_equal(
        cause_sentence(test_arena, cause_join(test_arena, CAUSE(test_arena, FACT_EMPTY), held)),
        "it runs nothing that needs another node, but the group is at its minimum "
        "of 2, counting the removals under way");
}

static void text_from_outside_is_not_taken_for_a_placeholder(void **state) {
    (void)state;
    assert_string_equal(cause_sentence(test_arena, cause_reported(test_arena, NULL, "[{pod}] %s")),
                        "[{pod}] %s");
}

static void a_finding_without_facts_keeps_its_words(void **state) {
    (void)state;
    const Cause cause =
        cause_from_json(test_arena, parse("{'reason':'backoff','detail':'it broke'}"));
    assert_string_equal(cause.reason, "backoff");
    assert_string_equal(cause_sentence(test_arena, cause), "it broke");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sentence_can_be_filled_in),
        cmocka_unit_test(every_fact_is_read_back_as_it_was_stored),
        cmocka_unit_test(a_zero_is_stored_only_where_the_sentence_always_names_it),
        cmocka_unit_test(a_fact_that_introduces_the_next_leaves_the_reason_to_it),
        cmocka_unit_test(text_from_outside_is_not_taken_for_a_placeholder),
        cmocka_unit_test(a_finding_without_facts_keeps_its_words),
    };
    return cmocka_run_group_tests_name("causes", tests, NULL, support_release);
}
