"""Each report's answer, on histories small enough to work out by hand."""
import pytest

from support.objects import time_at

from .shell import History, moment, report

UPSTREAM = "capacity.cluster-autoscaler.kubernetes.io/"
GIB = 2 ** 30
PINNED = {"annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}}


def test_changes_tell_plans_and_failures_from_what_happened(history):
    history.at("0", groups={"a": {}, "b": {"max": 1, "replicas": 1}},
               workloads={"web": {"pending": 2, "cpu": 3}})
    history.at("1m", workloads=None)
    history.decide("a", 2, "done")
    history.decide("b", 1, "failed", "write-failed")
    history.at("2m", groups={"a": {"replicas": 2}})
    history.at("3m", groups={"a": {"replicas": 5}})

    assert report("changes", history.db, "at node_group kind asked changed outcome") == [
        (moment(0), "a", "scale-up", 1, 0, "planned"),
        (moment("1m"), "a", "scale-up", 2, 2, "done"),
        (moment("1m"), "b", "scale-up", 1, 0, "failed"),
        (moment("3m"), "a", "outside", None, 3, "seen")]
    assert report("changes", history.db, "detail", group="b") == [("pods wait; then so it went",)]
    assert report("changes", history.db, "outcome", since=time_at("1m"), until=time_at("3m"),
                  group="MachineDeployment/fleet/a") == [("done",)]


def test_changes_show_a_write_that_was_undone_and_own_one_that_was_found_applied(history):
    history.at("0", groups={"reset": {}, "found": {}})
    history.decide("reset", 2, "done")
    history.decide("found", 1, "done", "found-applied", settled_in=1)
    history.at("1m 2m", groups={"found": {"replicas": 1}})
    assert report("changes", history.db, "node_group kind target_before changed") == [
        ("reset", "scale-up", 0, 2), ("found", "scale-up", 0, 1), ("reset", "outside", 2, -2)]


def test_dialects_say_what_to_write_and_writing_it_settles_them(history):
    size = {"vCPU": "1500m", "memoryMb": 8192}
    history.at("0", groups={
        "agrees": {"openshift": size, "capacity": {"cpu": "1.5", "memory": "8Gi"}},
        "bytes": {"openshift": {"memoryMb": 8192}, "capacity": {"cpu": 4, "memory": 8192}},
        "old": {"openshift": size | {"GPU": 2, "maxPods": 250}},
        "typo": {"openshift": {"memoryMb": "8Gi"}, "capacity": {"cpu": 4}},
        "upstream": {}})
    rows = report("dialects", history.db, "node_group problem write_instead")
    assert rows == [
        ("bytes", "disagree", f"{UPSTREAM}memory=8192Mi"),
        ("old", "openshift-only", f"{UPSTREAM}cpu=1500m"),
        ("old", "openshift-only", f"{UPSTREAM}memory=8192Mi"),
        ("old", "openshift-only", f"{UPSTREAM}gpu-count=2 {UPSTREAM}gpu-type=nvidia.com/gpu"),
        ("old", "openshift-only", f"{UPSTREAM}maxPods=250"),
        ("typo", "invalid", None)]

    advice = {}
    for group, _, written in rows[:-1]:
        advice.setdefault(group, {}).update(item.split("=") for item in written.split())
    history.at("1m", groups={group: {"annotations": new} for group, new in advice.items()})
    assert report("dialects", history.db, "node_group") == [("typo",)]
    assert len(report("dialects", history.db, "node_group", until=time_at("1m"))) == len(rows)


def test_drift_compares_the_winning_declaration_with_nodes_even_once_they_have_gone(history):
    declared = {"cpu": 4, "memory": "16Gi", "labels": "disk=ssd",
                "gpu-count": 1, "gpu-type": "nvidia.com/gpu"}
    history.at("0", groups={
        "off": {"capacity": declared, "openshift": {"vCPU": 64},
                "nodes": {"n1": {"capacity": {"memory": "12Gi", "pods": 250}}}},
        "true": {"nodes": {"n2": {}}},
        "unseen": {"capacity": declared}})
    history.at("1m", groups={"off": {"nodes": None}})
    for period in {}, {"until": time_at("1m")}:
        assert report("drift", history.db, "node_group field declared real off_percent",
                      **period) == [("off", "nvidia.com/gpu", 1, None, -100.0),
                                    ("off", "memory", 16 * GIB, 12 * GIB, -25.0),
                                    ("off", "label:disk", "ssd", None, None)]


def test_pod_waits_run_from_creation_to_the_last_sight(history):
    waiting = {"pending": 1, "created": "-1m"}
    history.at("0 1m 2m", groups={"a": {"nodes": {"a1": {}}}},
               workloads={"huge": waiting | {"cpu": 64}, "web": waiting,
                          "brief": waiting | {"selector": {"disk": "ssd"}, "created": "-2m"},
                          "old": {"running": {"a1": 1}, "created": "-9d"}})
    # Someone else drains the node, which gives its old pod a verdict but no wait.
    history.at("5h", workloads={"brief": None, "web": {"raw": {"spec": {"nodeName": "a1"}}}},
               groups={"a": {"nodes": {"a1": {
                   "taints": ["ToBeDeletedByClusterAutoscaler=1:NoSchedule"]}}}})
    assert history.plimsoll.rows("SELECT 1 FROM pod_verdicts WHERE pod = 'default/old-a1-0'")

    assert report("pod-waits", history.db, "pod minutes state verdict reasons") == [
        ("default/huge-0", 301, "waiting", "unhelpable", "insufficient-resource"),
        ("default/brief-0", 4, "gone", "unhelpable", "node-selector"),
        ("default/web-0", 3, "scheduled", "fits", "fits-node")]
    assert report("pod-waits", history.db, "pod minutes state", until=time_at("2m"), limit=1) == [
        ("default/brief-0", 3, "waiting")]
    assert report("pod-waits", history.db, "pod", since=time_at("5h")) == [("default/huge-0",)]
    history.at("6h", groups={"b": {"capacity": {"cpu": "100m", "memory": "1Gi"}}})
    assert report("pod-waits", history.db, "pod", group="b") == [("default/huge-0",)]


def test_time_to_ready_starts_at_the_order_and_leaves_out_what_was_not_seen(history):
    booting = {"created": "1m", "registered": False}
    history.at("0", groups={"a": {"nodes": {"old": {}}}, "b": {}})
    history.decide("a", 3, "done")
    history.at("1m 2m", groups={
        "a": {"nodes": {"fast": booting, "slow": booting, "bad": booting}},
        "b": {"nodes": {"by-hand": booting, "unseen": booting}}})
    history.at("3m 4m", groups={"a": {"nodes": {"fast": {"registered": True},
                                                "bad": {"failed": "no capacity"}}},
                                "b": {"nodes": {"by-hand": {"registered": True}}}})
    history.at("5m", groups={"a": {"nodes": {"slow": {"registered": True}}}})
    history.at("3h", groups={"b": {"nodes": {"unseen": {"registered": True}}}})
    assert report("time-to-ready", history.db, "node_group instances ordered never_ready timed "
                  "median_seconds longest_seconds") == [("a", 3, 3, 1, 2, 180, 300),
                                                        ("b", 2, 0, 0, 1, 120, 120)]


@pytest.fixture(scope="module")
def hours(tmp_path_factory):
    """Passes from 0 to 3h, and at 20h and 21h. Each stands for an hour. Nodes have 4 CPUs."""
    history = History(tmp_path_factory.mktemp("hours"))
    history.at("0 1h", groups={"a": {"nodes": {"a1": {}, "a2": {}}},
                               "b": {"min": 1, "nodes": {"b1": {}}}},
               workloads={"db": PINNED | {"running": {"a1": 1, "a2": 1}}})
    history.at("2h 3h 20h 21h", groups={"a": {"nodes": {"a2": None}}},
               workloads={"db": {"running": {"a1": 2, "a2": None}}})
    return history


def test_blockers_count_watched_node_hours(hours):
    columns = "workload reason node_hours nodes still_held"
    assert report("blockers", hours.db, columns) == [
        ("ReplicaSet/default/db", "not-safe-to-evict", 8, 2, 1), (None, "min-size", 6, 1, 1)]
    assert report("blockers", hours.db, "node_hours still_held", group="a",
                  since=time_at("30m"), until=time_at("1h45m")) == [(2.5, 2)]


def test_node_hours_weigh_the_idle_share_by_time(hours):
    columns = "node_group hours node_hours mean_nodes most_nodes idle_core_hours cpu_idle_percent"
    assert report("node-hours", hours.db, columns) == [("a", 6, 8, 1.3, 2, 20, 62.5),
                                                       ("b", 6, 6, 1, 1, 24, 100)]
    assert report("node-hours", hours.db, "node_hours", group="b", gap_minutes=24 * 60) == [(22,)]
    assert report("node-hours", hours.db, "node_hours", group="a", since=time_at("90m")) == [(5,)]


def test_pruned_time_is_not_counted(hours, history):
    hours.plimsoll.run("backup", f"--out={history.db}")
    history.plimsoll.run("prune", "--retain=20h")
    assert history.plimsoll.rows("SELECT first_at FROM coverage") == [(moment("1h"),)]
    assert report("node-hours", history.db, "node_group node_hours") == [("a", 6), ("b", 5)]
    assert report("blockers", history.db, "node_hours") == [(6,), (5,)]


def test_one_snapshot_stands_for_a_minute(history):
    history.at("0", groups={"a": {"nodes": {"a1": {}}}},
               workloads={"db": PINNED | {"running": {"a1": 1}}})
    assert report("node-hours", history.db, "node_hours mean_nodes cpu_idle_percent") == [
        (0.02, 1, 75)]
    assert report("blockers", history.db, "workload node_hours still_held") == [
        ("ReplicaSet/default/db", 0.02, 1)]


def test_flapping_counts_quick_reversals_failures_and_time_in_backoff(history):
    history.at("0", groups={"flaps": {}, "fails": {}, "calm": {}})
    history.at("1m", groups={"flaps": {"replicas": 1}, "calm": {"nodes": {"c1": {}}},
                             "fails": {"nodes": {"bad": {"failed": "no capacity"}}}})
    history.at("2m", groups={"flaps": {"replicas": 0}})
    history.at("3m", groups={"flaps": {"replicas": 1}})
    history.at("1h 61m", groups={"calm": {"nodes": None}})
    history.decide("flaps", -1, "failed", "eviction-timeout")

    columns = "node_group steps reversals failed_changes backoffs backoff_minutes"
    assert report("flapping", history.db, columns, group="fails") == [("fails", 1, 0, 0, 1, 5)]
    assert report("flapping", history.db, columns, until=time_at("4m")) == [
        ("flaps", 3, 2, 0, 0, 0), ("fails", 1, 0, 0, 1, 3)]
    assert report("flapping", history.db, "node_group failed_changes last_failure",
                  since=time_at("30m"), group="flaps") == [
        ("flaps", 1, f"{moment('61m')} eviction-timeout: so it went")]
    assert report("flapping", history.db, "reversals", group="calm") == []
    assert report("flapping", history.db, "reversals", group="calm", flap_minutes=60) == [(1,)]


def test_configuration_lists_flags_bounds_and_gaps(history):
    changed = "--scale-down-enabled=false", "--startup-taint=boot"
    history.at("0 1m", groups={"a": {}})
    history.at("2m", *changed)
    history.at("3m 1h", *changed, groups={"a": {"max": 20}})
    columns = "at event subject before after"
    assert report("configuration", history.db, columns) == [
        (moment("2m"), "flag", "scale-down-enabled", "true", "false"),
        (moment("2m"), "flag", "startup-taint", None, '["boot"]'),
        (moment("3m"), "bounds", "a", "0 to 10", "0 to 20"),
        (moment("3m"), "gap", "57.0 minutes", None, moment("1h"))]
    assert report("configuration", history.db, "event", since=time_at("30m")) == [("gap",)]

    history.plimsoll.run("pause", "--reason=an upgrade")
    *_, (subject, detail) = report("configuration", history.db, "subject detail")
    assert subject == "pause" and detail.endswith(": an upgrade")


def test_clusters_has_a_row_for_each_attached_file(hours, history):
    history.at("0", groups={"a": {"openshift": {"vCPU": 4, "memoryMb": 4096}}},
               workloads={"web": {"pending": 2}, "huge": {"pending": 1, "cpu": 64}})
    history.decide("a", 3, "done")
    columns = "cluster groups nodes waiting_pods unhelpable_pods openshift_groups nodes_added"
    own, other = ("plimsoll.db", 1, 0, 3, 1, 1, 3), (2, 2, 0, 0, 0, 0)
    assert report("clusters", history.db, columns) == [own]

    names = [f"c{number}" for number in range(9)]
    flags = [word for name in names for word in ("-cmd", f"ATTACH '{hours.db}' AS {name}")]
    assert report("clusters", history.db, columns, *flags) == [
        own, *((name, *other) for name in names)]
