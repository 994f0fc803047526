/* Property tests of quantities and selectors, on seeded random values. */
#include <inttypes.h>

#include "base/quantity.h"
#include "model/labels.h"
#include "support.h"

enum {
    TRIALS = 5000
};

static int64_t below(int64_t bound) {
    static unsigned short seed[3] = {1, 2, 3};
    return (nrand48(seed) << 31 | nrand48(seed)) % bound;
}

/* Of any order of magnitude below 2 to this power. */
static int64_t any_amount(int bits) {
    return below(INT64_C(2) << below(bits));
}

static int64_t value_of(const char *text, QuantityScale scale) {
    int64_t value = 0;
    assert_true(quantity_parse(text, scale, &value));
    return value;
}

#define units(...) value_of(arena_format(test_arena, __VA_ARGS__), QUANTITY_UNITS)
#define thousandths(...) value_of(arena_format(test_arena, __VA_ARGS__), QUANTITY_THOUSANDTHS)

static void a_printed_amount_reads_back(void **state) {
    const char *resources[] = {"cpu", "memory", "pods"};
    for (int i = 0; i < TRIALS; i++) {
        const char *resource = resources[i % 3];
        int64_t amount = any_amount(32) << 10 * below(4);
        assert_int_equal(
            value_of(quantity_format(test_arena, resource, amount), quantity_scale_of(resource)),
            amount);
    }
}

static void every_spelling_of_an_amount_agrees(void **state) {
    for (int i = 0; i < TRIALS; i++) {
        int64_t n = any_amount(40);
        assert_int_equal(thousandths("%" PRId64 "m", n), n);
        assert_int_equal(thousandths("%" PRId64 ".%03" PRId64, n / 1000, n % 1000), n);
        assert_int_equal(thousandths("+00%" PRId64 "000e-6", n), n);
        assert_int_equal(units("%" PRId64 ".%03" PRId64 "k", n / 1000, n % 1000), n);
        assert_int_equal(units("%" PRId64 ".5Mi", n), (2 * n + 1) << 19);
    }
}

static void rounding_is_away_from_zero_and_by_less_than_one(void **state) {
    for (int i = 0; i < TRIALS; i++) {
        int64_t n = any_amount(60), rounded = units("%" PRId64 "m", n);
        assert_in_range(rounded * 1000 - n, 0, 999);
        assert_int_equal(units("-%" PRId64 "m", n), -rounded);
    }
}

static void a_larger_amount_never_reads_as_smaller(void **state) {
    const char *suffixes[] = {"n", "", "Ki", "G", "Ei", "e30"};
    for (int i = 0; i < TRIALS; i++) {
        int64_t less = any_amount(60), more = less + any_amount(60);
        const char *suffix = suffixes[below(COUNT_OF(suffixes))];
        assert_true(units("%" PRId64 "%s", less, suffix) <= units("%" PRId64 "%s", more, suffix));
    }
}

/* Keys and values are "0" to "3", so that they often match. */
static const Symbol *any_symbol(Symbols *symbols) {
    return symbols_intern(symbols, arena_format(test_arena, "%" PRId64, below(4)));
}

static Requirement any_requirement(Symbols *symbols) {
    Requirement requirement = {any_symbol(symbols), (Operator)below(OPERATOR_UNKNOWN)};
    for (int64_t values = 1 + below(2); values; values--)
        LIST_PUSH(test_arena, requirement.values, any_symbol(symbols));
    return requirement;
}

/* A key may come more than once, as in a group that spans zones. */
static Labels any_labels(Symbols *symbols) {
    Labels labels = {0};
    for (int64_t count = below(5); count; count--) {
        const Symbol *key = any_symbol(symbols);
        labels_add(test_arena, &labels, (Label){key, any_symbol(symbols)});
    }
    return labels;
}

/* Keeps one value of each key. */
static Labels settled(Labels labels) {
    Labels one = {0};
    size_t start = (size_t)below(60);
    for (size_t i = 0; i < labels.count; i++) {
        const Label label = labels.items[(start + i) % labels.count];
        if (!labels_find(one, label.key))
            labels_add(test_arena, &one, label);
    }
    return one;
}

static Match match(Requirement *requirements, size_t count, Labels labels) {
    return requirements_match((Requirements){requirements, count}, labels, NULL);
}

static void an_operator_and_its_opposite_disagree(void **state) {
    Symbols symbols = {test_arena};
    for (int i = 0; i < TRIALS; i++) {
        const Labels labels = any_labels(&symbols);
        Requirement one = any_requirement(&symbols), other = one;
        one.comparison = i % 2 ? OPERATOR_IN : OPERATOR_EXISTS;
        other.comparison = i % 2 ? OPERATOR_NOT_IN : OPERATOR_DOES_NOT_EXIST;
        assert_int_equal(match(&one, 1, labels), MATCH_YES - match(&other, 1, labels));
    }
    symbols_free(&symbols);
}

static void a_list_of_requirements_matches_as_its_weakest_does(void **state) {
    Symbols symbols = {test_arena};
    for (int i = 0; i < TRIALS; i++) {
        const Labels labels = any_labels(&symbols);
        Requirement both[] = {any_requirement(&symbols), any_requirement(&symbols)};
        Match first = match(both, 1, labels), second = match(both + 1, 1, labels);
        assert_int_equal(match(both, 2, labels), MIN(first, second));
    }
    symbols_free(&symbols);
}

static void a_definite_answer_holds_whichever_values_a_node_gets(void **state) {
    Symbols symbols = {test_arena};
    int answers[MATCH_YES + 1] = {0};
    for (int i = 0; i < TRIALS; i++) {
        const Labels labels = any_labels(&symbols);
        Requirement both[] = {any_requirement(&symbols), any_requirement(&symbols)};
        Match before = match(both, 2, labels), after = match(both, 2, settled(labels));
        assert_int_not_equal(after, MATCH_MAYBE);
        assert_true(before == MATCH_MAYBE || before == after);
        answers[before]++;
    }
    assert_true(answers[MATCH_NO] && answers[MATCH_MAYBE] && answers[MATCH_YES]);
    symbols_free(&symbols);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_printed_amount_reads_back),
        cmocka_unit_test(every_spelling_of_an_amount_agrees),
        cmocka_unit_test(rounding_is_away_from_zero_and_by_less_than_one),
        cmocka_unit_test(a_larger_amount_never_reads_as_smaller),
        cmocka_unit_test(an_operator_and_its_opposite_disagree),
        cmocka_unit_test(a_list_of_requirements_matches_as_its_weakest_does),
        cmocka_unit_test(a_definite_answer_holds_whichever_values_a_node_gets),
    };
    return cmocka_run_group_tests_name("laws", tests, NULL, support_release);
}
