/* What a pod asks for. */
#include "observe/requests.h"
#include "support.h"

#define ASKS(requests) "{'resources': {'requests': {" requests "}}}"
#define CPU(amount) ASKS("'cpu': '" #amount "'")
#define SIDECAR(amount)                                                                            \
    "{'restartPolicy': 'Always', 'resources': {'requests': {'cpu': '" #amount "'}}}"

static const json_t *requests(const char *init_containers, const char *containers,
                              const char *more) {
    return keep(requests_of_pod(
        parse(arena_format(test_arena, "{'initContainers': [%s], 'containers': [%s]%s}",
                           init_containers, containers, more))));
}

static void containers_add_up_and_init_containers_take_turns(void **state) {
    (void)state;
    assert_json(requests(CPU(2) "," CPU(2), CPU(1) "," CPU(500m), ""), "{'cpu': 2000}");
    assert_json(requests(CPU(1), CPU(1) "," CPU(500m), ""), "{'cpu': 1500}");
    assert_json(requests(CPU(2), ASKS("'cpu': '1', 'memory': '1Ki'"), ""),
                "{'cpu': 2000, 'memory': 1024}");
}

static void a_sidecar_counts_from_its_start(void **state) {
    (void)state;
    assert_json(requests(SIDECAR(1) "," CPU(3), CPU(1), ""), "{'cpu': 4000}");
    assert_json(requests(CPU(3) "," SIDECAR(1), CPU(1), ""), "{'cpu': 3000}");
    assert_json(requests(SIDECAR(1) "," SIDECAR(1), CPU(1), ""), "{'cpu': 3000}");
}

static void overhead_comes_on_top_of_the_peak(void **state) {
    (void)state;
    assert_json(requests(CPU(2), CPU(1), ", 'overhead': {'cpu': '250m'}"), "{'cpu': 2250}");
}

static void a_limit_stands_in_only_for_a_missing_request(void **state) {
    (void)state;
    const char *container =
        "{'resources': {'requests': {'cpu': '0'}, 'limits': {'cpu': '2', 'memory': '1k'}}}";
    assert_json(requests("", container, ""), "{'memory': 1000}");
}

static void only_the_total_is_rounded_and_it_cannot_wrap(void **state) {
    (void)state;
    assert_json(requests("", ASKS("'memory': '1400m'") "," ASKS("'memory': '1400m'"), ""),
                "{'memory': 3}");
    assert_json(requests("", CPU(9E) "," CPU(9E), ""), "{'cpu': 9223372036854775807}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_add_up_and_init_containers_take_turns),
        cmocka_unit_test(a_sidecar_counts_from_its_start),
        cmocka_unit_test(overhead_comes_on_top_of_the_peak),
        cmocka_unit_test(a_limit_stands_in_only_for_a_missing_request),
        cmocka_unit_test(only_the_total_is_rounded_and_it_cannot_wrap),
    };
    return cmocka_run_group_tests_name("requests", tests, NULL, support_release);
}
