/* The token bucket. */
#include "http/rate_limit.h"
#include "support.h"

static void after_the_burst_requests_queue_at_the_rate(void **state) {
    (void)state;
    RateLimit limit = rate_limit_make(10, 2, 0);
    const int64_t waits_ms[] = {0, 0, 100, 200};
    for (size_t i = 0; i < COUNT_OF(waits_ms); i++)
        assert_int_equal(rate_limit_take(&limit, 0), waits_ms[i]);
    assert_int_equal(rate_limit_take(&limit, 250), 50);
}

static void a_long_rest_earns_no_more_than_the_burst(void **state) {
    (void)state;
    RateLimit limit = rate_limit_make(10, 1, 0);
    assert_int_equal(rate_limit_take(&limit, 60000), 0);
    assert_int_equal(rate_limit_take(&limit, 60000), 100);
}

static void a_rate_of_zero_is_no_limit(void **state) {
    (void)state;
    RateLimit limit = rate_limit_make(0, 0, 0);
    for (int i = 0; i < 3; i++)
        assert_int_equal(rate_limit_take(&limit, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_the_burst_requests_queue_at_the_rate),
        cmocka_unit_test(a_long_rest_earns_no_more_than_the_burst),
        cmocka_unit_test(a_rate_of_zero_is_no_limit),
    };
    return cmocka_run_group_tests_name("rate_limit", tests, NULL, support_release);
}
