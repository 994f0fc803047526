/* Times and durations. */
#include "base/clock.h"
#include "support.h"

static int64_t time_of(const char *text) {
    int64_t time;
    return clock_parse_time(text, &time) ? time : -1;
}

static int64_t duration_of(const char *text) {
    int64_t seconds;
    return clock_parse_duration(text, &seconds) ? seconds : -1;
}

static void a_time_may_have_any_offset_and_a_fraction(void **state) {
    (void)state;
    assert_int_equal(time_of("2001-09-09T01:46:40Z"), 1000000000);
    assert_int_equal(time_of("2001-09-09t01:46:40.999z"), 1000000000);
    assert_int_equal(time_of("2001-09-09T07:16:40+05:30"), 1000000000);
    assert_int_equal(time_of("2001-09-08T17:46:40-08:00"), 1000000000);
    assert_string_equal(clock_format_time(test_arena, time_of("2040-02-29T23:59:59Z")),
                        "2040-02-29T23:59:59Z");
}

static void a_time_must_be_whole_and_real(void **state) {
    (void)state;
    const char *texts[] = {"",
                           "2026-03-01",
                           "2026-03-01T09:30:00",
                           "2026-03-01T09:30Z",
                           "2026-02-29T00:00:00Z",
                           "2026-03-01T24:00:00Z",
                           "26-03-01T09:30:00Z",
                           "2026-03-01T09:30:00Zx"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (time_of(texts[i]) != -1)
            fail_msg("\"%s\" was accepted", texts[i]);
}

static void durations_are_written_as_in_go(void **state) {
    (void)state;
    assert_int_equal(duration_of("0"), 0);
    assert_int_equal(duration_of("1h30m5s"), 5405);
    assert_int_equal(duration_of("1.1h"), 3960);
    assert_int_equal(duration_of("1001ms"), 2);
    assert_int_equal(duration_of("1ns"), 1);
    assert_int_equal(duration_of("2562047h47m16s"), 9223372036);
    assert_string_equal(clock_format_duration(test_arena, 3605), "1h5s");
    assert_string_equal(clock_format_duration(test_arena, 0), "0s");
}

static void other_durations_are_refused(void **state) {
    (void)state;
    const char *texts[] = {"", "10", "m", "1d", "-1s", "1h 30m", "1e3s", "infs", "9999999h"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (duration_of(texts[i]) != -1)
            fail_msg("\"%s\" was accepted", texts[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_may_have_any_offset_and_a_fraction),
        cmocka_unit_test(a_time_must_be_whole_and_real),
        cmocka_unit_test(durations_are_written_as_in_go),
        cmocka_unit_test(other_durations_are_refused),
    };
    return cmocka_run_group_tests_name("clock", tests, NULL, support_release);
}
