/* Quantities, by the rules of Kubernetes. */
#include "base/quantity.h"
#include "support.h"

static int64_t parsed(const char *text, QuantityScale scale) {
    int64_t value = 0;
    if (!quantity_parse(text, scale, &value))
        fail_msg("\"%s\" was refused", text);
    return value;
}

#define assert_units(text, expected) assert_int_equal(parsed(text, QUANTITY_UNITS), expected)
#define assert_milli(text, expected) assert_int_equal(parsed(text, QUANTITY_THOUSANDTHS), expected)

static void suffixes_are_decimal_binary_or_an_exponent(void **state) {
    (void)state;
    assert_units("129M", 129000000);
    assert_units("129e6", 129000000);
    assert_units("123Mi", 128974848);
    assert_units("128974848000m", 128974848);
    assert_units("1.5Ki", 1536);
    assert_units("1E", 1000000000000000000);
    assert_units("1E3", 1000);
    assert_units("1Ei", INT64_C(1) << 60);
    assert_milli("+.5", 500);
    assert_milli("2.", 2000);
    assert_milli("25e-2", 250);
    assert_milli("3000000n", 3);
}

static void no_digit_is_lost_to_floating_point(void **state) {
    (void)state;
    assert_milli("1.001", 1001);
    assert_milli("4.35", 4350);
    assert_units("9007199254740993", 9007199254740993);
}

static void fractions_round_away_from_zero(void **state) {
    (void)state;
    assert_units("100m", 1);
    assert_units("-1.2", -2);
    assert_units("0.1Ki", 103);
    assert_units("1e-9999", 1);
    assert_milli("1001u", 2);
    assert_milli("0.0000", 0);
}

static void overflow_saturates(void **state) {
    (void)state;
    assert_units("9223372036854775806", INT64_MAX - 1);
    assert_units("9223372036854775807.1", INT64_MAX);
    assert_units("8Ei", INT64_MAX);
    assert_units("-1e9999", -INT64_MAX);
    assert_units("0e9999", 0);
    assert_milli("1E", INT64_MAX);
    assert_units(arena_format(test_arena, "%sEi", repeat("9", 100)), INT64_MAX);
    assert_int_equal(quantity_add(INT64_MAX - 1, 2), INT64_MAX);
}

static void a_number_may_have_any_length(void **state) {
    (void)state;
    const char *zeros = repeat("0", 2000);
    assert_units(repeat("1", 500), INT64_MAX);
    assert_units(arena_format(test_arena, "%s7", zeros), 7);
    assert_units(arena_format(test_arena, "7.%s1", zeros), 8);
    assert_units(arena_format(test_arena, "7%se-2000", zeros), 7);
}

static void other_spellings_are_refused(void **state) {
    (void)state;
    const char *texts[] = {"",    "Gi",    "1K",  "1ki",  "1GB", "1 Gi",  " 1",   "1 ",
                           "1,5", "1.2.3", "--1", "0x10", "1e",  "1e1.5", "1e3Mi"};
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (quantity_parse(texts[i], QUANTITY_UNITS, &value))
            fail_msg("\"%s\" was accepted", texts[i]);
}

static void amounts_are_written_exactly(void **state) {
    (void)state;
    assert_string_equal(quantity_format(test_arena, "cpu", 1500), "1500m");
    assert_string_equal(quantity_format(test_arena, "cpu", 4000), "4");
    assert_string_equal(quantity_format(test_arena, "memory", INT64_C(1536) << 20), "1536Mi");
    assert_string_equal(quantity_format(test_arena, "memory", 0), "0");
    assert_string_equal(quantity_format(test_arena, "pods", 1024), "1024");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suffixes_are_decimal_binary_or_an_exponent),
        cmocka_unit_test(no_digit_is_lost_to_floating_point),
        cmocka_unit_test(fractions_round_away_from_zero),
        cmocka_unit_test(overflow_saturates),
        cmocka_unit_test(a_number_may_have_any_length),
        cmocka_unit_test(other_spellings_are_refused),
        cmocka_unit_test(amounts_are_written_exactly),
    };
    return cmocka_run_group_tests_name("quantity", tests, NULL, support_release);
}
