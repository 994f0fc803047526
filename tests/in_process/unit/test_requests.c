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

#define NAMED(amount, more)                                                                        \
    "{'name': 'c', 'resources': {'requests': {'cpu': '" #amount "'}}" more "}"
#define HOLDS(granted, applied)                                                                    \
    "'allocatedResources': {'cpu': '" #granted "'}, 'resources': {'requests': {'cpu': '" #applied  \
    "'}}"

static const json_t *resizing(const char *spec, const char *status, SpecUse use) {
    return keep(requests_with_status(parse(spec), parse(status), use));
}

static void a_resize_counts_by_the_greatest_of_three_figures(void **state) {
    (void)state;
    const char *spec = "{'containers': [" NAMED(2, "") "," CPU(100m) "]}";
    const char *granted = "{'containerStatuses': [{'name': 'c', " HOLDS(3, 1) "}]}";
    const char *applied = "{'containerStatuses': [{'name': 'c', " HOLDS(1, 4) "}]}";
    const char *growing = "{'containerStatuses': [{'name': 'c', " HOLDS(1, 1) "}]}";
    const char *unstarted =
        "{'containerStatuses': [{'name': 'c', 'allocatedResources': {'cpu': '9'}}]}";
    assert_json(resizing(spec, granted, SPEC_COUNTS), "{'cpu': 3100}");
    assert_json(resizing(spec, applied, SPEC_COUNTS), "{'cpu': 4100}");
    assert_json(resizing(spec, growing, SPEC_COUNTS), "{'cpu': 2100}");
    assert_json(resizing(spec, growing, SPEC_YIELDS_TO_STATUS), "{'cpu': 1100}");
    assert_json(resizing(spec, unstarted, SPEC_YIELDS_TO_STATUS), "{'cpu': 2100}");
}

static void of_init_containers_only_sidecars_count_by_their_status(void **state) {
    (void)state;
    const char *status = "{'initContainerStatuses': [{'name': 'c', " HOLDS(3, 3) "}]}";
    const char *sidecar = "{'initContainers': [" NAMED(2, ", 'restartPolicy': 'Always'") "]}";
    assert_json(resizing(sidecar, status, SPEC_COUNTS), "{'cpu': 3000}");
    assert_json(resizing("{'initContainers': [" NAMED(2, "") "]}", status, SPEC_COUNTS),
                "{'cpu': 2000}");
}

static void the_status_of_a_whole_pod_counts_only_for_what_the_whole_asks(void **state) {
    (void)state;
    const char *status = "{" HOLDS(3, 1) "}";
    assert_json(resizing(CPU(2), status, SPEC_COUNTS), "{'cpu': 3000}");
    assert_json(resizing(CPU(8), status, SPEC_YIELDS_TO_STATUS), "{'cpu': 3000}");
    assert_json(resizing(ASKS("'memory': '1k'"), status, SPEC_COUNTS), "{'memory': 1000}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_add_up_and_init_containers_take_turns),
        cmocka_unit_test(a_sidecar_counts_from_its_start),
        cmocka_unit_test(overhead_comes_on_top_of_the_peak),
        cmocka_unit_test(a_limit_stands_in_only_for_a_missing_request),
        cmocka_unit_test(only_the_total_is_rounded_and_it_cannot_wrap),
        cmocka_unit_test(a_resize_counts_by_the_greatest_of_three_figures),
        cmocka_unit_test(of_init_containers_only_sidecars_count_by_their_status),
        cmocka_unit_test(the_status_of_a_whole_pod_counts_only_for_what_the_whole_asks),
    };
    return cmocka_run_group_tests_name("requests", tests, NULL, support_release);
}
