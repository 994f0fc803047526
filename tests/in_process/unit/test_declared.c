/* What a group declares of its nodes. */
#include "provider/clusterapi/declared.h"
#include "support.h"

#define UPSTREAM "capacity.cluster-autoscaler.kubernetes.io/"

/* The candidate for a field, of a Cluster API group with one annotation. */
static const json_t *candidate(const char *key, const char *text, const char *field) {
    json_t *group = keep(json_pack("{s{s{ss}}}", "metadata", "annotations", key, text));
    return json_find(keep(declared_by_group(group, false, "amd64")), "field", field);
}

static void an_amount_keeps_its_key_and_its_text(void **state) {
    (void)state;
    const json_t *memory = candidate("machine.openshift.io/memoryMb", " 2 ", "memory");
    assert_int_equal(json_integer_at(memory, "value"), 2097152);
    assert_string_equal(json_text_at(memory, "source_key"), "machine.openshift.io/memoryMb");
    assert_string_equal(json_text_at(memory, "raw_value"), " 2 ");
}

static void zero_and_blank_are_no_candidates(void **state) {
    (void)state;
    assert_null(candidate(UPSTREAM "cpu", "0m", "cpu"));
    assert_null(candidate(UPSTREAM "cpu", " ", "cpu"));
}

static void a_malformed_amount_binds_and_a_malformed_label_does_not(void **state) {
    (void)state;
    assert_true(json_true_at(candidate(UPSTREAM "cpu", "4 cores", "cpu"), "binding"));
    const json_t *label = candidate(UPSTREAM "labels", "tier", "label:tier");
    assert_non_null(json_at(label, "problem"));
    assert_false(json_true_at(label, "binding"));
}

static void a_label_value_has_at_most_63_characters(void **state) {
    (void)state;
    const char *longest = arena_format(test_arena, "a=%s", repeat("x", 63));
    const char *too_long = arena_format(test_arena, "%sx", longest);
    assert_null(json_at(candidate(UPSTREAM "labels", longest, "label:a"), "problem"));
    assert_non_null(json_at(candidate(UPSTREAM "labels", too_long, "label:a"), "problem"));
}

static void an_odd_infrastructure_status_declares_nothing(void **state) {
    (void)state;
    json_t *status = parse("{'capacity': ['4'], 'nodeInfo': {'architecture': 64}}");
    assert_json(keep(declared_by_infrastructure(status, "template")), "[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_amount_keeps_its_key_and_its_text),
        cmocka_unit_test(zero_and_blank_are_no_candidates),
        cmocka_unit_test(a_malformed_amount_binds_and_a_malformed_label_does_not),
        cmocka_unit_test(a_label_value_has_at_most_63_characters),
        cmocka_unit_test(an_odd_infrastructure_status_declares_nothing),
    };
    return cmocka_run_group_tests_name("declared", tests, NULL, support_release);
}
