"""The simulated cluster, on loads small enough to work out by hand."""
import pytest
from pytest import approx

from support.objects import merge

from .runs import EMPTY, answer, pick, pods_by_node, priced, simulate, snapshot_flags

THREE = {"groups": {"a": priced(nodes={"a1": {}, "a2": {}, "a3": {}})}}
STAY = "--scale-down-enabled=false"
LIGHT = merge(THREE, {"workloads": {"web": {"running": {"a1": 1, "a2": 1, "a3": 1}}}})


def budget(spec, allowed=1):
    spec = {"minAvailable": None} | spec
    return {"budgets": {"web": {"allowed": allowed, "raw": {"spec": spec}}}}


@pytest.fixture(autouse=True)
def sound_record(plimsoll):
    yield
    plimsoll.check_record()


def test_a_node_is_paid_for_from_its_order_until_it_has_gone(plimsoll):
    """It boots for 3 minutes, works for 30, is unneeded for 10, and is tainted for 5 seconds."""
    figures = simulate(plimsoll, EMPTY, "job,0,,30m,1,1,1Gi")
    assert figures == {
        "cost": approx(2585 / 3600), "node_hours": approx(2585 / 3600), "boot_cost": approx(0.05),
        "final_hourly_cost": 0, "unpriced_node_hours": 0, "final_nodes": 0, "nodes_launched": 1,
        "evictions": 0, "most_evictions_of_a_pod": 0, "pods": 1, "pods_waiting_at_end": 0,
        "wait_seconds_total": 180, "wait_seconds_p95": 180}


@pytest.mark.parametrize("flags, waited", [
    ([], 50 + 180), (["--boot-time=45s"], 50 + 45), (["--scan-interval=5m"], 290 + 180),
    (["--scan-interval=10s"], 180), (["--warm-up=2m"], 120)])
def test_a_pod_waits_for_the_next_pass_and_then_for_the_boot(plimsoll, flags, waited):
    assert simulate(plimsoll, EMPTY, "web,10,1h,,1,1,1Gi", *flags)["wait_seconds_total"] == waited


def test_a_service_ends_on_time_however_long_it_waited(plimsoll):
    figures = simulate(plimsoll, EMPTY, "web,0,30m,,1,1,1Gi", "huge,0,10m,,2,64,1Gi",
                       "vast,1h,3h,,1,64,1Gi")
    assert pick(figures, "node_hours wait_seconds_total pods_waiting_at_end") == (
        approx(2405 / 3600), 180 + 2 * 600 + 3600, 1)


def test_a_warm_up_is_part_of_the_time_and_not_of_the_figures(plimsoll):
    figures = simulate(plimsoll, EMPTY, "web,0,9h,,2,3,1Gi", "--warm-up=30m")
    assert pick(figures, "cost nodes_launched wait_seconds_total") == (3, 0, 0)


def test_nodes_without_a_price_are_not_free(plimsoll):
    figures = simulate(plimsoll, {"groups": {"a": {}}}, "web,0,9h,,1,1,1Gi")
    assert pick(figures, "cost final_hourly_cost unpriced_node_hours") == (None, None, 2)


def test_the_scheduler_spreads_what_would_fit_one_node(plimsoll):
    simulate(plimsoll, THREE, "job,0,,9h,3,1,1Gi", STAY)
    assert pods_by_node(plimsoll, "job") == [1, 1, 1]


def test_spreading_can_leave_a_pod_without_the_room_that_was_ordered_for_it(plimsoll):
    figures = simulate(plimsoll, EMPTY, "small,0,9h,,4,1,1Gi", "large,1,9h,,1,4,1Gi", STAY)
    assert pick(figures, "nodes_launched wait_seconds_p95") == (2, 239)
    figures = simulate(plimsoll, EMPTY, "small,0,9h,,4,1,1Gi", "large,0,9h,,1,4,1Gi", STAY)
    assert pick(figures, "nodes_launched wait_seconds_p95") == (3, 360)


def test_replicas_avoid_each_other_before_they_avoid_a_busy_node(plimsoll):
    busy = merge(THREE, {"workloads": {"other": {"running": {"a1": 1, "a2": 1}, "cpu": "500m"}}})
    simulate(plimsoll, busy, "web,0,9h,,3,10m,10Mi", "job,0,,9h,3,10m,10Mi", STAY)
    assert (pods_by_node(plimsoll, "web"), pods_by_node(plimsoll, "job")) == ([1, 1, 1], [3])


def test_new_pods_avoid_a_node_with_the_soft_taint(plimsoll):
    busy = merge(THREE, {"workloads": {"other": {"running": {"a1": 1}, "cpu": 3}}})
    figures = simulate(plimsoll, busy, "job,5m,,9h,1,500m,1Gi")
    assert pick(figures, "final_nodes evictions") == (1, 0)


def test_a_service_shrinks_where_it_is_most_crowded(plimsoll):
    crowded = merge(THREE, {"workloads": {"other": {"running": {"a2": 1, "a3": 1}, "cpu": 3}}})
    simulate(plimsoll, crowded, "web,0,1h,,3,1,1Gi", "web,10m,9h,,3,1,1Gi", STAY)
    assert pods_by_node(plimsoll, "web") == [1, 1, 1]


def test_an_evicted_pod_comes_back_through_its_controller(plimsoll):
    figures = simulate(plimsoll, LIGHT)
    assert pick(figures, "final_nodes pods_waiting_at_end") == (1, 0) and figures["evictions"] >= 2
    assert pods_by_node(plimsoll, "web") == [3]


def test_a_stateful_pod_keeps_its_name_and_waits_for_it(plimsoll):
    simulate(plimsoll, merge(LIGHT, {"workloads": {"web": {"owner": "StatefulSet"}}}))
    assert plimsoll.rows("SELECT name FROM pods ORDER BY 1") == [
        ("web-a1-0",), ("web-a2-0",), ("web-a3-0",)]
    assert pods_by_node(plimsoll, "web") == [3]


def test_an_evicted_job_starts_again(plimsoll):
    """Each is alone on a node. One is moved after 10 minutes, and then runs its whole half hour."""
    two = {"groups": {"a": priced(nodes={"a1": {}, "a2": {}})}}
    figures = simulate(plimsoll, two, "job,0,,30m,2,1,1Gi")
    assert figures["evictions"] == 1
    assert figures["node_hours"] == approx((11 + 41 + 10) / 60, abs=1 / 60)


@pytest.mark.parametrize("spec, nodes", [
    ({"maxUnavailable": 1}, 1), ({"maxUnavailable": "1%"}, 1), ({"minAvailable": "50%"}, 1),
    ({"maxUnavailable": 0}, 3), ({"minAvailable": 3}, 3), ({"minAvailable": "90%"}, 3)])
def test_a_budget_follows_its_spec(plimsoll, spec, nodes):
    assert simulate(plimsoll, LIGHT | budget(spec))["final_nodes"] == nodes


def test_a_budget_that_allows_nothing_though_its_pods_run_has_sick_ones(plimsoll):
    assert simulate(plimsoll, LIGHT | budget({"maxUnavailable": 1}, 0))["evictions"] == 0


def test_a_budget_lets_pods_go_one_at_a_time(plimsoll):
    cluster = THREE | budget({"maxUnavailable": 1}) | {
        "workloads": {"web": {"running": {"a1": 3}, "cpu": "300m"},
                      "big": {"running": {"a2": 1, "a3": 1}, "cpu": 3}}}
    simulate(plimsoll, cluster)
    assert plimsoll.rows("SELECT count(*) FROM actions WHERE action = 'evict' GROUP BY run_id") == [
        (1,)] * 3


def test_daemons_take_room_on_the_new_nodes_that_they_select(plimsoll):
    cluster = merge(EMPTY, {"daemonsets": {"logs": {"cpu": 1},
                                           "driver": {"cpu": 1, "selector": {"gpu": "yes"}}}})
    figures = simulate(plimsoll, cluster, "web,0,9h,,6,1,1Gi")
    assert (figures["final_nodes"], pods_by_node(plimsoll, "logs")) == (2, [1, 1])
    assert plimsoll.rows("SELECT 1 FROM pods WHERE name GLOB 'driver*'") == []


def test_a_volume_keeps_its_pod_in_its_zone(plimsoll):
    cluster = {"groups": {"a": priced(zone="a", nodes={"a1": {}}), "b": priced(zone="b")},
               "volumes": {"disk": {"claim": "data", "zone": "b"}},
               "workloads": {"db": {"pending": 1, "claims": ["data"]}}}
    simulate(plimsoll, cluster)
    assert plimsoll.rows("SELECT substr(node, 1, 2) FROM pods") == [("b-",)]


def test_a_new_node_is_like_the_real_ones_and_not_as_declared(plimsoll):
    cluster = {"groups": {"a": priced(nodes={"a1": {"allocatable": {"cpu": "3"}}})}}
    assert simulate(plimsoll, cluster, "web,30m,9h,,6,1,1Gi")["final_nodes"] == 2
    assert pods_by_node(plimsoll, "web") == [3, 3]


def test_a_placeholder_gives_way_at_once_and_gets_the_new_node(plimsoll):
    cluster = {"groups": {"a": priced(nodes={"a1": {}})},
               "workloads": {"spare": {"running": {"a1": 1}, "cpu": 4, "priority": -1}}}
    figures = simulate(plimsoll, cluster, "web,10m,9h,,1,3,1Gi")
    assert plimsoll.rows("SELECT node FROM pods WHERE name GLOB 'web*'") == [("a1",)]
    assert pick(figures, "final_nodes wait_seconds_total") == (2, 180)


def test_a_gpu_job_gets_a_gpu_node(plimsoll):
    gpus = {"cpu": 4, "memory": "16Gi", "gpu-count": 2, "gpu-type": "nvidia.com/gpu",
            "taints": "nvidia.com/gpu=yes:NoSchedule"}
    cluster = merge(EMPTY, {"groups": {"gpu": priced(10, capacity=gpus)}})
    assert simulate(plimsoll, cluster, "ml/train,0,,9h,3,1,1Gi,1")["final_hourly_cost"] == 20


def test_bounds_can_be_changed(plimsoll):
    figures = simulate(plimsoll, EMPTY, "web,0,9h,,5,3,1Gi", "--bounds=a=0:2")
    assert pick(figures, "final_nodes pods_waiting_at_end") == (2, 3)


BUSY_DAY = ["web,0,5h,,4,700m,1Gi", "huge,1h,4h,,1,64,1Gi", *(
    f"w{n % 5},{n * 1237 % 20000},,{600 + n * 811 % 7000},{1 + n % 4},{1 + n % 3},{n % 7 + 1}Gi"
    for n in range(25))]


@pytest.mark.parametrize("flags", [[], ["--expander=random", "--scan-interval=20s"],
                                   ["--boot-time=20m", "--scale-down-unneeded-time=1m"]], ids=str)
def test_skipping_changes_no_decision(plimsoll, flags):
    """With --out no pass is skipped, and `replay` plans each one again from nothing."""
    cluster = {"groups": {"a": priced(max=30),
                          "b": priced(1.7, capacity={"cpu": 8, "memory": "32Gi"})},
               "daemonsets": {"logs": {"cpu": "100m"}}}
    whole = simulate(plimsoll, cluster, *BUSY_DAY, *flags, seconds="8h")
    assert whole["evictions"] and whole["nodes_launched"] > 5
    assert answer(plimsoll, *snapshot_flags(plimsoll, cluster, *BUSY_DAY, seconds="8h"),
                  *flags)["simulated"] == whole
