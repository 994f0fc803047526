"""Planning again with other flags. Every scenario and live test ends in a replay with its own."""
import json

import pytest

from record.days import LARGE, SMALL, START, tamper
from record.toy_cluster import ToyCluster
from support.objects import expand, merge, time_at
from support.program import Plimsoll


def differences(plimsoll, *flags):
    result = json.loads(plimsoll.run("replay", "--output=json", *flags, status=1).stdout)
    return [(row["run_id"], row["side"], row["kind"], row["node_group"], row["delta"])
            for row in result["differences"]]


def test_the_same_flags_decide_the_same_and_change_nothing(days):
    before = days.dump()
    assert "8 passes, with 2 recorded decisions: all are the same" in days.run("replay").stdout
    assert days.dump() == before


def test_an_expander_that_no_pass_used_finds_its_map_in_the_record(days):
    assert differences(days, "--expander=priority") == [
        (1, "recorded", "scale-up", SMALL, 1), (1, "replayed", "scale-up", LARGE, 1)]
    shown = days.run("replay", "--expander=priority", status=1).stdout
    assert any(SMALL in line and LARGE in line for line in shown.splitlines())
    assert "judged alone, on the state that was really there" in shown


def test_a_flag_that_only_the_views_read(days):
    assert differences(days, "--scale-down-unneeded-time=0s") == [
        (5, "replayed", "scale-down", SMALL, -1)]
    assert differences(days, "--scale-down-unneeded-time=1h") == [
        (6, "recorded", "scale-down", SMALL, -1)]


HALF_FULL = {"groups": {"a": {"nodes": {"a0": {}, "a1": {}, "a2": {}}}},
             "workloads": {"big": {"running": {"a0": 1, "a1": 1}, "cpu": "2200m"},
                           "small": {"running": {"a2": 2}, "cpu": "1100m"}}}
IDLE = merge(HALF_FULL, {"workloads": {"small": {"cpu": "500m"}}})
SLOW = {"groups": {"a": {"nodes": {"a0": {"registered": False, "created": "0m"}}}},
        "workloads": {"web": {"pending": 2, "cpu": 3}}}
FAILED = merge(SLOW, {"groups": {"a": {"nodes": {"a0": {"failed": "no stock"}}}}})
UNFILLED = {"groups": {"a": {"replicas": 1}}}


def plans(plimsoll):
    return set(plimsoll.rows("""SELECT runs.run_id, kind, node_group, node, delta, reason
                                FROM runs JOIN decisions ON decisions.run_id = plan_run"""))


@pytest.mark.parametrize("cluster, stored, given", [
    (HALF_FULL, [], "--scale-down-utilization-threshold=0.7"),
    (IDLE, ["--scale-down-enabled=false"], "--scale-down-enabled=true"),
    (IDLE, ["--node-group-auto-discovery=clusterapi:namespace=other"],
     "--node-group-auto-discovery=clusterapi:namespace=fleet"),
    (SLOW, [], "--max-node-provision-time=4m"),
    (FAILED, [], "--initial-node-group-backoff-duration=18m"),
    (UNFILLED, ["--node-group-auto-discovery=clusterapi:namespace=other"],
     "--node-group-auto-discovery=clusterapi:namespace=fleet"),
], ids=["threshold", "enabled", "idle-unseen", "provision", "backoff", "vacancy-unseen"])
def test_it_plans_what_passes_with_the_flag_would_have(plimsoll, cluster, stored, given):
    (plimsoll.folder / "real").mkdir()
    real = Plimsoll(plimsoll.folder / "real", plimsoll.program)
    for minute in range(0, 25, 4):
        for each, flags in (plimsoll, stored), (real, [given]):
            each.reconcile_snapshot(expand(cluster), *flags, now=time_at(f"{minute}m"))
    due = {(row[0], "replayed" if row in plans(real) else "recorded", *row[1:3], row[4])
           for row in plans(real) ^ plans(plimsoll)}
    assert due and set(differences(plimsoll, given)) == due
    last = max(due)[0]
    assert set(differences(plimsoll, given, f"--run={last}")) == {
        row for row in due if row[0] == last}


def test_a_node_that_a_live_pass_would_have_drained_is_named_in_each_pass_after(plimsoll):
    with ToyCluster(plimsoll) as cluster:
        cluster.find("MachineSet", "declared")["metadata"]["annotations"] = {}
        for cluster.seconds in range(0, 1200, 300):
            cluster.reconcile("--scale-down-enabled=false")
    assert [row[:3] for row in differences(plimsoll, "--scale-down-enabled=true")] == [
        (3, "replayed", "scale-down"), (4, "replayed", "scale-down")]


def test_narrower_discovery(days):
    assert (1, "recorded", "scale-up", SMALL, 1) in differences(
        days, "--node-group-auto-discovery=clusterapi:namespace=elsewhere")


def test_a_run_in_the_middle_starts_from_the_clocks_of_its_time(days):
    assert "1 pass, with 1 recorded decision: all" in days.run("replay", "--run=6").stdout
    assert "3 passes" in days.run("replay", f"--since={time_at('2d1m')}").stdout
    assert "2 passes" in days.run("replay", f"--since={time_at('1m')}",
                                  f"--until={time_at('5m')}").stdout


def test_each_run_has_its_own_flags_and_repeats_share_a_line(plimsoll):
    flags = ["--expander=priority,random", "--cores-total=0:100", "--gpu-total=a100:0:8",
             "--startup-taint=x", "--startup-taint=y", "--scale-down-utilization-threshold=0.3"]
    for minute, given in enumerate([flags, flags, flags, []]):
        plimsoll.reconcile_snapshot(expand(START), *given, now=time_at(f"{minute}m"))
    plimsoll.check_record()
    table = plimsoll.run("replay", "--expander=least-waste", status=1).stdout.splitlines()
    assert [line.split()[0] for line in table if "scale-up" in line] == ["1-3"]


def test_a_record_that_another_version_would_have_written_differs(days):
    tamper(days.db, "UPDATE decision_log SET delta = 3 WHERE decision_id = 1")
    assert differences(days) == [(1, "recorded", "scale-up", SMALL, 3),
                                 (1, "replayed", "scale-up", SMALL, 1)]


@pytest.mark.parametrize("flags, message", [
    (["--run=99"], "the file covers runs 1 to 8"),
    (["--since=2199-01-01"], "no pass to replay in that period: the file covers"),
    (["--run=1", "--since=2h"], "--run excludes"),
    (["--expander=cheapest"], "no expander"),
    (["--dry-run"], "no flag --dry-run"),
])
def test_bad_usage(days, flags, message):
    assert message in days.run("replay", *flags, status=2).stderr


def test_a_live_history_is_judged_by_its_outcomes(first_format):
    assert "6 passes, with 3 recorded decisions: all" in first_format.run("replay").stdout
    assert (2, "recorded", "scale-down", "MachineDeployment/fleet/workers", -1) in differences(
        first_format, "--scale-down-enabled=false")
