#include <string.h>

#include "base/human_time.h"
#include "base/nearest.h"
#include "support.h"

static const char NOW[] = "2026-03-05T12:00:00Z"; /* a Thursday */

static const char *parsed(Arena *arena, const char *text) {
    int64_t now, time;
    Error error;
    assert_true(clock_parse_time(NOW, &now));
    return human_time_parse(text, now, &time, &error) ? clock_format_time(arena, time)
                                                      : arena_copy(arena, error.message);
}

static void times_are_read_as_people_type_them(void **state) {
    static const char *const CASES[][2] = {
        {"2026-03-02T03:10:00Z", "2026-03-02T03:10:00Z"},
        {"2026-03-02t03:10:05.25+01:00", "2026-03-02T02:10:05Z"},
        {"2026-03-02 03:10", "2026-03-02T03:10:00Z"},
        {" 2026-03-02 03:10:07 UTC ", "2026-03-02T03:10:07Z"},
        {"2026-03-02T03:10", "2026-03-02T03:10:00Z"},
        {"2026-3-2 3:10 -0500", "2026-03-02T08:10:00Z"},
        {"2026-03-02 03:10 UTC+01:00", "2026-03-02T02:10:00Z"},
        {"2026/03/02", "2026-03-02T00:00:00Z"},
        {"2 Mar 2026 3:10pm", "2026-03-02T15:10:00Z"},
        {"March 2, 2026 at 3 PM", "2026-03-02T15:00:00Z"},
        {"Mon, 02 Mar 2026 03:10:00 GMT", "2026-03-02T03:10:00Z"},
        {"2 March 03:10", "2026-03-02T03:10:00Z"},
        {"Dec 24", "2025-12-24T00:00:00Z"},
        {"03:10", "2026-03-05T03:10:00Z"},
        {"13:10", "2026-03-04T13:10:00Z"},
        {"yesterday 23:59", "2026-03-04T23:59:00Z"},
        {"today 20:00 -12:30", "2026-03-05T08:30:00Z"},
        {"yesterday 23:00 +1300", "2026-03-05T10:00:00Z"},
        {"today", "2026-03-05T00:00:00Z"},
        {"03:10 last Tuesday", "2026-03-03T03:10:00Z"},
        {"thu 13:00", "2026-02-26T13:00:00Z"},
        {"last thursday 09:00", "2026-02-26T09:00:00Z"},
        {"now", "2026-03-05T12:00:00Z"},
        {"2h", "2026-03-05T10:00:00Z"},
        {"-90m", "2026-03-05T10:30:00Z"},
        {"now-1d12h", "2026-03-04T00:00:00Z"},
        {"2h ago", "2026-03-05T10:00:00Z"},
        {"1.5 days ago", "2026-03-04T00:00:00Z"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(parsed(&arena, CASES[i][0]), CASES[i][1]);
    arena_free(&arena);
}

static void an_invalid_or_ambiguous_time_is_refused(void **state) {
    static const char *const CASES[][2] = {
        {"", "is not a time"},          {"soon", "is not a time"},
        {"5", "is not a time"},         {"2026-02-30", "is not a time"},
        {"25:00", "is not a time"},     {"2026-03-02 03:10 CET", "is not a time"},
        {"2h later", "is not a time"},  {"99999999999d", "is not a time"},
        {"03/02/2026", "day first or"}, {"2.3.2026 03:10", "day first or"},
        {"03-02-2026", "day first or"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_non_null(strstr(parsed(&arena, CASES[i][0]), CASES[i][1]));
    arena_free(&arena);
}

static void durations_count_days_and_weeks(void **state) {
    int64_t seconds;
    assert_true(human_duration_parse("30d", &seconds));
    assert_int_equal(seconds, 30 * 86400);
    assert_true(human_duration_parse("1w 2 hours", &seconds));
    assert_int_equal(seconds, 7 * 86400 + 7200);
    assert_true(human_duration_parse("0", &seconds));
    assert_int_equal(seconds, 0);
    assert_false(human_duration_parse("30", &seconds));
    assert_false(human_duration_parse("-1d", &seconds));
    assert_false(human_duration_parse("", &seconds));
}

static void the_nearest_names_come_first_and_once(void **state) {
    static const char *const NAMES[] = {"shop/cart-1", "shop/checkout-5f7d", "ci/build-9",
                                        "shop/cart-1", "shop/chekout",       "ops/checks"};
    Arena arena = {0};
    Nearest nearest = {&arena, "Checkout"};
    assert_string_equal(nearest_describe(&nearest), "there are none");
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        nearest_offer(&nearest, NAMES[i]);
    nearest_offer(&nearest, "shop/chekout");
    assert_string_equal(nearest_describe(&nearest),
                        "the nearest are shop/checkout-5f7d, shop/chekout, ops/checks");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_as_people_type_them),
        cmocka_unit_test(an_invalid_or_ambiguous_time_is_refused),
        cmocka_unit_test(durations_count_days_and_weeks),
        cmocka_unit_test(the_nearest_names_come_first_and_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
