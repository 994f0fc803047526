/* What a pod asks for. */
#include "model/requests.h"
#include "support.h"

#define ASKS(requests) "{'resources': {'requests': {" requests "}}}"
#define CPU(amount) ASKS("'cpu': '" #amount "'")
#define SIDECAR(amount)                                                                            \
    "{'restartPolicy': 'Always', 'resources': {'requests': {'cpu': '" #amount "'}}}"

static const json_t *requests(const char *init_containers, const char *containers,
                              const char *more) {
    return keep(requests_of_pod(
        parse(arena_format(test_arena, "{'initContainers': [%s], 'containers': [%s]%s}",
                           init_containers, containers, more)),
        NULL, RESIZE_FEASIBLE));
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

static void only_a_missing_request_defaults_to_the_limit(void **state) {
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

static const json_t *resizing(const char *spec, const char *status, ResizeState resize) {
    return keep(requests_of_pod(parse(spec), parse(status), resize));
}

static void a_resize_counts_by_the_greatest_of_three_figures(void **state) {
    (void)state;
    const char *spec = "{'containers': [" NAMED(2, "") "," CPU(100m) "]}";
    const char *granted = "{'containerStatuses': [{'name': 'c', " HOLDS(3, 1) "}]}";
    const char *applied = "{'containerStatuses': [{'name': 'c', " HOLDS(1, 4) "}]}";
    const char *growing = "{'containerStatuses': [{'name': 'c', " HOLDS(1, 1) "}]}";
    const char *unstarted =
        "{'containerStatuses': [{'name': 'c', 'allocatedResources': {'cpu': '9'}}]}";
    assert_json(resizing(spec, granted, RESIZE_FEASIBLE), "{'cpu': 3100}");
    assert_json(resizing(spec, applied, RESIZE_FEASIBLE), "{'cpu': 4100}");
    assert_json(resizing(spec, growing, RESIZE_FEASIBLE), "{'cpu': 2100}");
    assert_json(resizing(spec, growing, RESIZE_INFEASIBLE), "{'cpu': 1100}");
    assert_json(resizing(spec, unstarted, RESIZE_INFEASIBLE), "{'cpu': 2100}");
}

static void of_init_containers_only_sidecars_count_by_their_status(void **state) {
    (void)state;
    const char *status = "{'initContainerStatuses': [{'name': 'c', " HOLDS(3, 3) "}]}";
    const char *sidecar = "{'initContainers': [" NAMED(2, ", 'restartPolicy': 'Always'") "]}";
    assert_json(resizing(sidecar, status, RESIZE_FEASIBLE), "{'cpu': 3000}");
    assert_json(resizing("{'initContainers': [" NAMED(2, "") "]}", status, RESIZE_FEASIBLE),
                "{'cpu': 2000}");
}

static void the_pod_level_status_counts_only_for_pod_level_requests(void **state) {
    (void)state;
    const char *status = "{" HOLDS(3, 1) "}";
    assert_json(resizing(CPU(2), status, RESIZE_FEASIBLE), "{'cpu': 3000}");
    assert_json(resizing(CPU(8), status, RESIZE_INFEASIBLE), "{'cpu': 3000}");
    assert_json(resizing(ASKS("'memory': '1k'"), status, RESIZE_FEASIBLE), "{'memory': 1000}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_add_up_and_init_containers_take_turns),
        cmocka_unit_test(a_sidecar_counts_from_its_start),
        cmocka_unit_test(overhead_comes_on_top_of_the_peak),
        cmocka_unit_test(only_a_missing_request_defaults_to_the_limit),
        cmocka_unit_test(only_the_total_is_rounded_and_it_cannot_wrap),
        cmocka_unit_test(a_resize_counts_by_the_greatest_of_three_figures),
        cmocka_unit_test(of_init_containers_only_sidecars_count_by_their_status),
        cmocka_unit_test(the_pod_level_status_counts_only_for_pod_level_requests),
    };
    return cmocka_run_group_tests_name("requests", tests, NULL, support_release);
}
